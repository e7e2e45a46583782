//! Turns each function value that could be given to `set_shader` into a [shader program](chasm_shader::Program).
//!
//! Every call in it is inlined, and every value becomes a register for each slot. What it reads from outside becomes
//! uniforms. The function then gets a second body, which hands the program and those values to the canvas when
//! `set_shader` calls it. So nothing after the checker knows of shaders.

mod builder;
mod calls;
mod control;
mod expressions;
mod outside;

use std::rc::Rc;

use ahash::AHashMap;
use builder::Builder;
use chasm_shader::{INPUTS, Register};
use chasm_syntax::{Code, Diagnostic, Severity, Span};
use chasm_types::{Signature, Type, Types};
use outside::{Outside, Reads, Source};

use crate::Checker;
use crate::declarations;
use crate::typed::{Expression, Function, FunctionId, Kind, LocalId, Program};

/// The standard module that has `Pixel`, `Rgba` and `set_shader`.
pub const MODULE: &str = "stdlib/shaders.chasm";

/// One slot of a value.
#[derive(Clone, PartialEq)]
enum Part {
    Register(Register),
    /// It becomes a uniform when it is needed.
    Outside(Rc<Outside>),
    /// An array literal.
    List(Rc<Vec<Value>>),
    /// A frame, and one of its function's closures.
    Closure(usize, usize),
    /// A string or the like, which may be passed around and nothing more.
    Unusable,
}

type Value = Vec<Part>;

#[derive(Clone)]
enum Binding {
    Value(Value),
    /// Its registers can be assigned.
    Variable(Value),
    /// A captured variable, or a ref to something outside.
    ReadOnly(Value),
}

/// One inlined call.
struct Frame {
    function: FunctionId,
    bindings: AHashMap<LocalId, Binding>,
}

enum Exit {
    /// The code after this never runs.
    Unreachable,
    Refused(Box<Diagnostic>),
}

type Translated<Output = Value> = Result<Output, Exit>;

struct Translator<'a> {
    functions: &'a [Function],
    types: &'a Types,
    builtins: &'a [&'a Signature],
    /// The overloads of `sample`.
    samplers: &'a [FunctionId],
    is_standard: &'a dyn Fn(Span) -> bool,
    builder: Builder,
    reads: Reads,
    frames: Vec<Frame>,
    frame: usize,
    calls: Vec<calls::Call>,
    loops: control::Loops,
    /// What the target of the enclosing `Update` held.
    current: Value,
    /// How many expressions have been met, and how deep the current one is.
    steps: usize,
    depth: usize,
}

impl Checker<'_> {
    pub(crate) fn compile_shaders(&mut self, program: &mut Program) {
        let named = |name| Vec::from_iter(self.prelude_functions(MODULE, name));
        let is_reached = |setter: &&Function| setter.parameter_count == 1;
        let Some(setter) = named("set_shader").first().map(|id| &program.functions[id.index()]).filter(is_reached)
        else {
            return;
        };
        // A host without a canvas is an error too, but that goes unsaid while an import is missing.
        let has_errors = self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error);
        if has_errors || !self.overloads.contains_key("_shader_program") {
            return;
        }
        let (ty, samplers, modules) = (setter.locals[0].ty, named("sample"), self.modules);
        let is_standard = |span: Span| modules[span.file.0 as usize].is_standard;
        let mut shaders = Vec::new();
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            for (position, closure) in function.closures.iter().enumerate().filter(|(_, closure)| closure.ty == ty) {
                let mut translator = Translator {
                    functions: &program.functions,
                    types: &program.types,
                    builtins: self.builtins,
                    samplers: &samplers,
                    is_standard: &is_standard,
                    builder: Builder::default(),
                    reads: Reads::default(),
                    frames: vec![Frame { function: id, bindings: AHashMap::new() }],
                    frame: 0,
                    calls: Vec::new(),
                    loops: control::Loops::default(),
                    current: Value::new(),
                    steps: 0,
                    depth: 0,
                };
                // One that is only there in case an old value needs it is refused if it is ever set.
                let source = self.globals.units[id.index()].source;
                let is_spare = matches!(source, declarations::Source::Stored(_) | declarations::Source::Value(_));
                let (code, reads) = match translator.shader(position) {
                    Ok(result) => (translator.builder.finish(result, &translator.reads).encode(), translator.reads),
                    Err(Exit::Refused(error)) if !is_spare => {
                        let start = Span { end: closure.span.end.min(closure.span.start + 2), ..closure.span };
                        let place = if closure.name.is_empty() { closure.span } else { start };
                        let is_elsewhere = error.span() != closure.span;
                        self.diagnostics.push(if is_elsewhere {
                            error.label(place, "this is a shader")
                        } else {
                            *error
                        });
                        continue;
                    }
                    Err(_) => Default::default(),
                };
                shaders.push((id, position, code, reads));
            }
        }
        let builtin = |name: &str| self.overloads[name][0];
        for (id, position, code, reads) in shaders {
            let Function { locals, closures, .. } = &mut program.functions[id.index()];
            let (closure, span) = (&mut closures[position], Span::default());
            let mut answer = reads.answer(code, locals, &program.types, &builtin);
            let zeros = (0..4).map(|offset| (offset, Expression::new(Kind::Scalar(0), Type::FLOAT, span)));
            answer.push(Expression::new(Kind::Record(None, zeros.collect()), closure.body_type, span));
            let is_asked = Expression::new(Kind::Builtin(builtin("_shader_is_asked"), Vec::new()), Type::BOOL, span);
            let branch = (is_asked, Expression::new(Kind::Block(answer), closure.body_type, span));
            let body = std::mem::replace(&mut closure.body, Expression::error(span));
            closure.body = body.wrap(|body| Kind::If(vec![branch], Some(body)), closure.body_type);
        }
    }
}

impl Translator<'_> {
    fn shader(&mut self, position: usize) -> Translated<[Register; 4]> {
        let function = self.function();
        let closure = &function.closures[position];
        for &id in &closure.captures {
            let value = self.outside(Source::Local(id), function.locals[id.index()].ty);
            self.frames[0].bindings.insert(id, Binding::ReadOnly(value));
        }
        let pixel = Binding::Value((0..INPUTS).map(Part::Register).collect());
        let color = match self.inline(0, Some(position), vec![pixel], closure.span) {
            Err(Exit::Unreachable) => vec![Part::Register(self.builder.float(0.0)); 4],
            outcome => outcome?,
        };
        let color = self.registers(&color, closure.span)?;
        match self.builder.excess().or(self.reads.excess()) {
            Some(excess) => Err(too_large(closure.span, &excess)),
            None => Ok([color[0], color[1], color[2], color[3]]),
        }
    }
}

impl<'a> Translator<'a> {
    fn function(&self) -> &'a Function {
        &self.functions[self.frames[self.frame].function.index()]
    }
}

fn refuse(what: &str, span: Span, help: &str) -> Exit {
    let error = Diagnostic::new(Code::NotForShaders, format!("a shader cannot {what}"), span, "a GPU cannot do this");
    Exit::Refused(error.help(help).into())
}

fn too_large(span: Span, excess: &str) -> Exit {
    Exit::Refused(Diagnostic::new(Code::PastLimit, "this shader is too large", span, excess).into())
}
