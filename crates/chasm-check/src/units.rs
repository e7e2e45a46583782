//! Checks each function, initialiser and default, again where it depended on something that was still unknown.

use chasm_syntax::tree::{self, Item, Lifetime};
use chasm_syntax::{Code, Diagnostic, Severity, Span};
use chasm_types::{Routine, Type};
use smol_str::SmolStr;

use crate::closures::ClosureSource;
use crate::conversions::Expected;
use crate::declarations::{Globals, Key, Source, Unit};
use crate::inference::Fact;
use crate::names::ItemId;
use crate::scope::Scope;
use crate::statements::Want;
use crate::typed::{
    self, AttributeId, Continuation, Expression, FieldDefault, Function, FunctionId, Kind, Program, Storage,
};
use crate::{Checker, Exposure, analysis, shaders};

/// A unit that has had its final check.
#[derive(Default)]
pub struct Checked<'a> {
    pub function: Option<Function>,
    pub closures: Vec<ClosureSource<'a>>,
    pub locals: Vec<crate::scope::Local<'a>>,
    pub calls: Vec<FunctionId>,
    pushed_attributes: Vec<AttributeId>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The state of each unit that has been reached.
pub type Progress<'a> = Vec<Option<Checked<'a>>>;

impl<'a> Checker<'a> {
    pub(crate) fn check_units(&mut self, exposure: Exposure, export: Option<&str>) -> Program {
        let ((exports, withheld), mut progress) = (self.exports(exposure, export), Progress::new());
        let keeps_values = exposure > Exposure::Hooks && !self.extends_types;
        let written_defaults = self.defaults(|this, item| !this.has_run(this.names.module(item)));
        let is_new = |unit: &Unit| {
            let is_standard_generic = self.modules[unit.module].is_standard && !unit.type_arguments.is_empty();
            // Some of it needs builtins that a host may lack.
            let is_for_shaders = self.is_prelude(unit.module, shaders::MODULE);
            !self.has_run(unit.module) && !is_standard_generic && !is_for_shaders
        };
        let new = (0..).map(FunctionId).zip(&self.globals.units).filter(|(_, unit)| is_new(unit)).map(|(id, _)| id);
        let initialisers = self.globals.attributes.iter().filter_map(|attribute| attribute.settled.initialiser);
        let mut roots: Vec<FunctionId> =
            initialisers.chain(self.globals.hooks.all()).chain(exports.clone()).chain(new).collect();
        roots.extend(written_defaults.iter().map(|default| default.function));
        roots.extend(self.task_roots());
        // Checking defines more generic types, whose defaults have to be checked in turn.
        let (defaults, callers) = loop {
            self.check_reachable(roots.clone(), &mut progress);
            roots.extend(self.prepare_for_restored_functions(&mut progress));
            let mut defaults = self.defaults(|_, _| keeps_values);
            defaults.retain(|default| self.is_complete(default.owner));
            let callers = self.callers_for_host(exposure, &exports);
            roots.extend(defaults.iter().map(|default| default.function).chain(callers.iter().map(|caller| caller.1)));
            if roots.iter().all(|id| progress.get(id.index()).is_some_and(Option::is_some)) {
                break (defaults, callers);
            }
        };
        let mut checked = self.keep_reachable(roots, progress);
        let mut functions: Vec<Function> =
            checked.iter_mut().map(|unit| unit.function.take().unwrap_or_else(unreached)).collect();
        let mut attributes: Vec<_> = self.globals.attributes.drain(..).map(|attribute| attribute.settled).collect();
        checked.iter().flat_map(|unit| &unit.pushed_attributes).for_each(|id| attributes[id.index()].is_scratch = true);
        for attribute in &mut attributes {
            attribute.is_exposed = exposure
                >= if attribute.lifetime == Lifetime::Persistent { Exposure::Reload } else { Exposure::Everything };
            attribute.is_scratch &= attribute.lifetime == Lifetime::Frame;
            if let (true, Some(initialiser)) = (attribute.is_scratch, attribute.initialiser) {
                make_scratch_list(&mut functions[initialiser.index()].body);
            }
        }
        self.check_compared_atoms();
        self.diagnostics.append(&mut self.definitions.diagnostics);
        let Globals { hooks, progress, result, .. } = self.globals;
        let continuation =
            Continuation { extends_types: self.extends_types, progress, result, is_undecided: self.is_undecided() };
        let (types, atom_sets) = (std::mem::take(&mut self.types), std::mem::take(&mut self.atom_sets));
        let (followed, stored_closures) = (Vec::new(), Vec::new());
        let mut program = Program {
            types,
            functions,
            attributes,
            atom_sets,
            hooks,
            exports,
            withheld,
            defaults,
            continuation,
            callers,
            followed,
            tasks: self.tasks(),
            stored_closures,
        };
        if self.index.is_none() {
            self.pass_origins(&mut program);
            self.compile_shaders(&mut program);
            analysis::analyse(&mut program, self.builtins, &mut self.diagnostics);
            self.describe_waiting_calls(&mut program);
            self.tag_closures(&mut program, &checked);
        }
        program
    }

