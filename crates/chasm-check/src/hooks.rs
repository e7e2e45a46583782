//! The functions that a host calls.

use chasm_syntax::tree::{self, ExpressionKind, Lifetime, Statement, StatementKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::{Role, Type};

use crate::Checker;
use crate::declarations::{Callable, Source};
use crate::typed::{Expression, FunctionId, Hooks, Kind, Loop, Over};

impl Checker<'_> {
    pub(crate) fn find_hooks(&mut self) {
        let has = |name| matches!(self.find_callable(0, name), Some(Callable::Function(_)));
        let (has_main, is_game) = (has("main"), has("on_draw") && !has("main"));
        // More code for a running program runs as it is typed, and calls `main` if it wants to.
        let main = if self.is_continuing { None } else { self.hook("main", &[], true) };
        let has_statements = !self.globals.top_level.is_empty();
        let top_level = has_statements.then(|| self.add_unit(0, Source::TopLevel, Vec::new(), Type::VOID));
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
        if let Source::Function(main) = self.globals.units[main.index()].source
            && let Some(statement) = self.globals.top_level.iter().map(|entry| entry.1).find(is_lost)
        {
            let warning =
                Diagnostic::new(Code::NeverRuns, "top-level statements never run", statement.span, "this is skipped");
            self.report(warning.label(main.name.span, "this runs instead").help("move them into `main`"));
        }
    }

    /// The function of this name, if it takes these parameters or none. Others are an error if it would be called.
    fn hook(&mut self, name: &str, parameters: &[Type], is_called: bool) -> Option<FunctionId> {
        let Callable::Function(id) = self.find_callable(0, name)? else { return None };
        let unit = &self.globals.units[id.index()];
        if unit.parameters.is_empty() || unit.parameters == parameters || unit.parameters.contains(&Type::UNKNOWN) {
            return Some(id);
        }
        if let (Source::Function(function), true) = (unit.source, is_called) {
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
            self.scope.uses.calls.push((function, span));
            let unit = &self.globals.units[function.index()];
            let arguments = dt.take_if(|_| !unit.parameters.is_empty()).into_iter().collect();
            Expression::new(Kind::Call(function, arguments), unit.result, span)
        };
        let body = Expression::new(Kind::Block(functions.into_iter().map(call).collect()), Type::VOID, span);
        let frames = Kind::Loop(Box::new(Loop { over, body, assigned: Vec::new() }));
        Kind::Block(vec![plan, Expression::new(frames, Type::VOID, span)])
    }
}
