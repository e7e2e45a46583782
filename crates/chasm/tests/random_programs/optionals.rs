//! Ways to get at what an optional holds, and the links between instances. The plain twin only uses `if x = e`.

use crate::generator::{Generator, Variable};
use crate::twins::either;
use crate::types::Type;

impl Generator {
    /// `a ?? b ?? c`
    pub fn with_fallback(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let optional = self.type_where(|optional| *optional == ty.clone().optional())?;
        let (mut before, mut after) = (String::new(), String::new());
        for _ in 0..self.between(1, 2) {
            let (name, value) = (self.name("present"), self.expression(&optional, depth));
            before +=
                &[either("", format!("if {name} = ")), value, either(" ?? ", format!(" do\n{name}\nelse\n"))].concat();
            after += &either("", "\nend");
        }
        Some(format!("({before}{}{after})", self.expression(ty, depth)))
    }

    pub fn narrowing(&mut self) -> Option<String> {
        let optional = self.type_where(|ty| matches!(ty, Type::Optional(_)))?;
        let Type::Optional(ty) = &optional else { return None };
        let (value, name, otherwise) = (self.expression(&optional, 2), self.name("maybe"), self.block());
        let (test, block) = self.scoped(|this| {
            this.variables.push(Variable::constant(&name, ty));
            (this.bool(1), format!("print({name})\n{}", this.block()))
        });
        let nested =
            format!("if {name} = {value} do\nif {test} do\n{block}\nelse\n{otherwise}\nend\nelse\n{otherwise}\nend");
        let narrowed = match self.below(3) {
            0 => format!("if {name} != nil and {test} do\n{block}\nelse\n{otherwise}\nend"),
            1 => format!("if {name} == nil or not {test} do\n{otherwise}\nelse\n{block}\nend"),
            _ => format!("if nil == {name} do\n{otherwise}\nelsif {test} do\n{block}\nelse\n{otherwise}\nend"),
        };
        Some(either(format!("{name} = {value}\n{narrowed}"), nested))
    }

    /// A value or `nil` that converts by itself.
    pub fn optional_assignment(&mut self) -> Option<String> {
        let optional = self.type_where(|ty| matches!(ty, Type::Optional(_)))?;
        let (Type::Optional(ty), place) = (&optional, self.assignable(&optional, 1)?) else { return None };
        let value = if self.chance(30) { "nil".into() } else { self.expression(ty, 2) };
        Some(self.assign(&place, &value, &optional))
    }

    /// Sets or follows the `next` of a class that has one.
    pub fn link(&mut self) -> Option<String> {
        let ty = self.type_where(Type::is_linked)?;
        let (first, second) = (self.expression(&ty, 1), self.expression(&ty, 1));
        let (name, node, count) = (self.name("link"), self.name("node"), self.name("count"));
        Some(match self.below(5) {
            0 => format!("{name} = {first}\n{name}.next = nil"),
            1 | 2 => format!("{name} = {first}\n{name}.next = {second}"),
            3 => format!("{name} = {first}\n{node} = {second}\n{name}.next = {node}\n{node}.next = {name}"),
            _ => format!(
                "{name} :: ?{ty} = {first}\n{count} = 0\nwhile {node} = {name} do\n{count} += 1\n\
                 if {count} > 3 do break end\nprint({node}.field0)\n{name} = {node}.next\nend"
            ),
        })
    }
}
