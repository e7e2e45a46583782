//! The names that all of a program's code can see: functions and attributes.

use ahash::AHashMap;
use chasm_syntax::Span;
use chasm_syntax::tree::{self, Assignment, ExpressionKind, Item, Lifetime, Name, Statement, StatementKind};
use chasm_types::Type;

use crate::Checker;
use crate::typed::{self, AttributeId, FunctionId, Hooks};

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
    /// See [`typed::Continuation`].
    pub progress: Option<AttributeId>,
    pub result: Option<AttributeId>,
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

pub struct Attribute<'a> {
    pub name: &'a str,
    /// One from the past has none, unless it is initialised again each frame.
    pub declaration: Option<&'a Assignment>,
    /// Whether the initialiser has had its final check, and so the type in `settled` holds.
    pub is_settled: bool,
    pub settled: typed::Attribute,
}

impl Globals<'_> {
    pub fn attribute(&self, id: AttributeId) -> &typed::Attribute {
        &self.attributes[id.index()].settled
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn declare(&mut self, items: &[(usize, &'a Item)], redeclares: bool) {
        // Initialisers get the first units, so that attributes have their types before functions use them.
        for &(module, item) in items {
            let Item::Statement(statement) = item else { continue };
            if self.has_run(module) {
                self.declare_old_frame_attribute(module, statement);
            } else if !self.declare_attribute(module, statement, redeclares) {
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
            self.scope.module = module;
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

    pub(crate) fn add_unit(
        &mut self,
        module: usize,
        source: Source<'a>,
        parameters: Vec<Type>,
        result: Type,
    ) -> FunctionId {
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

    /// It hides any earlier one of its name.
    pub(crate) fn add_attribute(&mut self, attribute: Attribute<'a>) {
        let id = AttributeId::new(self.globals.attributes.len());
        if !attribute.settled.is_variable() {
            self.globals.namespaces[usize::from(attribute.settled.is_standard)].attributes.insert(attribute.name, id);
        }
        self.globals.attributes.push(attribute);
    }

    /// Says whether the statement is the declaration of an attribute.
    fn declare_attribute(&mut self, module: usize, statement: &'a Statement, redeclares: bool) -> bool {
        let Some((name, declaration)) = attribute_assignment(statement) else { return false };
        let annotation = &declaration.annotation;
        let last = annotation.ty.as_ref().map(|ty| ty.span).or(annotation.lifetime.map(|lifetime| lifetime.1));
        let span = declaration.target.span.to(last.unwrap_or(declaration.target.span));
        let mut lifetime = Lifetime::Script;
        if let Some(&first) = self.namespace(module).attributes.get(name) {
            let first = &self.globals.attributes[first.index()].settled;
            if first.inherited.is_none() || !(redeclares || last.is_some()) {
                // Annotated, and in another file, it is meant as an attribute of that file's own.
                let is_clash = last.is_some() && first.span.file != span.file;
                if is_clash {
                    self.check_unique(&Name { text: name.into(), span }, first.span);
                }
                return is_clash;
            }
            lifetime = first.lifetime;
        }
        let id = AttributeId::new(self.globals.attributes.len());
        let settled = typed::Attribute {
            initialiser: Some(self.add_unit(module, Source::Initialiser(id), Vec::new(), Type::VOID)),
            first_value: declaration.value.span,
            is_standard: self.modules[module].is_standard,
            ..typed::Attribute::new(
                name,
                span,
                Type::UNKNOWN,
                annotation.lifetime.map_or(lifetime, |written| written.0),
            )
        };
        self.add_attribute(Attribute { name, declaration: Some(declaration), is_settled: false, settled });
        true
    }

    fn declare_old_frame_attribute(&mut self, module: usize, statement: &'a Statement) {
        if let Some((name, declaration)) = attribute_assignment(statement)
            && let Some(&id) = self.namespace(module).attributes.get(name)
            && let old = &self.globals.attributes[id.index()].settled
            && (old.lifetime, old.first_value) == (Lifetime::Frame, declaration.value.span)
        {
            let initialiser = self.add_unit(module, Source::Initialiser(id), Vec::new(), Type::VOID);
            let attribute = &mut self.globals.attributes[id.index()];
            (attribute.declaration, attribute.settled.initialiser) = (Some(declaration), Some(initialiser));
        }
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
        own.chain(self.overloads.keys().copied().filter(|name| !name.starts_with('_'))).chain(crate::intrinsics::NAMES)
    }

    pub(crate) fn find_attribute(&self, name: &str) -> Option<AttributeId> {
        self.namespaces(self.scope.module).iter().find_map(|namespace| namespace.attributes.get(name)).copied()
    }
}

fn attribute_assignment(statement: &Statement) -> Option<(&str, &Assignment)> {
    let StatementKind::Assign(assignment) = &statement.kind else { return None };
    let (ExpressionKind::Attribute(name), None) = (&assignment.target.kind, assignment.operator) else { return None };
    Some((name, assignment))
}