    fn exports(&self, exposure: Exposure, wanted: Option<&str>) -> (Vec<FunctionId>, Vec<(SmolStr, &'static str)>) {
        let (mut exports, mut withheld) = (Vec::new(), Vec::new());
        for (id, unit) in (0..).map(FunctionId).zip(&self.globals.units) {
            let Source::Function(item, function) = unit.source else { continue };
            let is_asked_for = match self.is_continuing {
                true => Some(unit.name.as_str()) == wanted,
                false => exposure == Exposure::Everything && !self.modules[unit.module].is_standard,
            };
            let has_namesake_elsewhere = || {
                let modules = self.names.anywhere(&unit.name).iter().map(|&other| self.names.module(other));
                modules
                    .filter(|&module| !self.modules[module].is_standard)
                    .any(|module| module != unit.module && self.names.sees(0, module))
            };
            let why = match () {
                _ if !is_asked_for => continue,
                _ if !self.names.sees(0, unit.module) => "is in a sealed module",
                _ if !unit.type_arguments.is_empty() => "is generic",
                _ if function.parameters.iter().any(|parameter| parameter.reference.is_some()) => "takes a ref",
                _ if self.names.is_private(item) && unit.module != 0 && has_namesake_elsewhere() => {
                    "is private to several files"
                }
                _ => {
                    exports.push(id);
                    continue;
                }
            };
            withheld.push((unit.name.clone(), why));
        }
        (exports, withheld)
    }

    /// Those of the fields of the definitions that pass the test.
    fn defaults(&mut self, is_wanted: impl Fn(&Self, ItemId) -> bool) -> Vec<FieldDefault> {
        let wanted = self.definitions.sources.iter().filter(|(_, source)| is_wanted(self, source.item));
        let fields = wanted.flat_map(|(&owner, _)| self.defaulted_fields(owner).map(move |position| (owner, position)));
        let describe = |this: &mut Self, (owner, position)| FieldDefault {
            owner,
            position,
            function: this.use_unit(Key::Field(owner, position)),
            attributes_needed: 0,
        };
        fields.collect::<Vec<_>>().into_iter().map(|field| describe(self, field)).collect()
    }

    pub(crate) fn defaulted_fields(&self, owner: Type) -> impl Iterator<Item = usize> + use<'a> {
        let fields = self.written_fields(owner).into_iter().flatten().enumerate();
        fields.filter_map(|(position, field)| field.default.as_ref().map(|_| position))
    }

