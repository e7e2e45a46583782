//! A call's arguments, some of which have to be checked before anyone knows what is being called.

use chasm_syntax::tree::{self, ExpressionKind, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;

use crate::Checker;
use crate::conversions::Expected;
use crate::spelling::counted;
use crate::statements::Want;
use crate::typed::{Expression, Kind};

/// A call on its way to being resolved.
pub struct Site<'a> {
    pub name: Name,
    /// In `x.f(a)` and `x |> f(a)`, the first is `x`.
    pub arguments: Vec<Argument<'a>>,
    pub has_receiver: bool,
    /// Those of `f[int](a)`.
    pub type_arguments: Vec<Type>,
    pub want: Want,
    pub span: Span,
}

pub struct Argument<'a> {
    pub name: Option<&'a Name>,
    pub span: Span,
    pub given: Given<'a>,
}

pub enum Given<'a> {
    Written(&'a tree::Expression),
    Checked(Expression),
}

/// What can be told of an argument that has no type without its parameter's. They are checked in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Plain,
    Nil,
    EmptyArray,
    EmptyMap,
    /// With the fewest and the most parameters that it can have.
    Function(usize, usize),
}

impl Shape {
    pub fn is_function(self) -> bool {
        matches!(self, Shape::Function(..))
    }
}

impl<'a> Site<'a> {
    pub fn new(name: Name, arguments: Vec<Argument<'a>>, want: Want, span: Span) -> Self {
        Site { name, arguments, has_receiver: false, type_arguments: Vec::new(), want, span }
    }

    pub fn receiver(&self) -> Option<&Expression> {
        self.arguments.first().filter(|_| self.has_receiver)?.checked()
    }
}

impl<'a> From<&'a tree::Expression> for Argument<'a> {
    fn from(written: &'a tree::Expression) -> Self {
        let (name, value) = match &written.kind {
            ExpressionKind::Named(named) => (Some(&named.0), &named.1),
            _ => (None, written),
        };
        Argument { name, span: value.span, given: Given::Written(value) }
    }
}

impl From<Expression> for Argument<'_> {
    fn from(value: Expression) -> Self {
        Argument { name: None, span: value.span, given: Given::Checked(value) }
    }
}

impl<'a> Argument<'a> {
    pub fn checked(&self) -> Option<&Expression> {
        if let Given::Checked(value) = &self.given { Some(value) } else { None }
    }

