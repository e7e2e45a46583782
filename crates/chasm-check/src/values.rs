//! Making arrays, maps, structs, instances and variants, and each type's zero.

use chasm_syntax::tree::{self, ExpressionKind, Item, Name, TypeName};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::arguments::{Argument, Site};
use crate::conversions::Expected;
use crate::declarations::Key;
use crate::index::Meaning;
use crate::notes::symbol;
use crate::statements::Want;
use crate::typed::{Expression, Kind};

type Fields = [(Name, tree::Expression)];

impl<'a> Checker<'a> {
    /// The element type that the context asks for.
    pub(crate) fn wanted_element(&mut self, want: Want) -> Option<Expected> {
        let wanted = self.wanted(want)?;
        let TypeKind::Array(ty) = *self.types.kind(wanted.ty) else { return None };
        (!self.is_vague(ty)).then_some(Expected { ty, ..wanted })
    }

    pub(crate) fn array(&mut self, elements: &'a [tree::Expression], want: Want, span: Span) -> Expression {
        let wanted = self.wanted_element(want);
        let values = elements.iter().map(|element| self.part(element, wanted)).collect();
        let (element, elements) = self.alike(values, wanted, span, 0);
        Expression::new(Kind::Array(elements), self.array_of(element), span)
    }

    fn part(&mut self, written: &'a tree::Expression, wanted: Option<Expected>) -> Expression {
        match wanted {
            Some(expected) => self.check(written, expected),
            None => self.infer(written),
        }
    }

    /// The one type of a literal's elements, keys or values, and each fitted to it.
    fn alike(
        &mut self,
        values: Vec<Expression>,
        wanted: Option<Expected>,
        span: Span,
        which: usize,
    ) -> (Type, Vec<Expression>) {
        match wanted {
            Some(expected) => (expected.ty, values),
            None if values.is_empty() => (self.variable(span, which), values),
            None => self.join(values, Want::Any),
        }
    }

    pub(crate) fn map(&mut self, entries: &'a [[tree::Expression; 2]], want: Want, span: Span) -> Expression {
        let wanted = self.wanted(want).filter(|wanted| self.types.is_map(wanted.ty));
        let [key, value] = [0, 1].map(|part| {
            wanted
                .map(|wanted| Expected {
                    ty: self.type_parts(wanted.ty)[part],
                    atoms: self.atoms_of_part(wanted.atoms, part),
                    ..wanted
                })
                .filter(|part| !self.is_vague(part.ty))
        });
        let (keys, values) =
            entries.iter().map(|entry| (self.part(&entry[0], key), self.part(&entry[1], value))).unzip();
        let ((key, keys), (value, values)) = (self.alike(keys, key, span, 0), self.alike(values, value, span, 1));
        self.check_key(key, keys.first().map_or(span, |first| first.span));
        let (ty, mut statements) = (self.types.intern(TypeKind::Map(key, value)), Vec::new());
        let empty = Expression::new(
            Kind::Routine(Routine::MapNew, ty, vec![Expression::int(keys.len() as i64, span)]),
            ty,
            span,
        );
        if keys.is_empty() {
            return empty;
        }
        let map = self.hold(empty, &mut statements);
        for (key, given) in keys.into_iter().zip(values) {
            // A whole value is stored, so the zero is never needed.
            let (span, zero) = (key.span, Expression::new(Kind::Error, value, Span::default()));
            statements.push(Expression::assign(
                Expression::new(Kind::Entry(Box::new([map.read(), key, zero])), value, span),
                given,
            ));
        }
        map.read().after(statements)
    }

    pub(crate) fn tuple(&mut self, parts: Vec<Expression>, span: Span) -> Expression {
        let types: Vec<Type> = parts.iter().map(|part| part.ty).collect();
        let parts = self.types.first_slots(types.iter().copied()).into_iter().zip(parts).collect();
        Expression::new(Kind::Record(None, parts), self.types.intern(TypeKind::Tuple(types)), span)
    }