    /// For each type of function value that a host can be handed.
    fn callers_for_host(&mut self, exposure: Exposure, exports: &[FunctionId]) -> Vec<(Type, FunctionId)> {
        if self.types.all().all(|ty| self.types.as_function(ty).is_none()) {
            return Vec::new();
        }
        let mut pending: Vec<Type> = exports.iter().map(|id| self.globals.units[id.index()].result.ty).collect();
        if exposure == Exposure::Everything && !self.is_continuing {
            pending.extend(self.globals.attributes.iter().map(|attribute| attribute.settled.ty));
        }
        for item in (0..self.names.items.len()).map(ItemId::new) {
            if let Item::Extern(external) = self.names.item(item) {
                pending.extend(self.quietly(|this| this.extern_types(item, external).0));
            }
        }
        let mut callers: Vec<(Type, FunctionId)> = Vec::new();
        while let Some(held) = pending.pop() {
            for ty in self.types.within(held) {
                if let Some((_, result)) = self.types.as_function(ty).filter(|_| self.is_complete(ty))
                    && callers.iter().all(|known| known.0 != ty)
                {
                    callers.push((ty, self.use_unit(Key::Caller(ty))));
                    pending.push(result);
                }
            }
        }
        callers
    }

    /// Checks these and all that they call.
    pub(crate) fn check_reachable(&mut self, mut found: Vec<FunctionId>, progress: &mut Progress<'a>) {
        let (mut is_found, mut waiting): (Vec<bool>, _) = (progress.iter().map(Option::is_some).collect(), Vec::new());
        loop {
            is_found.resize(self.globals.units.len(), false);
            progress.resize_with(self.globals.units.len(), || None);
            let before = waiting.len();
            waiting.extend(found.drain(..).filter(|id| !std::mem::replace(&mut is_found[id.index()], true)));
            if waiting.is_empty() {
                return;
            }
            let has_news = waiting.len() > before;
            waiting.sort_unstable();
            let before = (waiting.len(), self.inference.discoveries);
            waiting.retain(|&id| {
                progress[id.index()] = self.check_unit(id, &mut found);
                progress[id.index()].is_none()
            });
            let is_stuck = !has_news && before == (waiting.len(), self.inference.discoveries);
            if is_stuck && found.iter().all(|id| is_found.get(id.index()) == Some(&true)) && !self.guess_unknown_types()
            {
                self.settle_attributes();
            }
        }
    }

