//! The tree of a file that has been edited, from its tree before. Only the definitions around the edit are parsed.

use std::sync::Arc;

use crate::tree::{
    Arm, Block, Expression, ExpressionKind, Item, Name, Pattern, Statement, StatementKind, TypeName, TypeNameKind,
};
use crate::{FileId, MAX_TOKENS, Parsed, Span, parse};

/// Gives what [`parse`] would for `new`. `parsed` is what it gave for `old`.
pub fn parse_edited(mut parsed: Parsed, old: &str, new: &str, file: FileId) -> Parsed {
    // How a mistake is repaired and told depends on the whole file, and so does the limit.
    if !is_flawless(&parsed) || new.len() >= MAX_TOKENS {
        return parse(new, file);
    }
    let same = |pair: &(u8, u8)| pair.0 == pair.1;
    let prefix = old.bytes().zip(new.bytes()).take_while(same).count();
    let (old_rest, new_rest) = (&old.as_bytes()[prefix..], &new.as_bytes()[prefix..]);
    let suffix = old_rest.iter().copied().rev().zip(new_rest.iter().copied().rev()).take_while(same).count();

    let cuts = || parsed.items.iter().enumerate().filter_map(|(index, item)| Some((index, opening(item, old)?)));
    let (first, start) = cuts().rfind(|(_, opening)| opening.end < prefix).map_or((0, 0), |cut| (cut.0, cut.1.start));
    let after = cuts().find(|(_, opening)| opening.start > old.len() - suffix);
    let (last, old_end) = after.map_or((parsed.items.len(), old.len()), |cut| (cut.0, cut.1.start));
    if (start, old_end) == (0, old.len()) {
        return parse(new, file);
    }
    let mut part = parse(&new[start..old_end + new.len() - old.len()], file);
    if !is_flawless(&part) {
        return parse(new, file);
    }
    part.items.iter_mut().for_each(|item| Shift(start as u32).item(item));
    if new.len() != old.len() {
        let shift = Shift((new.len() as u32).wrapping_sub(old.len() as u32));
        parsed.items[last..].iter_mut().for_each(|item| shift.item(item));
    }
    parsed.items.splice(first..last, part.items);
    parsed
}

fn is_flawless(parsed: &Parsed) -> bool {
    parsed.diagnostics.is_empty() && parsed.damaged.is_empty() && parsed.skipped.is_empty() && !parsed.abandoned
}

/// The keyword and name of a function that starts a line. What comes before that cannot run on into it.
fn opening(item: &Item, source: &str) -> Option<std::ops::Range<usize>> {
    let Item::Function(function) = item else { return None };
    let (name, keyword) = (function.name.span.range(), if function.is_private { "\ndefp " } else { "\ndef " });
    source[..name.start].ends_with(keyword).then(|| name.start + 1 - keyword.len()..name.end)
}

/// Moves spans by this many bytes, with wrapping.
#[derive(Clone, Copy)]
struct Shift(u32);

impl Shift {
    fn span(self, span: &mut Span) {
        (span.start, span.end) = (span.start.wrapping_add(self.0), span.end.wrapping_add(self.0));
    }