    pub(crate) fn struct_literal(
        &mut self,
        written: &TypeName,
        fields: &'a Fields,
        want: Want,
        span: Span,
    ) -> Expression {
        let mut values: Vec<Argument> = fields.iter().map(|field| (&field.1).into()).collect();
        let ty = match self.bare_generic(written) {
            Some(item) if let Item::Struct(definition) = self.names.item(item) => {
                let declared = |name: &Name| definition.fields.iter().find(|field| field.name.text == name.text);
                let given = values
                    .iter_mut()
                    .zip(fields)
                    .filter_map(|(value, field)| Some((value, &declared(&field.0)?.ty, true)));
                self.infer_type(item, given.collect(), want, span)
            }
            _ => self.value_type(written),
        };
        self.argument_atoms.extend(self.atoms_in(written).map(|atoms| (span, atoms)));
        if fields.is_empty() && self.scope.type_arguments.iter().any(|argument| Some(argument.0) == written.as_word()) {
            return self.zero(ty, span);
        }
        self.record(None, ty, written.span, fields, values, span)
    }

    pub(crate) fn with(&mut self, base: &'a tree::Expression, fields: &'a Fields, span: Span) -> Expression {
        let (base, values) = (self.infer(base), fields.iter().map(|field| (&field.1).into()).collect());
        let (ty, base_span) = (base.ty, base.span);
        self.record(Some(Box::new(self.fields_of(base))), ty, base_span, fields, values, span)
    }

    fn record(
        &mut self,
        base: Option<Box<Expression>>,
        ty: Type,
        type_span: Span,
        fields: &'a Fields,
        values: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let body = self.types.body(ty);
        let Some(count) = self.types.as_struct(body).map(|definition| definition.fields.len()) else {
            self.check_in_vain(values);
            if self.is_vague(ty) {
                return Expression::error(span);
            }
            let title = format!("`{}` is not a struct", self.types.name(ty));
            let error = Diagnostic::new(Code::TypeMismatch, title, type_span, "it has no fields to set");
            return self.fail(base.iter().fold(error, |error, base| self.explain_value(error, base)));
        };
        let (mut given, mut parts) = (vec![None; count], Vec::new());
        for ((name, _), value) in fields.iter().zip(values) {
            let Some((position, offset, _)) = self.find_field(ty, &name.text) else {
                self.fail_unknown(&name.text, self.unknown_member(ty, name));
                self.check_in_vain(vec![value]);
                // It comes last, since in `P{ x }` the cursor is the value too.
                if self.is_cursor(&name.text) {
                    self.at_field_cursor(ty, fields);
                }
                continue;
            };
            self.note(name.span, |this| this.member_symbol(ty, position));
            self.check_unique(name, *given[position].get_or_insert(name.span));
            let expected = self.expected_of_field(body, position).or_atoms(self.argument_atoms.get(&span).copied());
            parts.push((offset, self.fit(value, expected)));
        }
        if base.is_none() {
            let left_out = (0..count).filter(|&position| given[position].is_none());
            parts.extend(left_out.map(|position| self.field_default(body, position, span)));
        }
        let record = Expression::new(Kind::Record(base, parts), body, span);
        if body == ty { record } else { record.wrap(Kind::New, ty) }
    }

    pub(crate) fn expected_of_field(&self, owner: Type, position: usize) -> Expected {
        let of_record =
            || self.types.as_struct(owner).map_or(Type::UNKNOWN, |record| record.fields[position].ty).into();
        self.source_of(owner).map_or_else(of_record, |source| source.parts[position])
    }

    /// The offset and the value of a field that was left out.
    pub(crate) fn field_default(&mut self, owner: Type, position: usize, span: Span) -> (usize, Expression) {
        let offset = self.types.as_struct(owner).map_or(0, |definition| definition.fields[position].offset);
        let ty = self.expected_of_field(owner, position).ty;
        let value = match self.written_fields(owner).and_then(|fields| fields[position].default.as_ref()) {
            Some(literal)
                if matches!(
                    literal.kind,
                    ExpressionKind::Int(_) | ExpressionKind::Float(_) | ExpressionKind::Bool(_)
                ) =>
            {
                self.quietly(|this| this.check(literal, ty))
            }
            Some(_) => Expression::new(Kind::Call(self.use_unit(Key::Field(owner, position)), Vec::new()), ty, span),
            None => self.zero(ty, span),
        };
        if !self.type_parts(owner).is_empty() {
            // A generic's literal may suit only some arguments, and its unit is what says so.
            self.defaulted_fields(owner)
                .filter(|&one| one == position)
                .for_each(|one| _ = self.use_unit(Key::Field(owner, one)));
        }
        (offset, value)
    }