    /// Those whose initialisers hold closures that use them, or one another.
    fn settle_attributes(&mut self) {
        for index in 0..self.globals.attributes.len() {
            let was_settled = std::mem::replace(&mut self.globals.attributes[index].is_settled, true);
            let typed::Attribute { ty, span, ref name, .. } = self.globals.attributes[index].settled;
            if !was_settled && !self.is_complete(ty) {
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("the type of `{name}` depends on itself"),
                    span,
                    "declared here",
                );
                self.report(error.help(format!("write it out, as in `{name} :: fn(int) -> int = ...`")));
            }
        }
    }

    /// A generic may have been checked for arguments that were only a guess, and what was wrong with that is dropped.
    fn keep_reachable(&mut self, mut pending: Vec<FunctionId>, mut progress: Progress<'a>) -> Vec<Checked<'a>> {
        let mut kept: Vec<Checked> = self.globals.units.iter().map(|_| Checked::default()).collect();
        while let Some(id) = pending.pop() {
            if let Some(mut unit) = progress[id.index()].take() {
                pending.append(&mut unit.calls);
                self.diagnostics.append(&mut unit.diagnostics);
                kept[id.index()] = unit;
            }
        }
        kept
    }

    /// `None`, with nothing reported, if it has to be checked again.
    fn check_unit(&mut self, id: FunctionId, called: &mut Vec<FunctionId>) -> Option<Checked<'a>> {
        let Unit { module, source, result, ref name, ref type_arguments, ref parameters, .. } =
            self.globals.units[id.index()];
        let (name, parameter_count, type_arguments) = (name.clone(), parameters.len(), type_arguments.clone());
        let is_trial = !type_arguments.iter().all(|argument| self.is_complete(argument.1));
        self.scope = Scope::new(id, module, type_arguments);
        let (earlier_diagnostics, earlier_values) = (self.diagnostics.len(), self.values);
        let body = self.unit_body(source, result);
        self.check_narrowed_locals();
        self.check_forgotten_signs();
        self.note_variables();
        for local in self.scope.locals.clone() {
            if local.is_captured && local.reassigned.is_some() && self.types.as_optional(local.ty).is_some() {
                self.discover(local.span, Fact::Reassigned);
            }
        }
        let (scope, mut diagnostics) =
            (std::mem::take(&mut self.scope), self.diagnostics.split_off(earlier_diagnostics));
        called.extend(scope.calls.iter().filter(|_| !is_trial));
        if scope.is_provisional {
            self.values = earlier_values;
            return None;
        }
        // Without its type arguments, only a generic's names can be judged. An old closure that is broken may be dead.
        let is_spare = matches!(source, Source::Stored(_) | Source::Value(_));
        if is_trial || (is_spare && diagnostics.iter().any(|one| one.severity() == Severity::Error)) {
            let is_name = |code| {
                matches!(code, Code::UnknownVariable | Code::UnknownType | Code::UnknownFunction | Code::StrayKeyword)
            };
            diagnostics.retain(|diagnostic| is_trial && is_name(diagnostic.code));
            return Some(Checked { diagnostics, ..Checked::default() });
        }
        let diagnostics = diagnostics.into_iter().map(|diagnostic| self.with_uses(diagnostic, id)).collect();
        let Scope { locals, mirrors, closures, calls, dropped_calls, pushed_attributes, .. } = scope;
        let ((closures, sources), finished) =
            (closures.into_iter().unzip(), locals.iter().map(|local| local.finished()).collect());
        let function = Function {
            name,
            parameter_count,
            locals: finished,
            result: result.ty,
            body,
            closures,
            mirrors,
            dropped_calls,
        };
        let locals = if self.stores_closures { locals } else { Vec::new() };
        Some(Checked { function: Some(function), closures: sources, locals, calls, pushed_attributes, diagnostics })
    }

    /// Shows the nearest use of a generic, and the first that is outside the standard modules.
    fn with_uses(&self, mut diagnostic: Diagnostic, id: FunctionId) -> Diagnostic {
        let units = std::iter::successors(Some(id), |id| Some(self.globals.units[id.index()].used_at?.1));
        let uses =
            units.map(|id| &self.globals.units[id.index()]).filter_map(|unit| Some((&unit.name, unit.used_at?.0)));
        let mut own = uses.filter(|(_, span)| !self.modules[span.file.0 as usize].is_standard);
        if diagnostic.severity() == Severity::Error {
            for (name, span) in own.next().into_iter().chain(own.last()) {
                diagnostic = self.caused_by(diagnostic, name, span);
            }
        }
        diagnostic
    }

    fn unit_body(&mut self, source: Source<'a>, result: Expected) -> Expression {
        match source {
            Source::Function(item, function) => {
                if let arguments @ [_, ..] = &Vec::from_iter(self.scope.type_arguments.iter().map(|one| one.1))[..] {
                    self.signature(item, function, arguments);
                } else if !self.globals.is_past_limit {
                    let defaults = function.parameters.iter().enumerate().filter(|(_, one)| one.default.is_some());
                    defaults.for_each(|(position, _)| _ = self.use_unit(Key::Parameter(self.scope.unit, position)));
                }
                self.declare_parameters(&function.parameters);
                self.scope.body.can_return = true;
                self.scope.body.result =
                    Some(result).filter(|result| function.result.is_some() && result.ty != Type::VOID);
                self.block(&function.body, self.scope.body.result.map_or(Want::Nothing, Want::Type), function.name.span)
            }
            Source::Initialiser(attribute) => self.initialiser(attribute),
            Source::FieldDefault(_, value) => self.check(value, result),
            Source::ParameterDefault(_, earlier, value) => {
                self.declare_parameters(earlier);
                self.check(value, result)
            }
            Source::Zero => self.zero(self.types.body(result.ty), Span::default()).wrap(Kind::New, result.ty),
            Source::Caller => {
                let parameters = self.globals.units[self.scope.unit.index()].parameters.clone();
                parameters.iter().for_each(|&parameter| _ = self.declare_parameter("", Span::default(), parameter));
                self.use_stored_closures(parameters[0].ty);
                self.zero(result.ty, Span::default()).wrap(|zero| Kind::Dispatch(parameters[0].ty, zero), result.ty)
            }
            Source::Stored(index) => self.stored_closure(index),
            Source::Value(function) => self.spare_function_value(function),
            Source::TopLevel => self.top_level(),
        }
    }

    fn declare_parameters(&mut self, parameters: &'a [tree::Parameter]) {
        for (position, parameter) in parameters.iter().enumerate() {
            let expected = self.globals.units[self.scope.unit.index()].parameters[position];
            self.note_default(parameter, expected);
            let id = self.declare_parameter(&parameter.name.text, parameter.name.span, expected);
            if let Some(word) = parameter.reference {
                self.scope.local(id).storage = Storage::Place;
                let error =
                    Diagnostic::new(Code::NotAssignable, "a ref cannot have a default", word, "this needs a place");
                self.diagnostics.extend(parameter.default.as_ref().map(|_| error));
            }
        }
    }

    fn top_level(&mut self) -> Expression {
        (self.scope.is_top_level, self.scope.body.can_return) = (true, true);
        if self.is_continuing {
            return Expression::new(Kind::Block(self.lasting_top_level()), Type::VOID, Span::default());
        }
        let statements = (0..self.globals.top_level.len()).map(|index| {
            let statement = self.enter_top_level_statement(index);
            self.statement(statement)
        });
        Expression::new(Kind::Block(statements.collect()), Type::VOID, Span::default())
    }

    /// A sealed module's variables are its own.
    pub(crate) fn enter_top_level_statement(&mut self, index: usize) -> &'a tree::Statement {
        let (module, statement) = self.globals.top_level[index];
        let [left, entered] =
            [std::mem::replace(&mut self.scope.module, module), module].map(|one| self.names.home(one));
        if left != entered {
            let variables = self.scope.set_aside.remove(&entered).unwrap_or_default();
            self.scope.set_aside.insert(left, std::mem::replace(&mut self.scope.visible, variables));
        }
        statement
    }

    fn initialiser(&mut self, id: AttributeId) -> Expression {
        let (&typed::Attribute { span, mut ty, inherited, .. }, attribute) =
            (self.globals.attribute(id), &self.globals.attributes[id.index()]);
        let (declaration, is_settled) =
            (attribute.declaration.expect("an initialiser has a declaration"), attribute.is_settled);
        self.scope.body.initialising = Some(id).filter(|_| inherited.is_none());
        let value = if is_settled && (inherited.is_some() || declaration.annotation.ty.is_none()) {
            self.check(&declaration.value, Expected::because(ty, span, "it got its type here"))
        } else {
            self.first_value(declaration)
        };
        if !is_settled {
            let earlier = std::mem::replace(&mut ty, if self.is_damaged(span) { Type::UNKNOWN } else { value.ty });
            self.inference.discoveries += usize::from(!self.is_complete(earlier) && self.is_complete(ty));
            let (atoms, stored) = (self.expected_by(&value).atoms, &mut self.globals.attributes[id.index()]);
            stored.settled.atoms = atoms;
            (stored.settled.ty, stored.is_settled) = (ty, !self.scope.is_provisional);
        }
        if inherited.is_none() {
            self.check_lifetime(id, &value);
        }
        Expression { ty: Type::VOID, span, ..Expression::assign(Expression::new(Kind::Attribute(id), ty, span), value) }
    }
}

fn unreached() -> Function {
    Function {
        name: Default::default(),
        parameter_count: 0,
        locals: Vec::new(),
        result: Type::VOID,
        body: Expression::error(Span::default()),
        closures: Vec::new(),
        mirrors: Vec::new(),
        dropped_calls: Vec::new(),
    }
}

/// Turns the initialiser `array_fixed(n, d)` into `array_fixed(n)`.
fn make_scratch_list(initialiser: &mut Expression) {
    if let Kind::Assign(sides) = &mut initialiser.kind
        && let Kind::Routine(routine @ Routine::ArrayFilled, _, arguments) = &mut sides[1].kind
        && matches!(arguments[1].kind, Kind::Scalar(1))
    {
        *routine = Routine::ArrayNew;
        arguments.truncate(2);
    }
}
