//! The built-in methods of arrays, maps, strings, builders and host objects.

use chasm_syntax::tree::{ExpressionKind, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Declared, Routine, Signature, Type, TypeKind, Types};

use crate::Checker;
use crate::arguments::Site;
use crate::conversions::Expected;
use crate::inference::Part;
use crate::statements::Want;
use crate::typed::{Expression, Kind, Method};

/// A type in a method's signature, in terms of the receiver's.
#[derive(Clone, Copy)]
enum Shape {
    Plain(Type),
    /// An array's index or a map's key.
    Key,
    Value,
    Keys,
    Values,
}

#[derive(Clone, Copy)]
enum Action {
    Method(Method),
    Routine(Routine),
    Get,
    Set,
    Copy,
    Sort,
}

type Entry = (&'static str, &'static [Shape], Shape, Action);

const VOID: Shape = Shape::Plain(Type::VOID);
const INT: Shape = Shape::Plain(Type::INT);
const BOOL: Shape = Shape::Plain(Type::BOOL);

const ARRAY_METHODS: &[Entry] = {
    use Shape::*;
    &[
        ("len", &[], INT, Action::Method(Method::Length)),
        ("cap", &[], INT, Action::Routine(Routine::ArrayCapacity)),
        ("get", &[Key], Value, Action::Get),
        ("set", &[Key, Value], VOID, Action::Set),
        ("push", &[Value], VOID, Action::Method(Method::Push)),
        ("pop", &[], Value, Action::Method(Method::Pop)),
        ("clear", &[], VOID, Action::Routine(Routine::ArrayClear)),
        ("insert", &[Key, Value], VOID, Action::Routine(Routine::ArrayInsert)),
        ("remove", &[Key], Value, Action::Routine(Routine::ArrayRemove)),
        ("swap_remove", &[Key], Value, Action::Routine(Routine::ArraySwapRemove)),
        ("swap", &[Key, Key], VOID, Action::Method(Method::Swap)),
        ("_pass_over", &[Key], VOID, Action::Method(Method::PassOver)),
        ("fill", &[Value], VOID, Action::Routine(Routine::ArrayFill)),
        ("reverse", &[], VOID, Action::Routine(Routine::ArrayReverse)),
        ("contains", &[Value], BOOL, Action::Method(Method::Contains)),
        ("index_of", &[Value], INT, Action::Routine(Routine::ArrayIndexOf)),
        ("slice", &[Key, Key], Values, Action::Routine(Routine::ArraySlice)),
        ("copy", &[], Values, Action::Copy),
        ("shuffle", &[], VOID, Action::Routine(Routine::ArrayShuffle)),
        ("sort", &[], VOID, Action::Sort),
        ("sort_by", &[Plain(Type::ATOM)], VOID, Action::Sort),
    ]
};

const MAP_METHODS: &[Entry] = {
    use Shape::*;
    &[
        ("len", &[], INT, Action::Routine(Routine::MapCount)),
        ("get", &[Key], Value, Action::Get),
        ("get_or", &[Key, Value], Value, Action::Method(Method::GetOr)),
        ("set", &[Key, Value], VOID, Action::Set),
        ("has", &[Key], BOOL, Action::Method(Method::Has)),
        ("del", &[Key], VOID, Action::Method(Method::Delete)),
        ("keys", &[], Keys, Action::Method(Method::Keys)),
        ("values", &[], Values, Action::Method(Method::Values)),
        ("clear", &[], VOID, Action::Routine(Routine::MapClear)),
    ]
};

/// The names of the methods of arrays, and those of maps.
pub fn container_method_names() -> [Vec<&'static str>; 2] {
    [ARRAY_METHODS, MAP_METHODS].map(public_names)
}

fn public_names(methods: &[Entry]) -> Vec<&'static str> {
    methods.iter().map(|entry| entry.0).filter(|name| !name.starts_with('_')).collect()
}

