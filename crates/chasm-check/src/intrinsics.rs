//! The functions that the checker provides itself, since no signature could give their types.

use chasm_syntax::tree::{self, ExpressionKind, Lifetime, Operator};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::calls::{Site, wrong_count};
use crate::statements::Want;
use crate::typed::{Expression, Kind};

pub const NAMES: [&str; 8] = [
    "array_new",
    "array_fixed",
    "array_filled",
    "map_new",
    "copy_to_script",
    "persist_copy",
    "assert_eq",
    "run_frames",
];

impl<'a> Checker<'a> {
    pub(crate) fn call_intrinsic(&mut self, name: &str, site: Site<'a, '_>) -> Expression {
        let Site { receiver, arguments: mut written, want, span, .. } = site;
        let given = usize::from(receiver.is_some()) + written.len();
        let mut element = self.wanted_element(want);
        if name.starts_with("array_")
            && let [first, rest @ ..] = written
            && !rest.is_empty()
            && let Some(ty) = self.type_argument(first, name == "array_new")
        {
            (element, written) = (Some(ty.into()), rest);
        }
        let mut arguments: Vec<Expression> = receiver.into_iter().collect();
        for argument in written {
            let value = match (arguments.len(), element) {
                (1, Some(element)) if name.starts_with("array_") => self.check(argument, element),
                _ => self.infer(argument),
            };
            arguments.push(value);
        }
        let is_fixed = Expression::int((name == "array_fixed").into(), span);
        let mut arguments = arguments.into_iter();
        let (kind, ty) = match (name, arguments.next(), arguments.next(), arguments.len()) {
            ("array_new", size, None, _) | ("array_fixed", size @ Some(_), None, _) => {
                let element = element.map_or_else(|| self.variable(span, 0), |element| element.ty);
                let ty = self.array_of(element);
                (Kind::Routine(Routine::ArrayNew, ty, vec![self.size(size, span), is_fixed]), ty)
            }
            ("array_fixed" | "array_filled", size, Some(value), 0) => {
                let ty = self.array_of(element.map_or(value.ty, |element| element.ty));
                (Kind::Routine(Routine::ArrayFilled, ty, vec![self.size(size, span), is_fixed, value]), ty)
            }
            ("map_new", size, None, _) => {
                let ty = self.new_map_type(want, span);
                (Kind::Routine(Routine::MapNew, ty, vec![self.size(size, span)]), ty)
            }
            ("copy_to_script" | "persist_copy", Some(value), None, _) => {
                let (lifetime, ty) =
                    (if name == "persist_copy" { Lifetime::Persistent } else { Lifetime::Script }, value.ty);
                (Kind::Copy(lifetime, Box::new(value)), ty)
            }
            ("assert_eq", Some(left), Some(right), 0) => {
                (self.comparable(Operator::Equal, left, right).map_or(Kind::Error, Kind::AssertEqual), Type::VOID)
            }
            ("run_frames", Some(count), None, _) => (self.run_frames(count, span), Type::VOID),
            _ => {
                let (wanted, forms) = match name {
                    "array_new" => ("1 or 2 arguments", "`array_new(capacity)` or `array_new(Type, capacity)`"),
                    "array_fixed" => ("1 or 2 arguments", "`array_fixed(capacity)` or `array_fixed(count, value)`"),
                    "array_filled" => ("2 arguments", "`array_filled(count, value)`"),
                    "map_new" => ("0 or 1 arguments", "`map_new()` or `map_new(capacity)`"),
                    "assert_eq" => ("2 arguments", "`assert_eq(a, b)`"),
                    "run_frames" => ("1 argument", "`run_frames(count)`"),
                    _ => ("1 argument", "a function of the value to copy"),
                };
                return self.fail(wrong_count(site.name, wanted, given).help(format!("it is called as {forms}")));
            }
        };
        Expression::new(kind, ty, span)
    }

    /// The type that an argument names. Where it must be one, an unknown name is reported as a type.
    fn type_argument(&mut self, argument: &tree::Expression, must_be_type: bool) -> Option<Type> {
        let kind = match &argument.kind {
            ExpressionKind::Type(written) => return Some(self.value_type(written)),
            ExpressionKind::Variable(name) => {
                let (is_variable, is_type) = (self.scope.find(name).is_some(), self.find_type(name).is_some());
                let names_type = if must_be_type { is_type || !is_variable } else { is_type && !is_variable };
                names_type.then(|| tree::TypeNameKind::Named(name.clone()))?
            }
            _ => return None,
        };
        Some(self.value_type(&tree::TypeName { kind, span: argument.span }))
    }

    fn size(&mut self, size: Option<Expression>, span: chasm_syntax::Span) -> Expression {
        size.map_or(Expression::int(0, span), |size| self.coerce(size, Type::INT))
    }

    fn new_map_type(&mut self, want: Want, span: chasm_syntax::Span) -> Type {
        if let Want::Type(expected) = want
            && let wanted = self.resolve(expected.ty)
            && matches!(self.types.kind(wanted), TypeKind::Map(..))
        {
            return wanted;
        }
        let (key, value) = (self.variable(span, 0), self.variable(span, 1));
        self.check_key(key, span);
        self.types.intern(TypeKind::Map(key, value))
    }
}