    pub(crate) fn zero(&mut self, ty: Type, span: Span) -> Expression {
        let kind = match self.types.kind(ty).clone() {
            TypeKind::Void => Kind::Block(Vec::new()),
            TypeKind::String => Kind::String(Vec::new()),
            TypeKind::Builder | TypeKind::Object(_) => Kind::Routine(Routine::New, ty, Vec::new()),
            TypeKind::Array(_) => Kind::Array(Vec::new()),
            TypeKind::Map(..) => Kind::Routine(Routine::MapNew, ty, vec![Expression::int(0, span)]),
            TypeKind::Optional(_) | TypeKind::Function(..) => Kind::Variant(0, Vec::new()),
            TypeKind::Instance(..) if self.is_complete(ty) => Kind::Call(self.use_unit(Key::Zero(ty)), Vec::new()),
            TypeKind::Struct(_) | TypeKind::Enum(_) if self.types.size(ty) == 0 => Kind::Record(None, Vec::new()),
            TypeKind::Struct(index) => {
                let count = self.types.structs[index].fields.len();
                Kind::Record(None, (0..count).map(|position| self.field_default(ty, position, span)).collect())
            }
            TypeKind::Enum(_) => {
                Kind::Variant(0, self.payload(ty, 0).into_iter().map(|part| self.zero(part.ty, span)).collect())
            }
            TypeKind::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.zero(part, span)).collect();
                return self.tuple(parts, span);
            }
            _ => Kind::Scalar(0),
        };
        Expression::new(kind, ty, span)
    }

    /// What each part of a variant's payload must be.
    pub(crate) fn payload(&self, ty: Type, position: usize) -> Vec<Expected> {
        let (Some(definition), Some(source)) = (self.types.as_enum(ty), self.source_of(ty)) else { return Vec::new() };
        let count = definition.variants[position].payload.len();
        let earlier =
            definition.variants[..if count == 0 { 0 } else { position }].iter().map(|one| one.payload.len()).sum();
        source.parts[earlier..][..count].to_vec()
    }

    pub(crate) fn variant(&mut self, written: &TypeName, name: &'a Name, mut site: Site<'a>) -> Expression {
        let (want, span) = (site.want, site.span);
        let ty = match self.bare_generic(written) {
            Some(item) if let Item::Enum(definition) = self.names.item(item) => {
                let payload = definition
                    .variants
                    .iter()
                    .find(|variant| variant.0.text == name.text)
                    .into_iter()
                    .flat_map(|one| &one.1);
                let given = site.arguments.iter_mut().zip(payload).map(|(argument, part)| (argument, part, true));
                self.infer_type(item, given.collect(), want, span)
            }
            _ => self.value_type(written),
        };
        let Some(position) = self.member(ty, &name.text) else {
            if name.text == "all" && site.arguments.is_empty() && self.types.is_plain_enum(ty) {
                self.note(name.span, |_| symbol("all", None, Meaning::AllVariants(ty)));
                return self.all_variants(ty, span);
            }
            self.check_in_vain(site.arguments);
            return if self.is_vague(ty) {
                Expression::error(span)
            } else {
                self.fail_unknown(&name.text, self.unknown_member(ty, name))
            };
        };
        self.note(name.span, |this| this.member_symbol(ty, position));
        let payload = self.positional(site, &self.payload(ty, position), self.member_symbol(ty, position).definition);
        Expression::new(payload.map_or(Kind::Error, |payload| Kind::Variant(position, payload)), ty, span)
    }

    fn all_variants(&mut self, ty: Type, span: Span) -> Expression {
        let count = self.types.as_enum(ty).map_or(0, |definition| definition.variants.len());
        let variants = (0..count).map(|position| Expression::new(Kind::Scalar(position as u64), ty, span));
        Expression::new(Kind::Array(variants.collect()), self.array_of(ty), span)
    }
}
