//! The names that all of a program's code can see: functions and attributes.

use ahash::AHashMap;
use chasm_syntax::tree::{self, Assignment, ExpressionKind, Item, Lifetime, Name, Statement, StatementKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;

use crate::Checker;
use crate::typed::{AttributeId, FunctionId, Hooks};

#[derive(Default)]
pub struct Globals<'a> {
    /// Indexed by `FunctionId`.
    pub units: Vec<Unit<'a>>,
    pub attributes: Vec<Attribute<'a>>,
    /// The program's own, then the standard library's.
    namespaces: [Namespace<'a>; 2],
    /// Each with its module.
    pub top_level: Vec<(usize, &'a Statement)>,
    pub hooks: Hooks,
}

#[derive(Default)]
struct Namespace<'a> {
    functions: AHashMap<&'a str, (Callable<'a>, Span)>,
    attributes: AHashMap<&'a str, AttributeId>,
}

#[derive(Clone, Copy)]
pub enum Callable<'a> {
    Function(FunctionId),
    Extern(&'a tree::Extern),
}

/// Code that becomes one function.
pub struct Unit<'a> {
    pub module: usize,
    pub source: Source<'a>,
    pub parameters: Vec<Type>,
    pub result: Type,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Function(&'a tree::Function),
    Initialiser(AttributeId),
    Default(&'a tree::Field, &'a tree::Expression),
    TopLevel,
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: &'a str,
    /// Its name and annotation.
    pub span: Span,
    pub declaration: &'a Assignment,
    pub lifetime: Lifetime,
    pub initialiser: FunctionId,
    pub ty: Type,
    /// Whether the initialiser has had its final check.
    pub is_settled: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn declare(&mut self, items: &[(usize, &'a Item)]) {
        // Initialisers get the first units, so that attributes have their types before functions use them.
        for &(module, item) in items {
            if let Item::Statement(statement) = item
                && !self.declare_attribute(module, statement)
            {
                self.globals.top_level.push((module, statement));
            }
        }
        let mut structs = std::mem::take(&mut self.definitions.structs);
        for (&index, source) in &mut structs {
            for (position, field) in source.tree.fields.iter().enumerate() {
                let ty = self.types.structs[index].fields[position].ty;
                let add = |value| self.add_unit(source.module, Source::Default(field, value), Vec::new(), ty);
                source.defaults.push(field.default.as_ref().map(add));
            }
        }
        self.definitions.structs = structs;
        for &(module, item) in items {
            match item {
                Item::Function(function) => self.declare_function(module, function),
                // One named like a builtin just means that builtin.
                Item::Extern(external) if !self.is_builtin(&external.name.text) => {
                    self.declare_callable(module, &external.name, Callable::Extern(external));
                }
                _ => {}
            }
        }
        self.find_hooks();
    }

    fn add_unit(&mut self, module: usize, source: Source<'a>, parameters: Vec<Type>, result: Type) -> FunctionId {
        self.globals.units.push(Unit { module, source, parameters, result });
        FunctionId::new(self.globals.units.len() - 1)
    }

    fn namespace(&mut self, module: usize) -> &mut Namespace<'a> {
        &mut self.globals.namespaces[usize::from(self.modules[module].is_standard)]
    }

    /// The namespaces that code in this module sees, the winning one first.
    fn namespaces(&self, module: usize) -> &[Namespace<'a>] {
        &self.globals.namespaces[usize::from(self.modules[module].is_standard)..]
    }

    /// Says whether the statement is the declaration of an attribute.
    fn declare_attribute(&mut self, module: usize, statement: &'a Statement) -> bool {
        let StatementKind::Assign(declaration) = &statement.kind else { return false };
        let (ExpressionKind::Attribute(name), None) = (&declaration.target.kind, declaration.operator) else {
            return false;
        };
        let annotation = &declaration.annotation;
        let last = annotation.ty.as_ref().map(|ty| ty.span).or(annotation.lifetime.map(|lifetime| lifetime.1));
        let span = declaration.target.span.to(last.unwrap_or(declaration.target.span));
        if let Some(&first) = self.namespace(module).attributes.get(name.as_str()) {
            let first = self.globals.attributes[first.index()].span;
            // Annotated, and in another file, it is meant as an attribute of that file's own.
            let is_clash = last.is_some() && first.file != span.file;
            if is_clash {
                self.check_unique(&Name { text: name.clone(), span }, first);
            }
            return is_clash;
        }
        let id = AttributeId::new(self.globals.attributes.len());
        let initialiser = self.add_unit(module, Source::Initialiser(id), Vec::new(), Type::VOID);
        let lifetime = annotation.lifetime.map_or(Lifetime::Script, |lifetime| lifetime.0);
        let attribute =
            Attribute { name, span, declaration, lifetime, initialiser, ty: Type::UNKNOWN, is_settled: false };
        self.globals.attributes.push(attribute);
        self.namespace(module).attributes.insert(name, id);
        true
    }

    fn declare_function(&mut self, module: usize, function: &'a tree::Function) {
        let parameters = function.parameters.iter().map(|(_, ty)| self.value_type(ty)).collect();
        let unwritten = if self.is_damaged(function.name.span) { Type::UNKNOWN } else { Type::VOID };
        let result = function.result.as_ref().map_or(unwritten, |result| self.result_type(result));
        let id = self.add_unit(module, Source::Function(function), parameters, result);
        self.declare_callable(module, &function.name, Callable::Function(id));
    }

    fn declare_callable(&mut self, module: usize, name: &'a Name, callable: Callable<'a>) {
        let (earlier, first) = *self.namespace(module).functions.entry(&name.text).or_insert((callable, name.span));
        // Two files may each declare the same function of the host.
        if !matches!((earlier, callable), (Callable::Extern(_), Callable::Extern(_))) {
            self.check_unique(name, first);
        }
    }

    pub(crate) fn find_callable(&self, module: usize, name: &str) -> Option<Callable<'a>> {
        self.namespaces(module).iter().find_map(|namespace| namespace.functions.get(name)).map(|entry| entry.0)
    }

    pub(crate) fn function_names(&self) -> impl Iterator<Item = &str> {
        let own = self.namespaces(self.scope.module).iter().flat_map(|namespace| namespace.functions.keys().copied());
        own.chain(self.overloads.keys().copied()).chain(crate::generics::NAMES)
    }

    pub(crate) fn find_attribute(&self, name: &str) -> Option<AttributeId> {
        self.namespaces(self.scope.module).iter().find_map(|namespace| namespace.attributes.get(name)).copied()
    }

    fn find_hooks(&mut self) {
        let has = |name| matches!(self.find_callable(0, name), Some(Callable::Function(_)));
        let is_game = has("on_draw") && !has("main");
        let main = self.hook("main", &[], true);
        let first_statement = self.globals.top_level.first().map(|entry| entry.1);
        let top_level = first_statement.map(|_| self.add_unit(0, Source::TopLevel, Vec::new(), Type::VOID));
        // A file may call `main()` itself, as is usual in other languages; that comes to the same.
        let is_lost = |statement: &&Statement| match &statement.kind {
            StatementKind::Expression(tree::Expression { kind: ExpressionKind::Call(call), .. }) => {
                call.name.text != "main"
            }
            kind => !matches!(kind, StatementKind::Error),
        };
        if let Some(Source::Function(main)) = main.map(|main| self.globals.units[main.index()].source)
            && let Some(statement) = self.globals.top_level.iter().map(|entry| entry.1).find(is_lost)
        {
            let warning =
                Diagnostic::new(Code::NeverRuns, "top-level statements never run", statement.span, "this is skipped");
            self.report(warning.label(main.name.span, "this runs instead").help("move them into `main`"));
        }
        self.globals.hooks = Hooks {
            start: main.or(top_level),
            has_main: main.is_some(),
            on_init: self.hook("on_init", &[], is_game),
            on_tick: self.hook("on_tick", &[Type::FLOAT], is_game),
            on_draw: self.hook("on_draw", &[], is_game),
            on_unload: self.hook("on_unload", &[], is_game),
        };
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
}
