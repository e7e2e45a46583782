//! Working out type arguments from the values that are given. Each list of them is then checked and compiled by itself.

use std::rc::Rc;

use chasm_syntax::tree::{Item, Name, TypeName, TypeNameKind};
use chasm_syntax::{Code, Diagnostic, Label, Span};
use chasm_types::{Type, TypeKind};
use smol_str::SmolStr;

use crate::Checker;
use crate::arguments::{Argument, Shape};
use crate::atoms::Atoms;
use crate::inference::Fact;
use crate::names::ItemId;
use crate::statements::Want;
use crate::type_names::Named;

/// These end a generic that keeps asking for larger types.
const LONGEST_ARGUMENTS: usize = 500;
const MOST_INSTANCES: usize = 20_000;

/// In the type that guides a closure, a part that the closure is to decide.
pub const OPEN: Type = Type::NEVER;

pub type Bindings<'a> = Rc<[(&'a str, Type)]>;

/// The type arguments of one use, as far as they are known.
#[derive(Clone)]
pub struct Generic<'a> {
    item: ItemId,
    names: &'a [Name],
    bound: Vec<Option<Bound>>,
    /// Those that stand for the ints among them, as in a `[]key`.
    pub atoms: Option<Atoms>,
}

#[derive(Clone, Copy, PartialEq)]
struct Bound {
    ty: Type,
    /// Whether only values that could be converted have shown it.
    is_loose: bool,
}

pub fn type_parameters(item: &Item) -> &[Name] {
    match item {
        Item::Function(function) => &function.type_parameters,
        Item::Struct(definition) => &definition.type_parameters,
        Item::Enum(definition) => &definition.type_parameters,
        _ => &[],
    }
}

