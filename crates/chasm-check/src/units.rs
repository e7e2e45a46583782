//! Checks each function, initialiser and default, again where it depended on a type that was still unknown.

use chasm_syntax::tree::{self, Lifetime};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Type, TypeKind};

use crate::Checker;
use crate::declarations::Source;
use crate::inference::Expected;
use crate::lifetimes::Life;
use crate::scope::{Scope, Uses};
use crate::statements::Want;
use crate::typed::{self, AttributeId, Expression, Function, FunctionId, Kind, Program};

impl<'a> Checker<'a> {
    pub(crate) fn check_units(&mut self) -> Program {
        let mut done: Vec<Option<(Function, Uses)>> = self.globals.units.iter().map(|_| None).collect();
        let mut waiting: Vec<usize> = (0..done.len()).collect();
        while !waiting.is_empty() {
            let before = (waiting.len(), self.inference.discoveries);
            waiting.retain(|&index| {
                done[index] = self.check_unit(FunctionId::new(index));
                done[index].is_none()
            });
            if before == (waiting.len(), self.inference.discoveries) {
                self.guess_unknown_types();
            }
        }
        let (mut functions, uses): (Vec<Function>, Vec<Uses>) = done.into_iter().flatten().unzip();
        self.check_initialisation_order(&uses);
        for id in uses.iter().flat_map(|uses| &uses.pushed_attributes) {
            let attribute = self.globals.attributes[id.index()];
            if attribute.lifetime == Lifetime::Frame {
                make_scratch_list(&mut functions[attribute.initialiser.index()].body);
            }
        }
        let attributes = self.globals.attributes.iter().map(|attribute| typed::Attribute {
            name: attribute.name.into(),
            ty: attribute.ty,
            lifetime: attribute.lifetime,
            initialiser: attribute.initialiser,
        });
        Program {
            attributes: attributes.collect(),
            types: std::mem::take(&mut self.types),
            functions,
            atom_sets: std::mem::take(&mut self.atom_sets),
            hooks: self.globals.hooks,
        }
    }

    /// `None`, with nothing reported, if it has to be checked again.
    fn check_unit(&mut self, id: FunctionId) -> Option<(Function, Uses)> {
        let unit = &self.globals.units[id.index()];
        let (source, parameter_count, result) = (unit.source, unit.parameters.len(), unit.result);
        self.scope = Scope::new(unit.module);
        let earlier_diagnostics = self.diagnostics.len();
        let (name, body) = match source {
            Source::Function(function) => (function.name.text.clone(), self.function_body(id, function)),
            Source::Initialiser(attribute) => {
                (self.globals.attributes[attribute.index()].name.into(), self.initialiser(attribute))
            }
            Source::Default(field, value) => {
                let expected = Expected::because(result, field.ty.span, "the field's type");
                (format!("the default of {}", field.name.text).into(), self.check(value, expected))
            }
            Source::TopLevel => ("the top level".into(), self.top_level()),
        };
        self.check_narrowed_locals();
        self.check_forgotten_signs();
        let scope = std::mem::take(&mut self.scope);
        if scope.is_provisional {
            self.diagnostics.truncate(earlier_diagnostics);
            return None;
        }
        let locals = scope.locals.iter().map(|local| local.ty).collect();
        Some((Function { name, parameter_count, locals, result, body }, scope.uses))
    }

    fn function_body(&mut self, id: FunctionId, function: &'a tree::Function) -> Expression {
        for (position, (name, _)) in function.parameters.iter().enumerate() {
            if let Some(first) = self.scope.find(&name.text).filter(|_| name.text != "_") {
                self.check_unique(name, self.scope.locals[first.index()].span);
            }
            let ty = self.globals.units[id.index()].parameters[position];
            let is_container = matches!(self.types.kind(ty), TypeKind::Array(_) | TypeKind::Map(..));
            let local = self.scope.declare(name, ty);
            let local = self.scope.local(local);
            local.is_parameter = true;
            local.life = is_container.then_some(Life { lifetime: Lifetime::Frame, cause: name.span });
        }
        self.scope.can_return = true;
        let result = self.globals.units[id.index()].result;
        let written = function.result.as_ref().filter(|_| result != Type::VOID);
        self.scope.result = written.map(|written| Expected::result(result, written.span));
        self.block(&function.body, self.scope.result.map_or(Want::Nothing, Want::Type), function.name.span)
    }

