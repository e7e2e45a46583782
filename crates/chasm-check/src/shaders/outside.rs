//! What a shader reads from outside itself, and the code that hands it over.

use std::rc::Rc;

use chasm_shader::{MAX_FLOATS, MAX_INTS, MAX_TEXTURES, Operation, Program, Register};
use chasm_syntax::Span;
use chasm_types::arithmetic::{Binary, Comparison};
use chasm_types::{BuiltinId, Routine, Slot, SlotKind, Type, TypeKind, Types};

use super::{Part, Translated, Translator, Value, refuse};
use crate::typed::{AttributeId, Expression, Kind, Local, LocalId, Loop, Method, Over, Provenance, Storage};

/// An expression that can be worked out when the shader is set.
#[derive(PartialEq)]
pub struct Outside {
    pub source: Source,
    pub ty: Type,
}

#[derive(PartialEq)]
pub enum Source {
    Scalar(Slot),
    Attribute(AttributeId),
    Local(LocalId),
    Field(Rc<Outside>, usize),
    Instance(Rc<Outside>),
    Length(Rc<Outside>),
    Builtin(BuiltinId, Vec<Rc<Outside>>),
    Routine(Routine, Type, Vec<Rc<Outside>>),
}

/// Each list is in the order that the values are handed over. Ints come first in a pair, and then floats.
#[derive(Default)]
pub struct Reads {
    singles: [Vec<(Rc<Outside>, Register)>; 2],
    /// An array, and the slot of its elements that is read.
    columns: [Vec<(Rc<Outside>, usize)>; 2],
    textures: Vec<Rc<Outside>>,
}

impl Translator<'_> {
    pub(super) fn outside(&self, source: Source, ty: Type) -> Value {
        let whole = Rc::new(Outside { source, ty });
        let part = |(offset, &leaf): (usize, &Type)| match self.innermost(ty, offset) {
            // In a variant that is not there, a reference leads nowhere.
            around if around != leaf && self.types.slot_kind(leaf) == SlotKind::Reference => Part::Unusable,
            around if self.types.as_function(around).is_some() => Part::Unusable,
            _ if leaf == ty => Part::Outside(whole.clone()),
            _ => Part::Outside(Rc::new(Outside { source: Source::Field(whole.clone(), offset), ty: leaf })),
        };
        self.types.slots(ty).iter().enumerate().map(part).collect()
    }

    /// The type that has a slot, and is not itself a struct.
    fn innermost(&self, ty: Type, offset: usize) -> Type {
        let fields = self.types.as_struct(ty).map_or(&[][..], |definition| &definition.fields);
        let field =
            fields.iter().find(|field| (field.offset..field.offset + self.types.size(field.ty)).contains(&offset));
        field.map_or(ty, |field| self.innermost(field.ty, offset - field.offset))
    }

    /// `None` if any of them differs from pixel to pixel.
    pub(super) fn all_outside(&self, parts: &[Part]) -> Option<Vec<Rc<Outside>>> {
        let outside = |part: &Part| match *part {
            Part::Outside(ref outside) => Some(outside.clone()),
            Part::Register(register) => {
                let ty = if self.builder.kind(register) == SlotKind::Float { Type::FLOAT } else { Type::INT };
                Some(Rc::new(Outside { source: Source::Scalar(self.builder.value(register)?), ty }))
            }
            _ => None,
        };
        parts.iter().map(outside).collect()
    }

    pub(super) fn is_number(&self, part: &Part) -> bool {
        match part {
            Part::Outside(outside) => self.types.slot_kind(outside.ty) != SlotKind::Reference,
            _ => matches!(part, Part::Register(_)),
        }
    }

    pub(super) fn register(&mut self, part: &Part, span: Span) -> Translated<Register> {
        match part {
            &Part::Register(register) => Ok(register),
            Part::Outside(outside) if self.is_number(part) => {
                let kind = self.types.slot_kind(outside.ty);
                let known = &mut self.reads.singles[usize::from(kind == SlotKind::Float)];
                let position =
                    position_in(known, |one| one.0 == *outside, |at| (outside.clone(), self.builder.uniform(kind, at)));
                Ok(known[position].1)
            }
            _ => Err(unusable(span)),
        }
    }

    pub(super) fn registers(&mut self, parts: &[Part], span: Span) -> Translated<Vec<Register>> {
        parts.iter().map(|part| self.register(part, span)).collect()
    }

    /// Its number for `Statement::Sample`.
    pub(super) fn texture(&mut self, handle: &Part, span: Span) -> Translated<usize> {
        let help = "a texture has to be an attribute, a captured variable or a field of one";
        let handle =
            self.all_outside(std::slice::from_ref(handle)).ok_or_else(|| refuse("choose a texture", span, help))?;
        Ok(1 + position_in(&mut self.reads.textures, |known| *known == handle[0], |_| handle[0].clone()))
    }

    pub(super) fn length(&mut self, array: &Part, span: Span) -> Translated<Register> {
        match array {
            Part::List(elements) => Ok(self.builder.int(elements.len() as i64)),
            Part::Outside(array) if matches!(self.types.kind(array.ty), TypeKind::Array(_)) => {
                let length = self.outside(Source::Length(array.clone()), Type::INT);
                self.register(&length[0], span)
            }
            _ => Err(unusable(span)),
        }
    }

    /// A shader cannot fault, so an index that is out of range gives the nearest element.
    pub(super) fn element(&mut self, array: &Part, index: Register, ty: Type, span: Span) -> Translated {
        let (length, zero, one) = (self.length(array, span)?, self.builder.int(0), self.builder.int(1));
        let last = self.builder.binary(Binary::Subtract, length, one);
        let index = self.builder.binary(Binary::Minimum, index, last);
        let index = self.builder.binary(Binary::Maximum, index, zero);
        let slots = self.types.slot_kinds(ty).enumerate();
        slots.map(|(slot, kind)| self.slot_of_element(array, index, (slot, kind), span)).collect()
    }

    fn slot_of_element(
        &mut self,
        array: &Part,
        index: Register,
        (slot, kind): (usize, SlotKind),
        span: Span,
    ) -> Translated<Part> {
        Ok(Part::Register(match array {
            Part::List(elements)
                if let Some(known) = self.builder.value(index).and_then(|at| elements.get(at as usize)) =>
            {
                return Ok(known[slot].clone());
            }
            _ if kind == SlotKind::Reference => return Ok(Part::Unusable),
            Part::List(elements) => {
                (0..).zip(elements.iter()).try_fold(self.builder.constant(kind, 0), |other, (at, element)| {
                    let (at, element) = (self.builder.int(at), self.register(&element[slot], span)?);
                    let is_it = self.builder.compare(Comparison::Equal, index, at);
                    Ok(self.builder.operate(Operation::Select, &[is_it, element, other]))
                })?
            }
            Part::Outside(array) => {
                let (column, columns) =
                    ((array.clone(), slot), &mut self.reads.columns[usize::from(kind == SlotKind::Float)]);
                let position = position_in(columns, |known| *known == column, |_| column.clone());
                let earlier = Vec::from_iter(columns[..position].iter().map(|column| Part::Outside(column.0.clone())));
                let at = earlier.iter().try_fold(index, |at, array| {
                    self.length(array, span).map(|length| self.builder.binary(Binary::Add, at, length))
                })?;
                self.builder.operate(
                    if kind == SlotKind::Float { Operation::FloatElement } else { Operation::IntElement },
                    &[at],
                )
            }
            _ => return Err(unusable(span)),
        }))
    }
}