impl Generic<'_> {
    fn position(&self, written: &TypeName) -> Option<usize> {
        let word = written.as_word()?;
        self.names.iter().position(|name| name.text == word)
    }

    /// Whether the type names a parameter that passes the test.
    fn mentions(&self, written: &TypeName, test: &impl Fn(Option<Bound>) -> bool) -> bool {
        match self.position(written) {
            Some(position) => test(self.bound[position]),
            None => written.parts().into_iter().any(|part| self.mentions(part, test)),
        }
    }

    pub fn depends_on_parameters(&self, written: &TypeName) -> bool {
        !self.names.is_empty() && self.mentions(written, &|_| true)
    }

    pub fn give(&mut self, arguments: &[Type]) {
        self.bound.iter_mut().zip(arguments).for_each(|(bound, &ty)| *bound = Some(Bound { ty, is_loose: false }));
    }

    pub fn arguments(&self) -> Vec<Type> {
        self.bound.iter().map(|bound| bound.map_or(Type::UNKNOWN, |bound| bound.ty)).collect()
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn generic(&self, item: ItemId) -> Generic<'a> {
        let names = type_parameters(self.names.item(item));
        Generic { item, names, bound: vec![None; names.len()], atoms: None }
    }

    pub(crate) fn bindings(&self, item: ItemId, arguments: &[Type]) -> Bindings<'a> {
        let names = type_parameters(self.names.item(item)).iter().map(|name| name.text.as_str());
        names.zip(arguments.iter().copied()).collect()
    }

    /// Reads types as a definition does.
    pub(crate) fn within<Output>(
        &mut self,
        item: ItemId,
        arguments: &[Type],
        work: impl FnOnce(&mut Self) -> Output,
    ) -> Output {
        let bindings = self.bindings(item, arguments);
        let module = std::mem::replace(&mut self.scope.module, self.names.module(item));
        let outer = std::mem::replace(&mut self.scope.type_arguments, bindings);
        let output = work(self);
        (self.scope.module, self.scope.type_arguments) = (module, outer);
        output
    }

    /// As in `Stack[int]`. There have been `count` before it.
    pub(crate) fn instance_name(
        &self,
        item: ItemId,
        arguments: &[Type],
        count: usize,
        span: Span,
    ) -> Result<SmolStr, Diagnostic> {
        let (name, arguments) = (&self.names.name(item).text, self.types.names(arguments));
        if arguments.is_empty() {
            return Ok(name.clone());
        }
        if arguments.len() <= LONGEST_ARGUMENTS && count <= MOST_INSTANCES + self.names.items.len() {
            return Ok(format!("{name}[{arguments}]").into());
        }
        let title = format!("`{name}` is needed for ever larger types");
        Err(Diagnostic::new(Code::PastLimit, title, span, "each use of this leads to another")
            .help("a generic is compiled for each type that it is used with, so there must be an end of them"))
    }

    /// Shows the use of a generic that a mistake inside it comes from. Inside a standard module, the use is the mistake.
    pub(crate) fn caused_by(&self, mut diagnostic: Diagnostic, name: &str, usage: Span) -> Diagnostic {
        if diagnostic.labels.iter().all(|label| label.span != usage) {
            let is_standard = self.modules[diagnostic.span().file.0 as usize].is_standard && usage != Span::default();
            let label = Label { span: usage, message: format!("this uses it as `{name}`") };
            diagnostic.labels.insert(if is_standard { 0 } else { diagnostic.labels.len() }, label);
            diagnostic.remedy.take_if(|_| is_standard);
        }
        diagnostic
    }

    /// Learns from a value's type, and gives the number of conversions that it needs, or `None` if it cannot fit.
    pub(crate) fn learn(
        &mut self,
        generic: &mut Generic,
        written: &TypeName,
        ty: Type,
        can_convert: bool,
    ) -> Option<usize> {
        if let Some(position) = generic.position(written) {
            let is_int = generic.bound[position].is_some_and(|bound| bound.ty == Type::INT);
            if ty == Type::ATOM && is_int && can_convert && generic.atoms.is_some() {
                // Dearer than making an optional of it, so that an overload which takes any atom wins.
                return Some(2);
            }
            return self.learn_parameter(&mut generic.bound[position], Bound { ty, is_loose: can_convert });
        }
        if self.is_vague(ty) || ty == Type::NEVER {
            return Some(0);
        }
        if !generic.depends_on_parameters(written) {
            let wanted = self.quietly(|this| this.within(generic.item, &[], |this| this.result_type(written)));
            return self.could_be(ty, wanted).then_some(0);
        }
        let (mut parts, mut actual) = (written.parts(), self.type_parts(ty));
        let is_alike = match (&written.kind, self.types.kind(ty)) {
            (TypeNameKind::Optional(_), TypeKind::Optional(_)) => true,
            (TypeNameKind::Optional(value), _) => {
                return Some(self.learn(generic, value, ty, can_convert)? + 1).filter(|_| can_convert);
            }
            (TypeNameKind::Tuple(_), _) if parts.len() == 1 => {
                return self.learn(generic, parts.pop()?, ty, can_convert);
            }
            (TypeNameKind::Function(_, result), TypeKind::Function(..)) => {
                result.is_some() || actual.pop() == Some(Type::VOID)
            }
            (TypeNameKind::Array(_), TypeKind::Array(_)) | (TypeNameKind::Map(..), TypeKind::Map(..)) => true,
            (TypeNameKind::Tuple(_), TypeKind::Tuple(_)) => true,
            (TypeNameKind::Named(path), _) => {
                let named = self.within(generic.item, &[], |this| this.find_path(path));
                matches!(named, Some(Named::Defined(item)) if Some(item) == self.definition_of(ty))
            }
            _ => false,
        };
        (is_alike && parts.len() == actual.len()).then_some(())?;
        // Every part is learnt from, so that a mismatch in one leaves no other open. A function's result is first, since
        // it may widen an int that its parameters have only been told of.
        let costs: Vec<_> =
            parts.into_iter().zip(actual).rev().map(|(part, ty)| self.learn(generic, part, ty, false)).collect();
        costs.into_iter().sum()
    }

    fn learn_parameter(&self, known: &mut Option<Bound>, new: Bound) -> Option<usize> {
        let converts = |from: Bound, to: Bound| {
            let inner = self.types.as_optional(to.ty).unwrap_or(to.ty);
            from.is_loose && (from.ty == inner || (from.ty, inner) == (Type::INT, Type::FLOAT))
        };
        match *known {
            _ if new.ty == Type::NEVER => {}
            _ if matches!(self.types.kind(new.ty), TypeKind::Void | TypeKind::Tuple(_)) => return None,
            None => *known = Some(new),
            Some(old) if old.ty == Type::UNKNOWN => *known = Some(new),
            Some(old) if self.could_be(old.ty, new.ty) => {
                *known = Some(Bound { is_loose: old.is_loose && new.is_loose, ..old })
            }
            Some(old) if converts(new, old) => return Some(1),
            Some(old) if converts(old, new) => {
                *known = Some(new);
                return Some(1);
            }
            Some(_) => return None,
        }
        Some(0)
    }

    /// Checks as many of the arguments as it takes to know the type arguments. Each comes with its parameter's type, and
    /// whether it may be converted. `result` is the type of the whole, as the generic writes it.
    pub(crate) fn infer_type_arguments(
        &mut self,
        mut generic: Generic<'a>,
        mut given: Vec<(&mut Argument<'a>, &'a TypeName, bool)>,
        result: Option<&TypeName>,
        want: Want,
        span: Span,
    ) -> Vec<Type> {
        for position in (0..generic.bound.len()).filter(|&position| self.knows(span, Fact::FloatArgument(position))) {
            generic.bound[position] = Some(Bound { ty: Type::FLOAT, is_loose: false });
        }
        given.sort_by_key(|(argument, ..)| self.shape(argument));
        let plain = given.partition_point(|(argument, ..)| self.shape(argument) == Shape::Plain);
        let (plain, deferred) = given.split_at_mut(plain);
        plain
            .iter_mut()
            .for_each(|(argument, written, converts)| self.learn_argument(&mut generic, argument, written, *converts));
        result.into_iter().for_each(|result| self.learn_from_context(&mut generic, result, want));
        let is_undecided = |bound: Option<Bound>| bound.is_none_or(|bound| bound.is_loose && bound.ty == Type::INT);
        for (argument, written, converts) in deferred {
            if !generic.mentions(written, &is_undecided) {
                continue;
            }
            let (before, is_function) = (generic.bound.clone(), self.shape(argument).is_function());
            self.learn_argument(&mut generic, argument, written, *converts);
            // `reduce(0, ...)` over floats: the closure has been checked with the int.
            for (position, (before, after)) in
                before.into_iter().zip(&generic.bound).enumerate().filter(|_| is_function)
            {
                if before.zip(*after).is_some_and(|(before, after)| (before.ty, after.ty) == (Type::INT, Type::FLOAT)) {
                    self.discover(span, Fact::FloatArgument(position));
                }
            }
        }
        let has_failed = given.iter().any(|(argument, ..)| argument.ty().is_some_and(|ty| ty == Type::UNKNOWN));
        let settle = |(position, bound): (usize, Option<Bound>)| match bound {
            Some(bound) => self.resolve(bound.ty),
            None if has_failed => Type::UNKNOWN,
            None => self.variable(span, position),
        };
        generic.bound.into_iter().enumerate().map(settle).collect()
    }

    fn learn_argument(
        &mut self,
        generic: &mut Generic<'a>,
        argument: &mut Argument<'a>,
        written: &TypeName,
        converts: bool,
    ) {
        let want = if argument.ty().is_some() { Want::Any } else { self.guidance(generic, written) };
        let ty = self.settle(argument, want);
        self.learn(generic, written, ty, converts);
        self.learn_atoms(generic, written, argument);
    }

    pub(crate) fn learn_atoms(&self, generic: &mut Generic, written: &TypeName, argument: &Argument) {
        if let Some(value) = argument.checked().filter(|_| generic.depends_on_parameters(written)) {
            generic.atoms = generic.atoms.or_else(|| self.expected_by(value).atoms);
        }
    }

    /// What can be asked of an argument already. A closure learns its parameters' types this way.
    fn guidance(&mut self, generic: &Generic, written: &TypeName) -> Want {
        let known = |this: &mut Self, part: &TypeName, is_open: fn(Option<Bound>) -> bool| {
            let read = |this: &mut Self| this.within(generic.item, &generic.arguments(), |this| this.result_type(part));
            if generic.mentions(part, &is_open) { OPEN } else { this.quietly(read) }
        };
        let ty = match &written.kind {
            TypeNameKind::Optional(value) if generic.depends_on_parameters(written) => {
                return match self.guidance(generic, value) {
                    Want::Type(inner) => {
                        Want::Type(crate::conversions::Expected { ty: self.types.optional(inner.ty), ..inner })
                    }
                    open => open,
                };
            }
            TypeNameKind::Function(parameters, result) => {
                let parameters = parameters.iter().map(|one| known(self, one, |bound| bound.is_none())).collect();
                let may_widen =
                    |bound: Option<Bound>| bound.is_none_or(|bound| bound.is_loose && bound.ty == Type::INT);
                let result = result.as_ref().map_or(Type::VOID, |result| known(self, result, may_widen));
                self.types.intern(TypeKind::Function(parameters, result))
            }
            _ => known(self, written, |bound| bound.is_none_or(|bound| bound.is_loose)),
        };
        let atoms = self.within(generic.item, &[], |this| this.atoms_in(written)).or(generic.atoms);
        if ty == OPEN { Want::Any } else { Want::Type(crate::conversions::Expected { atoms, ..ty.into() }) }
    }

    /// The type that is wanted decides what the arguments leave open, and makes `Stack[float]` of `stack_of(1)`.
    fn learn_from_context(&mut self, generic: &mut Generic, result: &TypeName, want: Want) {
        let Some(wanted) = self.wanted(want).filter(|wanted| !self.is_vague(wanted.ty)) else { return };
        let result = if let TypeNameKind::Optional(value) = &result.kind { value } else { result };
        let mut asked = self.generic(generic.item);
        if self.learn(&mut asked, result, wanted.ty, false).is_some() {
            let is_bare = generic.position(result).is_some();
            for (known, asked) in generic.bound.iter_mut().zip(asked.bound) {
                asked.filter(|_| known.is_none() || !is_bare).and_then(|asked| self.learn_parameter(known, asked));
            }
        }
    }

    /// The type of a literal or a variant of a generic that does not give the arguments.
    pub(crate) fn infer_type(
        &mut self,
        item: ItemId,
        given: Vec<(&mut Argument<'a>, &'a TypeName, bool)>,
        want: Want,
        span: Span,
    ) -> Type {
        if let Some(wanted) = self.wanted(want).filter(|wanted| self.definition_of(wanted.ty) == Some(item)) {
            return wanted.ty;
        }
        let arguments = self.infer_type_arguments(self.generic(item), given, None, Want::Any, span);
        self.defined_type(item, arguments, span)
    }

    /// For what is reported elsewhere.
    pub(crate) fn quietly<Output>(&mut self, work: impl FnOnce(&mut Self) -> Output) -> Output {
        let (reported, unknown_names) = (self.diagnostics.len(), std::mem::take(&mut self.scope.unknown_names));
        let output = work(self);
        self.diagnostics.truncate(reported);
        self.scope.unknown_names = unknown_names;
        output
    }
}