    fn names<'a>(self, names: impl IntoIterator<Item = &'a mut Name>) {
        names.into_iter().for_each(|name| self.span(&mut name.span));
    }

    fn types<'a>(self, types: impl IntoIterator<Item = &'a mut TypeName>) {
        types.into_iter().for_each(|ty| self.ty(ty));
    }

    fn values<'a>(self, values: impl IntoIterator<Item = &'a mut Expression>) {
        values.into_iter().for_each(|value| self.value(value));
    }

    fn block(self, block: &mut Block) {
        block.iter_mut().for_each(|statement| self.statement(statement));
    }

    fn typed(self, name: &mut Name, ty: &mut TypeName, default: &mut Option<Expression>) {
        self.names([name]);
        self.ty(ty);
        self.values(default);
    }

    fn named(self, pairs: &mut [(Name, Expression)]) {
        for (name, value) in pairs {
            self.names([name]);
            self.value(value);
        }
    }

    fn item(self, item: &mut Item) {
        match item {
            Item::Import(import) => self.names(import.alias.iter_mut().chain([&mut import.path])),
            Item::Function(function) => {
                self.names(function.type_parameters.iter_mut().chain([&mut function.name]));
                for parameter in &mut function.parameters {
                    parameter.reference.iter_mut().for_each(|span| self.span(span));
                    self.typed(&mut parameter.name, &mut parameter.ty, &mut parameter.default);
                }
                self.types(&mut function.result);
                self.block(&mut function.body);
            }
            Item::Extern(external) => {
                self.names(external.alias.iter_mut().chain([&mut external.name]));
                external.parameters.iter_mut().for_each(|(name, ty)| self.typed(name, ty, &mut None));
                self.types(&mut external.result);
            }
            Item::Struct(structure) => {
                self.names(structure.type_parameters.iter_mut().chain([&mut structure.name]));
                structure
                    .fields
                    .iter_mut()
                    .for_each(|field| self.typed(&mut field.name, &mut field.ty, &mut field.default));
            }
            Item::Enum(enumeration) => {
                self.names(enumeration.type_parameters.iter_mut().chain([&mut enumeration.name]));
                for (name, payload) in &mut enumeration.variants {
                    self.names([name]);
                    self.types(payload);
                }
            }
            Item::Statement(statement) => self.statement(statement),
        }
    }

    fn ty(self, ty: &mut TypeName) {
        self.span(&mut ty.span);
        match &mut ty.kind {
            TypeNameKind::Named(path) => {
                self.names(path.module.iter_mut().chain([&mut path.name]));
                self.types(&mut path.arguments);
            }
            TypeNameKind::Array(inner) | TypeNameKind::Optional(inner) => self.ty(inner),
            TypeNameKind::Function(parameters, result) => {
                self.types(parameters.iter_mut().chain(result.as_deref_mut()))
            }
            TypeNameKind::Map(key, value) => self.types([&mut **key, value]),
            TypeNameKind::Tuple(parts) => self.types(parts),
            TypeNameKind::Error => {}
        }
    }

    fn statement(self, statement: &mut Statement) {
        self.span(&mut statement.span);
        match &mut statement.kind {
            StatementKind::Expression(value) => self.value(value),
            StatementKind::Assign(assignment) => {
                self.values([&mut assignment.target, &mut assignment.value]);
                assignment.annotation.lifetime.iter_mut().for_each(|(_, span)| self.span(span));
                self.types(&mut assignment.annotation.ty);
            }
            StatementKind::Unpack(targets, values) => self.values(targets.iter_mut().chain(values)),
            StatementKind::While(condition, body) => {
                self.value(condition);
                self.block(body);
            }
            StatementKind::For(each) => {
                self.names(each.key.iter_mut().chain([&mut each.variable]));
                self.value(&mut each.source);
                self.block(&mut each.body);
            }
            StatementKind::Return(values) => self.values(values),
            StatementKind::Break | StatementKind::Continue | StatementKind::Error => {}
        }
    }

    fn value(self, value: &mut Expression) {
        use ExpressionKind::*;
        self.span(&mut value.span);
        match &mut value.kind {
            Int(_) | Float(_) | Bool(_) | Atom(_) | String(_) | Variable(_) | Attribute(_) | Error => {}
            Interpolation(parts) | Array(parts) => self.values(parts),
            Formatted(hole) => {
                self.value(&mut hole.0);
                self.names([&mut hole.1]);
            }
            Map(entries) => self.values(entries.as_flattened_mut()),
            Struct(ty, fields) => {
                self.ty(ty);
                self.named(fields);
            }
            With(base, fields) => {
                self.value(base);
                self.named(fields);
            }
            Negate(inner) | Not(inner) | Complement(inner) => self.value(inner),
            Binary(_, sides) | Index(sides) => self.values(&mut **sides),
            Field(owner, name) => {
                self.value(owner);
                self.names([&mut **name]);
            }
            Call(call) => {
                self.names([&mut call.name]);
                self.values(call.receiver.iter_mut().chain(&mut call.arguments));
            }
            Apply(callee, arguments) => self.values(arguments.iter_mut().chain([&mut **callee])),
            Named(pair) | Bind(pair) => self.named(std::slice::from_mut(pair)),
            Closure(closure) => {
                let closure = Arc::make_mut(closure);
                for (name, ty) in &mut closure.parameters {
                    self.names([name]);
                    self.types(ty);
                }
                self.block(&mut closure.body);
            }
            If(branches, otherwise) => {
                for (condition, body) in branches {
                    self.value(condition);
                    self.block(body);
                }
                otherwise.iter_mut().for_each(|body| self.block(body));
            }
            Match(subject, arms) => {
                self.value(subject);
                arms.iter_mut().for_each(|arm| self.arm(arm));
            }
            Type(ty) => self.ty(ty),
        }
    }

    fn arm(self, Arm { patterns, guard, body, span }: &mut Arm) {
        self.span(span);
        self.values(guard);
        self.block(body);
        for pattern in patterns {
            match pattern {
                Pattern::Value(value) => self.value(value),
                Pattern::Named { qualifier, name, bindings } => {
                    self.types(qualifier);
                    self.names(bindings.iter_mut().flatten().chain([name]));
                }
                Pattern::Wildcard | Pattern::Error => {}
            }
        }
    }
}
