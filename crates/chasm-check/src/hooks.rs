//! The functions that a host calls.

use chasm_syntax::tree::{self, ExpressionKind, Lifetime, Statement, StatementKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Role, Type};

use crate::Checker;
use crate::declarations::{Source, Unit};
use crate::typed::{Expression, FunctionId, Hooks, Kind, Loop, Over};

pub const NAMES: [&str; 7] =
    ["main", "on_init", "on_tick", "on_draw", "on_unload", "on_reload_migrate", "reload_migrate"];

impl Checker<'_> {
    pub(crate) fn find_hooks(&mut self) {
        let has = |name| !self.hook_candidates(name).is_empty();
        let (has_main, is_game) = (has("main"), has("on_draw") && !has("main"));
        // More code for a running program runs as it is typed, and calls `main` if it wants to.
        let main = if self.is_continuing { None } else { self.hook("main", &[], true) };
        let has_statements = !self.globals.top_level.is_empty();
        let top_level = has_statements.then(|| self.add_unit(Unit::new("the top level", 0, Source::TopLevel)));
        main.into_iter().for_each(|main| self.check_statements_run(main));
        self.globals.hooks = Hooks {
            start: main.or(top_level),
            has_main,
            on_init: self.hook("on_init", &[], is_game),
            on_tick: self.hook("on_tick", &[Type::FLOAT], is_game),
            on_draw: self.hook("on_draw", &[], is_game),
            on_unload: self.hook("on_unload", &[], is_game),
            on_reload: self.hook("on_reload_migrate", &[], false).or_else(|| self.hook("reload_migrate", &[], false)),
        };
    }

    fn check_statements_run(&mut self, main: FunctionId) {
        // A file may call `main()` itself, as is usual in other languages; that comes to the same.
        let is_lost = |statement: &&Statement| match &statement.kind {
            StatementKind::Expression(tree::Expression { kind: ExpressionKind::Call(call), .. }) => {
                call.name.text != "main"
            }
            kind => !matches!(kind, StatementKind::Error),
        };
        if let Some(main) = self.globals.units[main.index()].function()
            && let Some(statement) = self.globals.top_level.iter().map(|entry| entry.1).find(is_lost)
        {
            let warning =
                Diagnostic::new(Code::NeverRuns, "top-level statements never run", statement.span, "this is skipped");
            self.report(warning.label(main.name.span, "this runs instead").help("move them into `main`"));
        }
    }

    fn hook_candidates(&self, name: &str) -> Vec<FunctionId> {
        let is_own =
            |&item: &_| !self.names.is_standard(item) && matches!(self.names.item(item), tree::Item::Function(_));
        self.names.functions(0, name).into_iter().filter(is_own).map(|item| self.template(item)).collect()
    }

    /// The function of this name, if it takes these parameters or none. Others are an error if it would be called.
    fn hook(&mut self, name: &str, parameters: &[Type], is_called: bool) -> Option<FunctionId> {
        let candidates = self.hook_candidates(name);
        let fits = |id: &&FunctionId| {
            let unit = &self.globals.units[id.index()];
            let types: Vec<Type> = unit.parameters.iter().map(|parameter| parameter.ty).collect();
            let takes_ref = unit.function().is_some_and(|one| one.parameters.iter().any(|one| one.reference.is_some()));
            unit.type_arguments.is_empty()
                && !takes_ref
                && (types.is_empty() || types == parameters || types.contains(&Type::UNKNOWN))
        };
        // In a session, the latest.
        if let Some(&id) = candidates.iter().rfind(fits) {
            return Some(id);
        }
        let unit = &self.globals.units[candidates.first()?.index()];
        if let (Some(function), true) = (unit.function(), is_called) {
            let code = if unit.parameters.len() == parameters.len() { Code::TypeMismatch } else { Code::ArgumentCount };
            let error = Diagnostic::new(
                code,
                format!("`{name}` has the wrong parameters"),
                function.name.span,
                "the runtime calls this",
            );
            self.report(
                error
                    .help(format!("write `def {name}({}) do`", if parameters.is_empty() { "" } else { "dt :: float" })),
            );
        }
        None
    }

    /// `run_frames(count)`. A builtin cannot call a script, so this becomes a loop around the program's own hooks.
    pub(crate) fn run_frames(&mut self, count: Expression, span: Span) -> Kind {
        let roles = [Role::PlanFrames, Role::NextFrame, Role::FrameTime];
        let [Some(plan), Some(next), Some(time)] = roles.map(|role| self.builtin_for(role)) else {
            let title = "`run_frames` needs a host that runs games";
            return self.fail(Diagnostic::new(Code::UnknownFunction, title, span, "called here")).kind;
        };
        let count = self.coerce(count, Type::INT);
        let plan = self.call_chosen(plan, vec![count], span);
        let over = Over::While(self.call_chosen(next, Vec::new(), span));
        let mut dt = Some(self.call_chosen(time, Vec::new(), span));
        let attributes = self.globals.attributes.iter().map(|attribute| &attribute.settled);
        let resets = attributes.filter(|one| one.lifetime == Lifetime::Frame).filter_map(|one| one.initialiser);
        let functions: Vec<FunctionId> =
            resets.chain(self.globals.hooks.on_tick).chain(self.globals.hooks.on_draw).collect();
        let call = |function: FunctionId| {
            let has_parameter = !self.globals.units[function.index()].parameters.is_empty();
            self.call_unit(function, dt.take_if(|_| has_parameter).into_iter().collect(), span)
        };
        let body = Expression::new(Kind::Block(functions.into_iter().map(call).collect()), Type::VOID, span);
        let frames =
            Kind::Loop(Box::new(Loop { over, body, assigned: Vec::new(), first_local: self.scope.next_local() }));
        Kind::Block(vec![plan, Expression::new(frames, Type::VOID, span)])
    }
}
