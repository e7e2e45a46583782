//! What the generator knows while it writes a program, and the small choices that all its parts make.
//!
//! Programs end because every loop is counted and a function calls only earlier ones, or itself with less depth.
//! They stay quick because each piece of code is charged for how often it may run, and they stay small because lists
//! and map keys are bounded and a string only ever gains short pieces.

use fastrand::Rng;

use crate::twins::either;
use crate::types::Type;

/// A function that has been charged this many steps gets no more loops or calls.
const MOST_STEPS: usize = 4000;

pub struct Generator {
    pub random: Rng,
    /// Only a few, so that values of one type meet and alias often.
    pub types: Vec<Type>,
    /// The attributes, then the locals in scope.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub body: Body,
    /// Whether a value may come to hold itself.
    pub has_cycles: bool,
    /// Whether the rich twin's entry point is a task.
    pub has_task: bool,
    /// Definitions that the code written so far needs.
    pub hoisted: Vec<String>,
    /// Attributes that any initialiser may use.
    pub attributes_first: Vec<String>,
    /// The plain twin's tables of captures.
    pub rows: Vec<String>,
    /// For each of the plain twin's function values: its rank, its function, and the arguments that are its captures.
    pub arms: Vec<(usize, String, Vec<String>)>,
    /// How often in a hundred a guard against a fault is left out.
    risk: u32,
    names: usize,
}

#[derive(Clone)]
pub struct Variable {
    /// A name, or an element such as `a[i]` whose index is known to be in range.
    pub text: String,
    pub ty: Type,
    pub is_assignable: bool,
    /// A function value that is not stored anywhere, so that the compiler need not keep it.
    pub is_only_called: bool,
    pub capture: Capture,
}

/// How a closure that may be kept gets at a variable.
#[derive(Clone, PartialEq)]
pub enum Capture {
    Global,
    Never,
    /// In the plain twin, as a copy of this variable of this type.
    As {
        name: String,
        ty: String,
    },
}

impl Variable {
    /// The plain twin keeps it in an array of one, which its refs and closures share.
    pub fn boxed(name: &str, ty: &Type) -> Variable {
        let capture = Capture::As { name: format!("{name}_box"), ty: format!("[]{ty}") };
        Variable { capture, ..Variable::place(&format!("{name}{}", either("", "_box[0]")), ty) }
    }

    pub fn constant(name: &str, ty: &Type) -> Variable {
        let capture = Capture::As { name: name.into(), ty: ty.to_string() };
        Variable { is_assignable: false, capture, ..Variable::place(name, ty) }
    }

    pub fn place(text: &str, ty: &Type) -> Variable {
        Variable {
            text: text.into(),
            ty: ty.clone(),
            is_assignable: true,
            is_only_called: false,
            capture: Capture::Never,
        }
    }

    pub fn is_boxed(&self) -> bool {
        self.is_assignable && matches!(self.capture, Capture::As { .. })
    }
}

#[derive(Clone, Default)]
pub struct Function {
    /// Overloads share it.
    pub name: String,
    pub plain_name: String,
    pub operator: Option<&'static str>,
    /// It takes its remaining `depth` before the other parameters.
    pub is_recursive: bool,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Type>,
    pub steps: usize,
    /// The highest among the function values that it calls.
    pub rank: usize,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub is_ref: bool,
    pub is_only_called: bool,
    pub default: Option<String>,
}

impl Function {
    pub fn argument_types(&self) -> impl Iterator<Item = &Type> {
        self.is_recursive.then_some(&Type::Int).into_iter().chain(self.parameters.iter().map(|one| &one.ty))
    }
}