    fn top_level(&mut self) -> Expression {
        (self.scope.is_top_level, self.scope.can_return) = (true, true);
        let statements = (0..self.globals.top_level.len()).map(|index| {
            let (module, statement) = self.globals.top_level[index];
            self.scope.module = module;
            self.statement(statement)
        });
        Expression::new(Kind::Block(statements.collect()), Type::VOID, Span::default())
    }

    fn initialiser(&mut self, id: AttributeId) -> Expression {
        let attribute = self.globals.attributes[id.index()];
        self.scope.initialising = Some(id);
        let value = self.first_value(attribute.declaration);
        self.check_lifetime(id, &value);
        let ty = self.globals.attributes[id.index()]
            .declaration
            .annotation
            .ty
            .as_ref()
            .map_or(value.ty, |ty| self.value_type(ty));
        let ty = if self.is_damaged(attribute.span) { Type::UNKNOWN } else { ty };
        let stored = &mut self.globals.attributes[id.index()];
        (stored.ty, stored.is_settled) = (ty, !self.scope.is_provisional);
        let target = Expression::new(Kind::Attribute(id), ty, attribute.span);
        Expression::new(Kind::Assign(Box::new([target, value])), Type::VOID, attribute.span)
    }

    /// No initialiser may reach, through calls, an attribute that comes later. Compiled code relies on this.
    fn check_initialisation_order(&mut self, uses: &[Uses]) {
        // What was fine for one initialiser is fine for all later ones, so each function is visited once.
        let mut is_visited = vec![false; uses.len()];
        for index in 0..self.globals.attributes.len() {
            let initialiser = self.globals.attributes[index].initialiser;
            let mut reached = uses[initialiser.index()].calls.clone();
            while let Some((function, call)) = reached.pop() {
                if std::mem::replace(&mut is_visited[function.index()], true) {
                    continue;
                }
                let uses = &uses[function.index()];
                if let Some((used, span)) = uses.last_attribute.filter(|(used, _)| used.index() >= index) {
                    let error = self.too_early(used, AttributeId::new(index), call, "this call comes too early");
                    self.report(error.label(span, "it is used here"));
                }
                reached.extend(uses.calls.iter().map(|&(callee, _)| (callee, call)));
            }
        }
    }

    pub(crate) fn too_early(
        &self,
        used: AttributeId,
        initialising: AttributeId,
        span: Span,
        message: &str,
    ) -> Diagnostic {
        let (attribute, user) = (self.globals.attributes[used.index()], self.globals.attributes[initialising.index()]);
        let title = format!("`{}` is used before it has a value", attribute.name);
        let error = Diagnostic::new(Code::UsedBeforeInitialised, title, span, message);
        if used == initialising {
            return error.help("an attribute's initialiser cannot use the attribute itself");
        }
        error
            .label(attribute.span, "initialised later, here")
            .help(format!("declare `{}` before `{}`", attribute.name, user.name))
    }
}

/// Turns the initialiser `array_fixed(n, d)` into `array_fixed(n)`.
fn make_scratch_list(initialiser: &mut Expression) {
    if let Kind::Assign(sides) = &mut initialiser.kind
        && let Kind::Routine(routine @ Routine::ArrayFilled, _, arguments) = &mut sides[1].kind
        && matches!(arguments[1].kind, Kind::Scalar(1))
    {
        *routine = Routine::ArrayNew;
        arguments.truncate(2);
    }
}
