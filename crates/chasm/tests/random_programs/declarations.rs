//! A whole program: its types, attributes, functions, hooks and top level.

use std::rc::Rc;

use crate::expressions::DEEPEST_RECURSION;
use crate::generator::{Body, Function, Generator, Variable};
use crate::types::{Enum, Record, Type};

/// Only types up to this size become parts of others, which keeps values quick to build and print.
const LARGEST_PART: usize = 9;

pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let mut parts = generator.repeat(2, 7, Generator::new_type);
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
    parts.push(if generator.chance(50) { generator.hook("main") } else { generator.entry_point() });
    parts.retain(|part| !part.is_empty());
    indent(&parts.join("\n"))
}

impl Generator {
    /// Adds a type, and gives the declarations that it needs.
    fn new_type(&mut self) -> String {
        let (ty, declaration) = match self.below(10) {
            0..3 => (Type::List(self.part_type().into()), String::new()),
            3..5 => (Type::Fixed(self.part_type().into(), self.pick(&[1, 3, 4, 8])), String::new()),
            5..7 => {
                let fields = self.repeat(1, 4, Self::part_type);
                self.new_struct(fields)
            }
            7 => self.new_enum(),
            _ => {
                let (key, declaration) = match self.below(3) {
                    0 => self.new_struct(vec![Type::Int, Type::String]),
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

    fn new_struct(&mut self, fields: Vec<Type>) -> (Type, String) {
        let name = self.name("Thing");
        let mut text = format!("defstruct {name} do\n");
        for (index, ty) in fields.iter().enumerate() {
            // Without a default an array would be empty.
            let has_default = ty.as_array().is_some() || self.chance(50);
            let default = if has_default { format!(" = {}", self.construct(ty, 0)) } else { String::new() };
            text += &format!("field{index} :: {ty}{default}\n");
        }
        (Type::Struct(Rc::new(Record { name, fields })), text + "end")
    }

    fn new_enum(&mut self) -> (Type, String) {
        // The first variant is the zero value, so it must hold no array.
        let mut variants = vec![Record { name: self.name("Plain"), fields: Vec::new() }];
        let variant =
            |this: &mut Self| Record { name: this.name("Variant"), fields: this.repeat(0, 2, Self::part_type) };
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
            "{keep}\ndefp {}(first :: {key}, second :: {key}, value :: {value}) :: {ty} do\n\
             made :: {ty} = map_new()\nmade[first] = value\nmade.set(second, value)\nmade\nend",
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
        let lifetime = self.pick(&["", "script ", "persistent ", "frame "]);
        let name = if self.chance(30) { self.declare_constant("@constant", &ty) } else { self.declare("@state", &ty) };
        format!("{name} :: {lifetime}{ty} = {value}")
    }

    fn function(&mut self) -> String {
        let result_count = self.pick(&[0, 0, 1, 1, 1, 1, 2, 3]);
        let mut function = Function {
            name: self.name("function"),
            is_recursive: self.chance(20),
            parameters: self.repeat(0, 3, Self::any_type),
            results: self.repeat(result_count, result_count, Self::any_type),
            steps: 0,
        };
        self.body = Body { function: Some(function.clone()), ..Body::default() };
        let text = self.scoped(|this| this.function_text(&function));
        let calls = if function.is_recursive { 2 << DEEPEST_RECURSION } else { 1 };
        function.steps = self.body.steps * calls;
        self.functions.push(function);
        text
    }

    fn function_text(&mut self, function: &Function) -> String {
        let mut parameters: Vec<_> =
            function.parameters.iter().map(|ty| format!("{} :: {ty}", self.declare("given", ty))).collect();
        let mut lines = Vec::new();
        if function.is_recursive {
            parameters.insert(0, "depth :: int".into());
            self.variables.push(Variable { text: "depth".into(), ty: Type::Int, is_assignable: false });
            lines.push(format!("if depth <= 0 do\nreturn {}\nend", self.arguments(&function.results, 1).join(", ")));
            self.body.recursive_calls_left = 2;
        }
        self.body.statements_left = self.pick(&[0, 1, 2, 3, 5, 8]);
        lines.extend(self.remaining_statements());
        let keyword = if function.results.len() == 1 && self.chance(50) { "" } else { "return " };
        lines.push(format!("{keyword}{}", self.arguments(&function.results, 2).join(", ")));
        let results = match &function.results[..] {
            [] => String::new(),
            [ty] => format!(" :: {ty}"),
            several => format!(" :: ({})", type_names(several).join(", ")),
        };
        format!("def {}({}){results} do\n{}\nend", function.name, parameters.join(", "), lines.join("\n"))
    }

    fn hook(&mut self, name: &str) -> String {
        self.scoped(|this| {
            let takes_time = name == "on_tick";
            let parameter = takes_time.then(|| format!("{} :: float", this.declare("dt", &Type::Float)));
            format!("def {name}({}) do\n{}\nend", parameter.unwrap_or_default(), this.entry_point())
        })
    }

    fn entry_point(&mut self) -> String {
        self.body = Body::default();
        let first_local = self.variables.len();
        let mut lines = self.repeat(1, 4, Self::local);
        self.body.statements_left = self.between(6, 24);
        lines.extend(self.remaining_statements());
        lines.extend(self.repeat(1, 3, Self::call_statement).into_iter().flatten());
        lines.extend(self.variables[first_local..].iter().map(|local| format!("print({})", local.text)));
        lines.push("show()".into());
        lines.join("\n")
    }
}

fn type_names(types: &[Type]) -> Vec<String> {
    types.iter().map(Type::to_string).collect()
}

/// Only for the person who has to read a failing program.
fn indent(text: &str) -> String {
    let mut level = 0_usize;
    let mut indented = String::new();
    for line in text.lines() {
        level = level.saturating_sub(usize::from(line.starts_with("end") || line.starts_with("els")));
        indented += &format!("{}{line}\n", "  ".repeat(level));
        level += usize::from(line.ends_with(" do") || line == "else");
    }
    indented
}
