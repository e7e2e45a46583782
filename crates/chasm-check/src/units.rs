//! Checks each function, initialiser and default, again where it depended on a type that was still unknown.

use chasm_syntax::tree::{self, Lifetime};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Routine, Type, TypeKind};

use crate::declarations::{Globals, Source, Unit};
use crate::inference::Expected;
use crate::lifetimes::Life;
use crate::scope::{Scope, Uses};
use crate::statements::Want;
use crate::typed::{self, AttributeId, Continuation, Expression, FieldDefault, Function, FunctionId, Kind, Program};
use crate::{Checker, Exposure};

impl<'a> Checker<'a> {
    pub(crate) fn check_units(&mut self, exposure: Exposure, export: Option<&str>) -> Program {
        let exports = self.exports(exposure, export);
        let mut defaults = if exposure > Exposure::Hooks && !self.extends_types { self.defaults() } else { Vec::new() };
        let initialisers = self.globals.attributes.iter().filter_map(|attribute| attribute.settled.initialiser);
        let new = (0..self.globals.units.len()).filter(|&unit| !self.has_run(self.globals.units[unit].module));
        let wanted =
            initialisers.chain(self.globals.hooks.all()).chain(exports.clone()).chain(new.map(FunctionId::new));
        let (mut functions, uses) =
            self.check_reachable(wanted.chain(defaults.iter().map(|one| one.function)).collect());
        self.check_initialisation_order(&uses);
        defaults.iter_mut().for_each(|default| default.attributes_needed = attributes_needed(default.function, &uses));
        let mut attributes: Vec<_> = self.globals.attributes.drain(..).map(|attribute| attribute.settled).collect();
        uses.iter().flat_map(|uses| &uses.pushed_attributes).for_each(|id| attributes[id.index()].is_scratch = true);
        for attribute in &mut attributes {
            attribute.is_exposed = exposure
                >= if attribute.lifetime == Lifetime::Persistent { Exposure::Reload } else { Exposure::Everything };
            attribute.is_scratch &= attribute.lifetime == Lifetime::Frame;
            if let (true, Some(initialiser)) = (attribute.is_scratch, attribute.initialiser) {
                make_scratch_list(&mut functions[initialiser.index()].body);
            }
        }
        let Globals { hooks, progress, result, .. } = self.globals;
        let (types, atom_sets) = (std::mem::take(&mut self.types), std::mem::take(&mut self.atom_sets));
        let continuation =
            Continuation { extends_types: self.extends_types, progress, result, is_undecided: self.is_undecided() };
        Program { types, functions, attributes, atom_sets, hooks, exports, defaults, continuation }
    }

    fn exports(&self, exposure: Exposure, wanted: Option<&str>) -> Vec<FunctionId> {
        let is_exported = |unit: &Unit| match unit.source {
            Source::Function(function) if self.is_continuing => Some(function.name.text.as_str()) == wanted,
            Source::Function(_) => exposure == Exposure::Everything && !self.modules[unit.module].is_standard,
            _ => false,
        };
        (0..).map(FunctionId).zip(&self.globals.units).filter(|(_, unit)| is_exported(unit)).map(|(id, _)| id).collect()
    }

    fn defaults(&mut self) -> Vec<FieldDefault> {
        let mut defaults = Vec::new();
        for (&index, source) in &self.definitions.structs {
            let owner = self.types.intern(TypeKind::Struct(index));
            for (position, function) in source.defaults.iter().enumerate() {
                defaults.extend(function.map(|function| FieldDefault {
                    owner,
                    position,
                    function,
                    attributes_needed: 0,
                }));
            }
        }
        defaults
    }