/// The methods of an array or map, with the types of its keys and values.
fn container_methods(types: &Types, ty: Type) -> (&'static [Entry], Type, Type) {
    match *types.kind(ty) {
        TypeKind::Array(element) => (ARRAY_METHODS, Type::INT, element),
        TypeKind::Map(key, value) => (MAP_METHODS, key, value),
        _ => (&[], Type::VOID, Type::VOID),
    }
}

/// See [`Index::container_method`](crate::index::Index::container_method).
pub(crate) fn spell_method(types: &Types, owner: Type, name: &str) -> Option<(Vec<(&'static str, String)>, String)> {
    let (methods, key, value) = container_methods(types, owner);
    let (_, parameters, result, _) = methods.iter().find(|entry| entry.0 == name)?;
    let spell = |shape: &Shape| match *shape {
        Shape::Plain(ty) => types.name(ty),
        Shape::Key => types.name(key),
        Shape::Value => types.name(value),
        Shape::Keys => format!("[]{}", types.name(key)),
        Shape::Values => format!("[]{}", types.name(value)),
    };
    let names: &[&str] = match (name, parameters) {
        ("slice", _) => &["from", "to"],
        ("swap", _) => &["i", "j"],
        ("sort_by", _) => &["field"],
        ("get_or", _) => &["key", "default"],
        (_, [Shape::Value]) => &["value"],
        _ if matches!(types.kind(owner), TypeKind::Map(..)) => &["key", "value"],
        _ => &["index", "value"],
    };
    Some((names.iter().copied().zip(parameters.iter().map(spell)).collect(), spell(result)))
}

impl<'a> Checker<'a> {
    /// The builtins behind a method of a string, builder or host object.
    fn prefixed_methods(&self, ty: Type, name: &str) -> impl Iterator<Item = &'static Signature> {
        let overloads = self.method_prefix(ty).and_then(|prefix| self.overloads.get([prefix, name].concat().as_str()));
        let signatures = overloads.into_iter().flatten().map(|id| self.builtins[id.index()]);
        // What makes an object may have the prefix too.
        let takes_it = move |signature: &Signature| {
            signature.parameters().next().is_some_and(|first| self.types.declared(first.ty()) == ty)
        };
        signatures.filter(move |signature| self.types.as_object(ty).is_none() || takes_it(signature))
    }

    pub(crate) fn has_method(&self, ty: Type, name: &str) -> bool {
        container_methods(&self.types, ty).0.iter().any(|entry| entry.0 == name)
            || self.prefixed_methods(ty, name).next().is_some()
    }

    /// Whether the method can be read like a field.
    pub(crate) fn is_property(&self, ty: Type, name: &str) -> bool {
        let is_getter =
            |method: &Signature| method.parameters().count() == 1 && method.result != Declared::Plain(Type::VOID);
        match self.types.kind(ty) {
            TypeKind::Object(_) => self.prefixed_methods(ty, name).any(is_getter),
            _ => matches!(name, "len" | "cap") && self.has_method(ty, name),
        }
    }

    /// Sorted, if they come from a hash table.
    pub(crate) fn method_names(&self, ty: Type) -> Vec<&'static str> {
        let Some(prefix) = self.method_prefix(ty) else {
            let mut names = public_names(container_methods(&self.types, ty).0);
            let is_array = matches!(self.types.kind(ty), TypeKind::Array(_));
            chasm_stdlib::array_methods()
                .filter(|_| is_array)
                .for_each(|name| names.extend((!names.contains(&name)).then_some(name)));
            return names;
        };
        let names = self.overloads.keys().filter_map(|name| name.strip_prefix(prefix));
        let mut names: Vec<&str> = names.filter(|name| self.has_method(ty, name)).collect();
        names.sort_unstable();
        names
    }

    /// Calls a method that `has_method` has confirmed.
    pub(crate) fn method(&mut self, name: &'a Name, mut site: Site<'a>) -> Expression {
        let (container, span) = (site.receiver().map_or(Type::UNKNOWN, |receiver| receiver.ty), site.span);
        self.note(name.span, |this| this.method_symbol(container, &name.text));
        if let Some(prefix) = self.method_prefix(container) {
            return self.call_builtin(&[prefix, &name.text].concat(), Site { want: Want::Any, ..site });
        }
        let receiver = self.evaluate(site.arguments.remove(0), Want::Any);
        let field = site.arguments.first().map(|first| (first.span, first.written().map(|written| &written.kind)));
        let (methods, key, value) = container_methods(&self.types, container);
        let Some(&(_, parameters, result, action)) = methods.iter().find(|entry| entry.0 == name.text) else {
            return Expression::error(span);
        };
        let is_counted =
            site.arguments.len() == parameters.len() && site.arguments.iter().all(|one| one.name.is_none());
        match action {
            Action::Get | Action::Set if is_counted => {
                let target = self.element(receiver, site.arguments.remove(0), span);
                let Some(value) = site.arguments.pop() else { return target };
                let value = self.fit(value, self.expected_by(&target));
                return Expression { span, ty: Type::VOID, ..Expression::assign(target, value) };
            }
            Action::Method(Method::Push) if let Kind::Attribute(id) = receiver.kind => {
                self.scope.pushed_attributes.push(id)
            }
            _ => {}
        }
        let mut expected = |shape: &Shape| -> Expected {
            match *shape {
                Shape::Plain(ty) => ty.into(),
                Shape::Key if matches!(self.types.kind(container), TypeKind::Array(_)) => key.into(),
                Shape::Key => self.expected_inside(&receiver, Part::Key, key),
                Shape::Value => self.expected_inside(&receiver, Part::Value, value),
                Shape::Keys => self.array_of(key).into(),
                Shape::Values => self.array_of(value).into(),
            }
        };
        let (result, parameters): (Type, Vec<Expected>) =
            (expected(&result).ty, parameters.iter().map(expected).collect());
        let Some(mut arguments) = self.positional(site, &parameters, None) else {
            return Expression::new(Kind::Error, result, span);
        };
        arguments.insert(0, receiver);
        let kind = match action {
            Action::Method(method) => Kind::Method(method, arguments),
            Action::Routine(routine) => Kind::Routine(routine, container, arguments),
            Action::Copy => {
                arguments.extend([Expression::int(0, span), Expression::int(i64::MAX, span)]);
                Kind::Routine(Routine::ArraySlice, container, arguments)
            }
            Action::Sort => {
                arguments.truncate(1);
                arguments.push(Expression::int(self.sort_offset(value, field, name.span) as i64, span));
                Kind::Routine(Routine::ArraySort, container, arguments)
            }
            Action::Get | Action::Set => Kind::Error,
        };
        Expression::new(kind, result, span)
    }

    /// Which slot of an element, or of the instance that it is, to sort by.
    fn sort_offset(&mut self, element: Type, field: Option<(Span, Option<&'a ExpressionKind>)>, span: Span) -> usize {
        let (mut key, mut offset) = (element, 0);
        if let Some((span, field)) = field.filter(|_| !self.is_vague(element)) {
            let Some(ExpressionKind::Atom(text)) = field else {
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    "`sort_by` needs the field written out",
                    span,
                    "this is not a literal atom",
                );
                self.report(error.help("write `array.sort_by(:field)`"));
                return 0;
            };
            let Some((position, field_offset, field_type)) = self.find_field(element, text) else {
                self.fail_unknown(text, self.unknown_member(element, &Name { text: text.clone(), span }));
                return 0;
            };
            (key, offset) = (field_type, field_offset);
            self.note(Span { start: span.end - text.len() as u32, ..span }, |this| {
                this.member_symbol(element, position)
            });
        }
        let is_plain_enum = self.types.as_enum(key).is_some() && self.types.size(key) == 1;
        if !matches!(key, Type::INT | Type::FLOAT | Type::STRING | Type::BOOL) && !is_plain_enum && !self.is_vague(key)
        {
            let error = Diagnostic::new(
                Code::TypeMismatch,
                format!("`{}` has no order", self.types.name(key)),
                span,
                "cannot sort by it",
            );
            self.report(error.help("sort by a key: `array.sort_by(fn(x) -> x.field end)`"));
        }
        offset
    }
}