pub(super) fn unusable(span: Span) -> super::Exit {
    let help = "it can use numbers, bools, atoms, enums and structs, and read arrays of those and instances' fields";
    refuse("use this value", span, help)
}

/// Adds it if it is not there.
fn position_in<Item>(list: &mut Vec<Item>, is_it: impl Fn(&Item) -> bool, make: impl FnOnce(usize) -> Item) -> usize {
    list.iter().position(is_it).unwrap_or_else(|| {
        list.push(make(list.len()));
        list.len() - 1
    })
}

impl Reads {
    pub fn counts(&self) -> Program {
        let ([ints, floats], has_arrays) =
            (self.singles.each_ref().map(Vec::len), self.columns.iter().any(|one| !one.is_empty()));
        Program { floats, ints, has_arrays, textures: self.textures.len(), ..Program::default() }
    }

    /// The limit that they are past, if any.
    pub fn excess(&self) -> Option<String> {
        let Program { floats, ints, textures, .. } = self.counts();
        (floats > MAX_FLOATS || ints > MAX_INTS || textures > MAX_TEXTURES)
            .then(|| format!("it may read {MAX_FLOATS} floats, {MAX_INTS} ints and {MAX_TEXTURES} other textures"))
    }

    /// The statements that hand over a program and its values.
    pub fn answer(
        &self,
        code: Vec<u8>,
        locals: &mut Vec<Local>,
        types: &Types,
        builtin: &dyn Fn(&str) -> BuiltinId,
    ) -> Vec<Expression> {
        let span = Span::default();
        let give = |name, value| Expression::new(Kind::Builtin(builtin(name), vec![value]), Type::VOID, span);
        let mut statements = vec![give("_shader_program", Expression::new(Kind::String(code), Type::STRING, span))];
        statements.extend(self.textures.iter().map(|texture| give("_shader_texture", texture.expression())));
        for (kind, name) in ["_shader_int", "_shader_float"].into_iter().enumerate() {
            statements.extend(self.singles[kind].iter().map(|single| give(name, single.0.expression())));
            for (array, slot) in &self.columns[kind] {
                let (id, ty) = (LocalId::new(locals.len()), types.key_and_value(array.ty).1);
                let (storage, provenance) = (Storage::Value, Provenance::Element);
                locals.push(Local {
                    name: "".into(),
                    span,
                    ty,
                    storage,
                    provenance,
                    is_assigned: false,
                    is_captured: false,
                });
                let number = Expression::new(Kind::Local(id), ty, span)
                    .wrap(|whole| Kind::Field(whole, *slot), types.slots(ty)[*slot]);
                let container = array.expression();
                let over = Over::Container {
                    key: None,
                    value: Some(id),
                    container,
                    writes_through: false,
                    is_followed: false,
                };
                let each = Loop { over, body: give(name, number), assigned: Vec::new(), first_local: id };
                statements.push(Expression::new(Kind::Loop(each.into()), Type::VOID, span));
            }
        }
        statements
    }
}

impl Outside {
    fn expression(&self) -> Expression {
        let all = |parts: &[Rc<Outside>]| parts.iter().map(|part| part.expression()).collect();
        let kind = match &self.source {
            &Source::Scalar(bits) => Kind::Scalar(bits),
            &Source::Attribute(id) => Kind::Attribute(id),
            &Source::Local(id) => Kind::Local(id),
            Source::Field(whole, offset) => Kind::Field(whole.expression().into(), *offset),
            Source::Instance(instance) => Kind::Instance(instance.expression().into()),
            Source::Length(array) => Kind::Method(Method::Length, vec![array.expression()]),
            Source::Builtin(id, arguments) => Kind::Builtin(*id, all(arguments)),
            Source::Routine(routine, ty, arguments) => Kind::Routine(*routine, *ty, all(arguments)),
        };
        Expression::new(kind, self.ty, Span::default())
    }
}