    /// Checks these and all that they call. The others are left empty.
    fn check_reachable(&mut self, mut found: Vec<FunctionId>) -> (Vec<Function>, Vec<Uses>) {
        let mut done: Vec<Option<(Function, Uses)>> = self.globals.units.iter().map(|_| None).collect();
        let (mut is_found, mut waiting) = (vec![false; done.len()], Vec::new());
        loop {
            waiting.extend(found.drain(..).filter(|id| !std::mem::replace(&mut is_found[id.index()], true)));
            waiting.sort_unstable();
            let before = (waiting.len(), self.inference.discoveries);
            waiting.retain(|&id| {
                done[id.index()] = self.check_unit(id, &mut found);
                done[id.index()].is_none()
            });
            found.retain(|id| !is_found[id.index()]);
            match (found.is_empty(), waiting.is_empty()) {
                (true, true) => break,
                (true, false) if before == (waiting.len(), self.inference.discoveries) => self.guess_unknown_types(),
                _ => {}
            }
        }
        let unreached = || {
            let (name, locals, mirrors, body) =
                (Default::default(), Vec::new(), Vec::new(), Expression::error(Span::default()));
            (Function { name, parameter_count: 0, locals, result: Type::VOID, body, mirrors }, Uses::default())
        };
        done.into_iter().map(|unit| unit.unwrap_or_else(unreached)).unzip()
    }

    /// `None`, with nothing reported, if it has to be checked again.
    fn check_unit(&mut self, id: FunctionId, called: &mut Vec<FunctionId>) -> Option<(Function, Uses)> {
        let unit = &self.globals.units[id.index()];
        let (source, parameter_count, result) = (unit.source, unit.parameters.len(), unit.result);
        self.scope = Scope::new(unit.module);
        let (earlier_diagnostics, earlier_values) = (self.diagnostics.len(), self.values);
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
        self.note_variables();
        let scope = std::mem::take(&mut self.scope);
        called.extend(scope.uses.calls.iter().map(|call| call.0));
        if scope.is_provisional {
            self.diagnostics.truncate(earlier_diagnostics);
            self.values = earlier_values;
            return None;
        }
        let locals = scope.locals.iter().map(|local| local.ty).collect();
        Some((Function { name, parameter_count, locals, result, body, mirrors: scope.mirrors }, scope.uses))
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
        if self.is_continuing {
            return Expression::new(Kind::Block(self.lasting_top_level()), Type::VOID, Span::default());
        }
        let statements = (0..self.globals.top_level.len()).map(|index| {
            let (module, statement) = self.globals.top_level[index];
            self.scope.module = module;
            self.statement(statement)
        });
        Expression::new(Kind::Block(statements.collect()), Type::VOID, Span::default())
    }

    fn initialiser(&mut self, id: AttributeId) -> Expression {
        let &typed::Attribute { span, mut ty, inherited, .. } = self.globals.attribute(id);
        let declaration = self.globals.attributes[id.index()].declaration.expect("an initialiser has a declaration");
        let value = if inherited.is_some() {
            self.check(&declaration.value, Expected::because(ty, span, "it got its type here"))
        } else {
            self.scope.initialising = Some(id);
            let value = self.first_value(declaration);
            self.check_lifetime(id, &value);
            ty = declaration.annotation.ty.as_ref().map_or(value.ty, |ty| self.value_type(ty));
            ty = if self.is_damaged(span) { Type::UNKNOWN } else { ty };
            let stored = &mut self.globals.attributes[id.index()];
            (stored.settled.ty, stored.is_settled) = (ty, !self.scope.is_provisional);
            value
        };
        Expression::new(
            Kind::Assign(Box::new([Expression::new(Kind::Attribute(id), ty, span), value])),
            Type::VOID,
            span,
        )
    }

    /// No initialiser may reach, through calls, an attribute that comes later. Compiled code relies on this.
    fn check_initialisation_order(&mut self, uses: &[Uses]) {
        // What was fine for one initialiser is fine for all later ones, so each function is visited once.
        let mut is_visited = vec![false; uses.len()];
        for index in 0..self.globals.attributes.len() {
            let typed::Attribute { initialiser: Some(initialiser), inherited: None, .. } =
                self.globals.attributes[index].settled
            else {
                continue;
            };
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
        let (attribute, user) = (self.globals.attribute(used), self.globals.attribute(initialising));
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

/// How many attributes there are up to the last that a function can reach.
fn attributes_needed(function: FunctionId, uses: &[Uses]) -> usize {
    let (mut pending, mut visited, mut needed) = (vec![function], ahash::AHashSet::new(), 0);
    while let Some(function) = pending.pop() {
        let uses = &uses[function.index()];
        needed = needed.max(uses.last_attribute.map_or(0, |(last, _)| last.index() + 1));
        pending.extend(uses.calls.iter().map(|call| call.0).filter(|&callee| visited.insert(callee)));
    }
    needed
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
