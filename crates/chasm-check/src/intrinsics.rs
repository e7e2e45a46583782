//! The functions that the checker provides itself, since no signature could give their types.

use chasm_syntax::tree::{self, Lifetime, Operator, TypeNameKind};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::arguments::{Site, wrong_count};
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
    pub(crate) fn call_intrinsic(&mut self, name: &str, site: Site<'a>) -> Expression {
        let Site { arguments: mut written, want, span, .. } = site;
        if written.iter().any(|argument| argument.name.is_some()) {
            self.positional(Site::new(site.name, written, want, span), &[], None);
            return Expression::error(span);
        }
        let (given, mut element) = (written.len(), self.wanted_element(want));
        if name.starts_with("array_")
            && let [first, _, ..] = &written[..]
            && let Some(ty) = first.written().and_then(|first| self.type_argument(first, name == "array_new"))
        {
            element = Some(ty.into());
            written.remove(0);
        }
        let mut arguments: Vec<Expression> = Vec::new();
        for argument in written {
            let value = match (arguments.len(), element) {
                (1, Some(element)) if name.starts_with("array_") => self.fit(argument, element),
                _ => self.evaluate(argument, Want::Any),
            };
            arguments.push(self.single(value));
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
                return self.fail(wrong_count(&site.name, wanted, given).help(format!("it is called as {forms}")));
            }
        };
        Expression::new(kind, ty, span)
    }

    /// The type that an argument names. Where it must be one, an unknown name is reported as a type.
    fn type_argument(&mut self, argument: &tree::Expression, must_be_type: bool) -> Option<Type> {
        let written = if must_be_type { argument.as_type() } else { self.as_type_name(argument) }?;
        let is_type = !matches!(&written.kind, TypeNameKind::Named(path) if self.find_path(path).is_none());
        (is_type || (must_be_type && self.as_type_name(argument).is_some())).then(|| self.value_type(&written))
    }

    fn size(&mut self, size: Option<Expression>, span: chasm_syntax::Span) -> Expression {
        size.map_or(Expression::int(0, span), |size| self.coerce(size, Type::INT))
    }

    fn new_map_type(&mut self, want: Want, span: chasm_syntax::Span) -> Type {
        if let Some(wanted) = self.wanted(want).filter(|wanted| self.types.is_map(wanted.ty)) {
            return wanted.ty;
        }
        let (key, value) = (self.variable(span, 0), self.variable(span, 1));
        self.check_key(key, span);
        self.types.intern(TypeKind::Map(key, value))
    }
}
