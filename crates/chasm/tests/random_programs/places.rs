//! Paths to existing values, such as `@foes[i].name`, with indices that are nearly always in range.

use crate::generator::{Generator, Variable};
use crate::types::Type;

/// What can be assigned, or passed as a ref.
pub struct Place {
    pub text: String,
    /// A line to follow a write, since one to a field of a copy that nothing reads afterwards is an error.
    pub later_read: String,
}

impl Place {
    pub fn is_attribute(&self) -> bool {
        self.text.starts_with('@') && !self.text.contains(['.', '['])
    }
}

/// The contents of a constant container can still change.
fn has_place(Variable { ty, is_assignable, .. }: &Variable, wanted: &Type) -> bool {
    ty.leads_to(wanted) && (*is_assignable || (ty.is_container() || ty.is_class()) && ty != wanted)
}

impl Generator {
    pub fn readable(&mut self, wanted: &Type, depth: usize) -> Option<String> {
        let root = self.root(|variable| variable.ty.leads_to(wanted) && !variable.is_only_called)?;
        Some(self.descend(root.text, &root.ty, wanted, depth))
    }

    pub fn has_assignable(&self, wanted: &Type) -> bool {
        self.variables.iter().any(|variable| has_place(variable, wanted))
    }

    pub fn assignable(&mut self, wanted: &Type, depth: usize) -> Option<Place> {
        let root = self.root(|variable| has_place(variable, wanted))?;
        let is_copy = root.is_boxed() && matches!(root.ty, Type::Struct(_)) && root.ty != *wanted;
        let later_read = if is_copy { format!("\n_ = {}", root.text) } else { String::new() };
        Some(Place { text: self.descend(root.text, &root.ty, wanted, depth), later_read })
    }

    /// Writes to a ref or a loop's element, in a field if it has any.
    pub fn write_through(&mut self, name: &str, ty: &Type) -> String {
        let (place, ty) = match ty {
            Type::Struct(record) => {
                let field = self.below(record.fields.len());
                (format!("{name}.field{field}"), &record.fields[field])
            }
            _ => (name.to_string(), ty),
        };
        let value = self.expression(ty, 1);
        if *ty == Type::Int { self.update(&place, "+", &value) } else { format!("{place} = {value}") }
    }

    /// Prefers recent variables, so that one value is read and written several times in a row.
    fn root(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<_> = self.variables.iter().filter(|variable| test(variable)).cloned().collect();
        let skipped = if self.chance(40) { fitting.len().saturating_sub(2) } else { 0 };
        self.pick_if_any(&fitting[skipped..])
    }

    fn descend(&mut self, path: String, ty: &Type, wanted: &Type, depth: usize) -> String {
        if ty == wanted {
            return path;
        }
        let parts = ty.parts();
        let ways: Vec<_> = (0..parts.len()).filter(|&part| parts[part].leads_to(wanted)).collect();
        let part = self.pick(&ways);
        let step = match ty {
            Type::Struct(_) => format!(".field{part}"),
            Type::Map(key, _) => format!("[{}]", self.key(key, depth)),
            _ => format!("[{}]", self.index(ty, depth)),
        };
        self.descend(path + &step, &parts[part], wanted, depth)
    }

    pub fn index(&mut self, array: &Type, depth: usize) -> String {
        let (_, length) = array.as_array().expect("only arrays have indices");
        // A near miss shows whether a bounds check was removed wrongly.
        let is_risky = self.takes_risk();
        let length = length + usize::from(is_risky);
        if depth == 0 || self.chance(40) {
            return self.below(length).to_string();
        }
        let value = self.int(depth - 1);
        match self.below(4) {
            0 if is_risky => format!("{value} % {}", length - 1),
            0 | 1 => format!("bit_and({value}, {})", length - 1),
            2 => format!("floor_mod({value}, {length})"),
            _ => format!("clamp({value}, 0, {})", length - 1),
        }
    }

    /// One of only a few keys, so that lookups hit and maps stay small.
    pub fn key(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            Type::Struct(record) if record.is_class => format!("@keys_{}[{}]", record.name, self.below(3)),
            Type::Struct(record) => {
                let (number, text) = (self.key(&Type::Int, depth), self.key(&Type::String, 0));
                format!("{}{{ field0: {number}, field1: {text} }}", record.name)
            }
            Type::Int if depth == 0 => self.below(3).to_string(),
            Type::Int => format!("{} % 3", self.int(depth - 1)),
            Type::String if depth == 0 => self.pick(&["\"a\"", "\"1\""]).into(),
            Type::String if self.chance(50) => format!("int_to_str({})", self.key(&Type::Int, depth)),
            Type::String => format!("{}.slice(0, 1)", self.expression(ty, depth - 1)),
            _ if depth == 0 => self.construct(ty, 0),
            _ => self.expression(ty, depth - 1),
        }
    }
}