/// The state of the function, closure, initialiser or top level that is being written.
#[derive(Default)]
pub struct Body {
    pub function: Option<Function>,
    pub recursive_calls_left: usize,
    /// The turns of each loop around the current code.
    pub loops: Vec<usize>,
    /// The innermost loop counts at the end of its body, which `continue` would skip.
    pub counts_last: bool,
    /// How many of the loops are outside a closure that the current code is in, where no jump reaches them.
    pub closed_loops: usize,
    pub steps: usize,
    /// Where that is fewer than usual.
    pub most_steps: Option<usize>,
    /// The highest rank of function value that may be called, and the highest that has been.
    pub ranks_allowed: usize,
    pub rank: usize,
    /// A closure's, until it has called another of that rank.
    pub own_rank: Option<usize>,
    pub closure_depth: usize,
    /// In the rich twin it is a task's function. Nothing else runs while it waits, so the plain twin just goes on.
    pub may_wait: bool,
    /// How many more statements can be written. At zero, expressions hold none either.
    pub statements_left: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut random = Rng::with_seed(seed);
        let risk = if random.u32(0..5) < 2 { random.u32(3..25) } else { 0 };
        let types = vec![Type::Int, Type::Float, Type::Bool, Type::Atom, Type::String];
        let (variables, functions, body, hoisted, attributes_first, rows, arms) = Default::default();
        let (has_cycles, has_task) = (random.bool(), random.u32(0..6) == 0);
        Generator {
            random,
            types,
            variables,
            functions,
            body,
            has_cycles,
            has_task,
            hoisted,
            attributes_first,
            rows,
            arms,
            risk,
            names: 0,
        }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        // Unlike `usize`, this gives the same programs on every platform.
        self.random.u32(0..limit as u32) as usize
    }

    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(0..100) < percent
    }

    pub fn takes_risk(&mut self) -> bool {
        self.chance(self.risk)
    }

    pub fn pick<Item: Clone>(&mut self, items: &[Item]) -> Item {
        items[self.below(items.len())].clone()
    }

    pub fn pick_if_any<Item: Clone>(&mut self, items: &[Item]) -> Option<Item> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    pub fn repeat<Item>(&mut self, low: usize, high: usize, mut make: impl FnMut(&mut Self) -> Item) -> Vec<Item> {
        (0..self.between(low, high)).map(|_| make(self)).collect()
    }

    pub fn any_type(&mut self) -> Type {
        match self.below(10) {
            0..3 => Type::Int,
            3 => Type::String,
            _ => self.pick(&self.types.clone()),
        }
    }

    pub fn type_where(&mut self, test: impl Fn(&Type) -> bool) -> Option<Type> {
        let fitting: Vec<_> = self.types.iter().filter(|ty| test(ty)).cloned().collect();
        self.pick_if_any(&fitting)
    }

    /// The name of a function that the program declares for this type.
    pub fn helper(&self, job: &str, ty: &Type) -> String {
        format!("{job}{}", self.types.iter().position(|known| known == ty).expect("every type is listed"))
    }

    /// The same value, passed through a call with a literal. That lives forever, so any attribute accepts it, and `/`
    /// no longer sees that it came from `min` or `max`.
    pub fn keep(&self, value: &str, ty: &Type) -> String {
        format!("{}({value}, 0)", self.helper("keep", ty))
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Adds a variable, and gives its name.
    pub fn declare_as(&mut self, prefix: &str, ty: &Type, make: impl FnOnce(&str, &Type) -> Variable) -> String {
        let name = self.name(prefix);
        self.variables.push(make(&name, ty));
        name
    }

    /// Its declaration must be followed by [`Generator::boxes`].
    pub fn declare(&mut self, prefix: &str, ty: &Type) -> String {
        self.declare_as(prefix, ty, Variable::boxed)
    }

    pub fn declare_constant(&mut self, prefix: &str, ty: &Type) -> String {
        self.declare_as(prefix, ty, Variable::constant)
    }

    pub fn declare_only_called(&mut self, prefix: &str, ty: &Type) -> String {
        self.declare_as(prefix, ty, |name, ty| Variable { is_only_called: true, ..Variable::constant(name, ty) })
    }

    /// The lines that put those of these variables that need it in their boxes.
    pub fn boxes(&self, names: &[String]) -> String {
        let boxed = self.variables.iter().filter_map(|variable| match &variable.capture {
            Capture::As { name, ty } => {
                Some((names.iter().find(|one| Some(&***one) == name.strip_suffix("_box"))?, ty))
            }
            _ => None,
        });
        either("", String::from_iter(boxed.map(|(name, ty)| format!("\n{name}_box :: {ty} = [{name}]"))))
    }

    pub fn hoist_plain(&mut self, definition: String) {
        self.hoisted.push(either("", definition));
    }

    pub fn scoped<Written>(&mut self, write: impl FnOnce(&mut Self) -> Written) -> Written {
        let visible = self.variables.len();
        let written = write(self);
        self.variables.truncate(visible);
        written
    }

    pub fn can_afford(&self, steps: usize) -> bool {
        self.body.steps + self.repeated(steps) <= self.body.most_steps.unwrap_or(MOST_STEPS)
    }

    pub fn charge(&mut self, steps: usize) {
        self.body.steps += self.repeated(steps);
    }

    fn repeated(&self, steps: usize) -> usize {
        steps * self.body.loops.iter().product::<usize>()
    }
}
