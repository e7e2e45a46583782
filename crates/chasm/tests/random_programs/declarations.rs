//! A whole program: its types, attributes, functions, hooks and top level.

use std::rc::Rc;

use crate::generator::{Body, Capture, Generator, Variable};
use crate::twins::either;
use crate::types::{Callable, Enum, Record, Type, type_names};

/// Only types up to this size become parts of others, which keeps values quick to build and print.
const LARGEST_PART: usize = 9;

const GENERICS: &str = "defstruct Pair[A, B] do\nfield0 :: A\nfield1 :: B\nend
defclass Couple[A, B] do\nfield0 :: A\nfield1 :: B\nend
defp same[T](value :: T) :: T do value end
defp exchange[T](first :: ref T, second :: ref T) do\nfirst, second = second, first\nend";

const TASK: &str = "defp pause() do wait(0.125) end
def main() do\ntask = task_new(scene)\nwhile not task.done do task.update(0.125) end\nend\n";

/// The text of both twins.
pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let mut parts = generator.repeat(3, 9, Generator::new_type);
    parts.push(GENERICS.into());
    parts.extend(generator.types.iter().map(|ty| generator.helpers(ty)));
    parts.push("defp short(text :: string) :: string do\nif text.len < 12 do text else \"~\" end\nend".into());
    // In two rounds, so that later initialisers have functions to call.
    for most_functions in [2, 7] {
        parts.extend(generator.repeat(1, 5, Generator::attribute));
        parts.extend(generator.repeat(most_functions / 2, most_functions, Generator::function));
    }
    let prints: Vec<_> = generator.variables.iter().map(|attribute| format!("print({})", attribute.text)).collect();
    parts.push(format!("defp show() do\n{}\nend", prints.join("\n")));
    for (hook, percent) in [("on_init", 20), ("on_tick", 75), ("on_draw", 35)] {
        if generator.chance(percent) {
            parts.push(generator.hook(hook));
        }
    }
    parts.push(match generator.below(5) {
        _ if generator.has_task => {
            format!("{}def {}() do\n{}\nend", either(TASK, ""), either("scene", "main"), generator.entry_point(true))
        }
        0 => generator.hook("main"),
        _ => generator.entry_point(false),
    });
    for ty in &generator.types {
        if let Type::Function(callable) = ty {
            parts.push(generator.dispatcher(callable));
        }
    }
    let rows = vec![either("", generator.rows.join("\n"))];
    [rows, generator.attributes_first, parts, generator.hoisted].concat().join("\n")
}

impl Generator {
    /// Adds a type, and gives the declarations that it needs.
    fn new_type(&mut self) -> String {
        let (ty, declaration) = match self.below(16) {
            0..3 => (Type::List(self.part_type().into()), String::new()),
            3..5 => (Type::Fixed(self.part_type().into(), self.pick(&[1, 3, 4, 8])), String::new()),
            5..7 => {
                let fields = self.repeat(1, 4, Self::part_type);
                self.new_struct(fields, false)
            }
            7 => self.new_enum(),
            8 => {
                let fields = self.repeat(1, 3, Self::part_type);
                self.new_struct(fields, true)
            }
            9 => (self.part_type().optional(), String::new()),
            10 => {
                let (fields, is_class) = (self.repeat(2, 2, Self::type_with_zero), self.chance(40));
                let name = format!("{}[{}]", if is_class { "Couple" } else { "Pair" }, type_names(&fields).join(", "));
                (Type::Struct(Rc::new(Record { name, fields, is_class, is_linked: false })), String::new())
            }
            11..14 => {
                let rank = 1 + self.types.iter().map(Type::highest_rank).max().unwrap_or(0);
                let (parameters, results) =
                    (self.repeat(0, 2, Self::part_type), self.repeat(0, 1, Self::type_with_zero));
                (Type::Function(Rc::new(Callable { rank, parameters, results })), String::new())
            }
            _ => {
                let (key, declaration) = match self.below(5) {
                    0 => self.new_struct(vec![Type::Int, Type::String], false),
                    1 => {
                        let (class, declaration) = self.new_struct(vec![Type::Int], true);
                        self.attributes_first.push(format!("@keys_{class} = [{class}{{}}, {class}{{}}, {class}{{}}]"));
                        (class, declaration)
                    }
                    _ => (self.pick(&[Type::Int, Type::Int, Type::String, Type::String, Type::Atom]), String::new()),
                };
                self.add_type(key.clone());
                (Type::Map(key.into(), self.part_type().into()), declaration)
            }
        };
        self.add_type(ty);
        declaration
    }

    fn add_type(&mut self, ty: Type) {
        if !self.types.contains(&ty) {
            self.types.push(ty);
        }
    }

