//! What the generator knows while it writes a program, and the small choices that all its parts make.
//!
//! Programs end because every loop is counted and a function calls only earlier ones, or itself with less depth.
//! They stay quick because each piece of code is charged for how often it may run, and they stay small because lists
//! and map keys are bounded and a string only ever gains short pieces.

use fastrand::Rng;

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
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// It takes its remaining `depth` before the other parameters.
    pub is_recursive: bool,
    pub parameters: Vec<Type>,
    pub results: Vec<Type>,
    pub steps: usize,
}

/// The state of the function, initialiser or top level that is being written.
#[derive(Default)]
pub struct Body {
    pub function: Option<Function>,
    pub recursive_calls_left: usize,
    /// The turns of each loop around the current code.
    pub loops: Vec<usize>,
    /// The innermost loop counts at the end of its body, which `continue` would skip.
    pub counts_last: bool,
    pub steps: usize,
    /// How many more statements can be written. At zero, expressions hold none either.
    pub statements_left: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        let mut random = Rng::with_seed(seed);
        let risk = if random.u32(0..5) < 2 { random.u32(3..25) } else { 0 };
        let types = vec![Type::Int, Type::Float, Type::Bool, Type::Atom, Type::String];
        Generator { random, types, variables: Vec::new(), functions: Vec::new(), body: Body::default(), risk, names: 0 }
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

    pub fn declare(&mut self, prefix: &str, ty: &Type) -> String {
        let name = self.name(prefix);
        self.variables.push(Variable { text: name.clone(), ty: ty.clone(), is_assignable: true });
        name
    }

    pub fn declare_constant(&mut self, prefix: &str, ty: &Type) -> String {
        let name = self.name(prefix);
        self.variables.push(Variable { text: name.clone(), ty: ty.clone(), is_assignable: false });
        name
    }

    pub fn scoped<Written>(&mut self, write: impl FnOnce(&mut Self) -> Written) -> Written {
        let visible = self.variables.len();
        let written = write(self);
        self.variables.truncate(visible);
        written
    }

    pub fn can_afford(&self, steps: usize) -> bool {
        self.body.steps + self.repeated(steps) <= MOST_STEPS
    }

    pub fn charge(&mut self, steps: usize) {
        self.body.steps += self.repeated(steps);
    }

    fn repeated(&self, steps: usize) -> usize {
        steps * self.body.loops.iter().product::<usize>()
    }
}