    pub fn written(&self) -> Option<&'a tree::Expression> {
        if let Given::Written(written) = self.given { Some(written) } else { None }
    }

    pub fn ty(&self) -> Option<Type> {
        self.checked().map(|value| value.ty)
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn shape(&self, argument: &Argument) -> Shape {
        let Some(written) = argument.written() else { return Shape::Plain };
        match &written.kind {
            ExpressionKind::Closure(closure) => Shape::Function(closure.parameters.len(), closure.parameters.len()),
            ExpressionKind::Array(elements) if elements.is_empty() => Shape::EmptyArray,
            ExpressionKind::Map(entries) if entries.is_empty() => Shape::EmptyMap,
            _ if self.is_nil(written) => Shape::Nil,
            _ => self
                .named_function(written)
                .map_or(Shape::Plain, |(callee, name)| self.parameter_counts(&callee, &name.text)),
        }
    }

    pub(crate) fn evaluate(&mut self, argument: Argument<'a>, want: Want) -> Expression {
        match argument.given {
            Given::Written(written) => self.expression(written, want),
            Given::Checked(value) => value,
        }
    }

    /// Checks it now, and gives its type.
    pub(crate) fn settle(&mut self, argument: &mut Argument<'a>, want: Want) -> Type {
        if let Given::Written(written) = argument.given {
            let value = self.expression(written, want);
            argument.given = Given::Checked(self.single(value));
        }
        argument.ty().unwrap_or(Type::UNKNOWN)
    }

    pub(crate) fn fit(&mut self, argument: Argument<'a>, expected: Expected) -> Expression {
        let value = self.evaluate(argument, Want::Type(expected));
        self.coerce(value, expected)
    }

    /// Finds the errors inside the arguments of a call that has failed.
    pub(crate) fn check_in_vain(&mut self, arguments: Vec<Argument<'a>>) {
        arguments.into_iter().for_each(|argument| _ = self.fit(argument, Type::UNKNOWN.into()));
    }

    /// The arguments fitted to parameters that have no names or defaults, or `None` if they cannot be.
    pub(crate) fn positional(
        &mut self,
        site: Site<'a>,
        parameters: &[Expected],
        definition: Option<Span>,
    ) -> Option<Vec<Expression>> {
        let error = match site.arguments.iter().find_map(|argument| argument.name) {
            Some(name) => no_such_parameter(&site.name, name).help("pass the arguments in order, without names"),
            None if site.arguments.len() == parameters.len() => {
                let pairs = site.arguments.into_iter().zip(parameters);
                return Some(pairs.map(|(argument, &expected)| self.fit(argument, expected)).collect());
            }
            None => {
                let types = self.types.names(&Vec::from_iter(parameters.iter().map(|parameter| parameter.ty)));
                wrong_count(&site.name, &counted(parameters.len(), "argument"), site.arguments.len())
                    .help(format!("it is called as `{}({types})`", site.name.text))
            }
        };
        self.check_in_vain(site.arguments);
        // A parameter that did not parse may have been two.
        if parameters.iter().all(|parameter| parameter.ty != Type::UNKNOWN) {
            self.report(definition.into_iter().fold(error, |error, span| error.label(span, "defined here")));
        }
        None
    }

    /// The place that is passed for a ref.
    pub(crate) fn reference(&mut self, argument: Argument<'a>, expected: Expected) -> Expression {
        let (mut place, wanted) = (self.evaluate(argument, Want::Type(expected)), self.resolve(expected.ty));
        if self.types.as_optional(wanted).is_some() {
            place = self.as_declared(place);
        }
        let (title, help) = match place.root().kind {
            Kind::Local(_) | Kind::Attribute(_) | Kind::Element(_) | Kind::Entry(_) | Kind::Instance(_) => {
                if self.unify(place.ty, wanted, place.span) {
                    if let Kind::Local(id) = place.root().kind {
                        self.note_write(id, &place, true);
                    }
                    place.root_mut().add_if_absent();
                    return place.wrap(|place| Kind::Reference { place, is_followed: false }, wanted);
                }
                let [found, wanted] = [place.ty, wanted].map(|ty| self.types.name(ty));
                (
                    format!("expected a place of `{wanted}`, found `{found}`"),
                    "a ref is the place itself, so nothing is converted",
                )
            }
            Kind::Error => return place,
            _ => ("a ref needs a place".into(), "pass a variable, attribute, field, element or entry"),
        };
        let error =
            Diagnostic::new(Code::NotAssignable, title, place.span, "the function would change this").help(help);
        self.fail(expected.cause.into_iter().fold(error, |error, (span, reason)| error.label(span, reason)))
    }

    /// Puts values that are written in one order at their positions in another. The statements come first, and keep the
    /// order of their effects.
    pub(crate) fn rearrange(
        &mut self,
        mut values: Vec<Expression>,
        positions: &[usize],
        count: usize,
    ) -> (Vec<Expression>, Vec<Option<Expression>>) {
        let must_hold = !positions.is_sorted() && values.iter_mut().any(Expression::has_effects);
        let (mut statements, mut arranged) = (Vec::new(), Vec::from_iter((0..count).map(|_| None)));
        for (value, &position) in values.into_iter().zip(positions) {
            let stays = matches!(value.kind, Kind::Scalar(_));
            arranged[position] =
                Some(if must_hold && !stays { self.hold(value, &mut statements).read() } else { value });
        }
        (statements, arranged)
    }
}

/// Which parameter each argument is for. The parameters come with whether they may be left out.
pub fn arrange(site: &Site, parameters: &[(&str, bool)]) -> Result<Vec<usize>, Diagnostic> {
    let required = parameters.iter().filter(|parameter| !parameter.1).count();
    let miscounted = || {
        let fewest = if required < parameters.len() { format!("{required} to ") } else { String::new() };
        wrong_count(&site.name, &(fewest + &counted(parameters.len(), "argument")), site.arguments.len())
    };
    let (mut positions, mut is_given, mut has_names) = (Vec::new(), vec![false; parameters.len()], false);
    for (index, argument) in site.arguments.iter().enumerate() {
        let error = |title: String, message| Diagnostic::new(Code::ArgumentCount, title, argument.span, message);
        let position = match argument.name {
            Some(name) => parameters
                .iter()
                .position(|one| one.0 == name.text)
                .ok_or_else(|| no_such_parameter(&site.name, name))?,
            None if has_names => {
                return Err(error("this argument needs a name".into(), "it follows one that has a name"));
            }
            None if index < parameters.len() => index,
            None => return Err(miscounted()),
        };
        if std::mem::replace(&mut is_given[position], true) {
            return Err(error(format!("`{}` is given twice", parameters[position].0), "again here"));
        }
        has_names |= argument.name.is_some();
        positions.push(position);
    }
    match parameters.iter().zip(is_given).find(|(parameter, is_given)| !parameter.1 && !is_given) {
        Some(((name, _), _)) if has_names || site.arguments.len() >= required => {
            let title = format!("`{}` needs its argument `{name}`", site.name.text);
            Err(Diagnostic::new(Code::ArgumentCount, title, site.name.span, "this call leaves it out"))
        }
        Some(_) => Err(miscounted()),
        None => Ok(positions),
    }
}

fn no_such_parameter(function: &Name, name: &Name) -> Diagnostic {
    let title = format!("`{}` has no parameter `{}`", function.text, name.text);
    Diagnostic::new(Code::ArgumentCount, title, name.span, "unknown name")
}

pub fn wrong_count(name: &Name, wanted: &str, given: usize) -> Diagnostic {
    Diagnostic::new(
        Code::ArgumentCount,
        format!("`{}` takes {wanted}", name.text),
        name.span,
        format!("this call gives it {given}"),
    )
}