    fn part_type(&mut self) -> Type {
        let ty = if self.chance(30) { self.types[self.types.len() - 1].clone() } else { self.any_type() };
        if ty.size() <= LARGEST_PART { ty } else { Type::String }
    }

    /// An array's zero is empty, which the indices here are not made for.
    fn type_with_zero(&mut self) -> Type {
        Some(self.part_type()).filter(|ty| ty.as_array().is_none()).unwrap_or(Type::Int)
    }

    fn new_struct(&mut self, fields: Vec<Type>, is_class: bool) -> (Type, String) {
        let (name, is_linked) = (self.name("Thing"), is_class && self.has_cycles);
        let mut text = format!("{} {name} do\n", if is_class { "defclass" } else { "defstruct" });
        if is_linked {
            text += &format!("next :: ?{name}\n");
        }
        for (index, ty) in fields.iter().enumerate() {
            // Without a default an array would be empty.
            let has_default = ty.as_array().is_some() || self.chance(50);
            let default = if has_default { format!(" = {}", self.construct(ty, 0)) } else { String::new() };
            text += &format!("field{index} :: {ty}{default}\n");
        }
        (Type::Struct(Rc::new(Record { name, fields, is_class, is_linked })), text + "end")
    }

    fn new_enum(&mut self) -> (Type, String) {
        // The first variant is the zero value, so it must hold no array.
        let mut variants = vec![Record { name: self.name("Plain"), ..Record::default() }];
        let most_fields = self.pick(&[0, 2, 2]);
        let variant = |this: &mut Self| Record {
            name: this.name("Variant"),
            fields: this.repeat(0, most_fields, Self::part_type),
            ..Record::default()
        };
        variants.extend(self.repeat(1, 4, variant));
        let name = self.name("Choice");
        let listed: Vec<_> = variants.iter().map(|variant| variant.applied_to(&type_names(&variant.fields))).collect();
        let text = format!("enum {name} {{ {} }}", listed.join(", "));
        (Type::Enum(Rc::new(Enum { name, variants })), text)
    }

    fn helpers(&self, ty: &Type) -> String {
        let keep = format!("defp {}(value :: {ty}, unused :: int) :: {ty} do value end", self.helper("keep", ty));
        let Type::Map(key, value) = ty else { return keep };
        format!(
            "{keep}\ndefp {}(first :: {key}, value :: {value}, second :: {key}, other :: {value}) :: {ty} do\n\
             made :: {ty} = map_new()\nmade[first] = value\nmade.set(second, other)\nmade\nend",
            self.helper("make", ty)
        )
    }

    fn attribute(&mut self) -> String {
        self.body = Body::default();
        let ty = self.any_type();
        let value = if self.chance(70) {
            // Nothing is visible, so that the optimiser can work the value out.
            let attributes = std::mem::take(&mut self.variables);
            let value = self.construct(&ty, 0);
            self.variables = attributes;
            value
        } else {
            let value = self.expression(&ty, 2);
            self.keep(&value, &ty)
        };
        // A persistent function value could be any closure, so later initialisers could not call one of its type (E011).
        let may_persist = !ty.holds(&|part| matches!(part, Type::Function(_)));
        let lifetime = self.pick(&["", "script ", "frame ", if may_persist { "persistent " } else { "" }]);
        let is_assignable = self.chance(70);
        let attribute =
            |name: &str, ty: &Type| Variable { is_assignable, capture: Capture::Global, ..Variable::place(name, ty) };
        let name = self.declare_as(if is_assignable { "@state" } else { "@constant" }, &ty, attribute);
        format!("{name} :: {lifetime}{ty} = {value}")
    }

    fn hook(&mut self, name: &str) -> String {
        self.scoped(|this| {
            let takes_time = name == "on_tick";
            let parameter = takes_time.then(|| format!("{} :: float", this.declare_constant("dt", &Type::Float)));
            format!("def {name}({}) do\n{}\nend", parameter.unwrap_or_default(), this.entry_point(false))
        })
    }

    fn entry_point(&mut self, may_wait: bool) -> String {
        self.body = Body { ranks_allowed: usize::MAX, may_wait, ..Body::default() };
        let first_local = self.variables.len();
        let mut lines = self.repeat(1, 4, Self::local);
        self.body.statements_left = self.between(6, 24);
        lines.extend(self.remaining_statements());
        lines.extend(self.repeat(1, 3, Self::call_statement).into_iter().flatten());
        lines.extend(
            self.variables[first_local..]
                .iter()
                .filter(|local| !local.is_only_called)
                .map(|local| format!("print({})", local.text)),
        );
        if self.chance(40) {
            lines.insert(0, self.moving_elements());
        }
        lines.push("show()".into());
        lines.join("\n")
    }
}
