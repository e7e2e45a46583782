//! A program's attributes, and the pieces of its code that become functions.

use ahash::AHashMap;
use chasm_syntax::tree::{self, Assignment, ExpressionKind, Item, Lifetime, Name, Statement, StatementKind};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Type;
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::Checker;
use crate::conversions::Expected;
use crate::generics::Bindings;
use crate::names::{ItemId, spelled_parameters};
use crate::typed::{self, AttributeId, FunctionId, Hooks};

/// Each call weighs every function of its name.
const MOST_OVERLOADS: usize = 500;
/// Each default is given all the parameters before it.
const MOST_PARAMETERS_WITH_DEFAULTS: usize = 64;

#[derive(Default)]
pub struct Globals<'a> {
    /// Indexed by `FunctionId`.
    pub units: Vec<Unit<'a>>,
    /// Each function's own unit. A generic one's has unknown type arguments, and never runs.
    templates: AHashMap<ItemId, FunctionId>,
    instances: AHashMap<(ItemId, Vec<Type>), FunctionId>,
    on_demand: AHashMap<Key, FunctionId>,
    pub attributes: Vec<Attribute<'a>>,
    /// Oldest first.
    attributes_by_name: AHashMap<&'a str, SmallVec<[AttributeId; 1]>>,
    /// Each with its module.
    pub top_level: Vec<(usize, &'a Statement)>,
    pub hooks: Hooks,
    /// See [`typed::Continuation`].
    pub progress: Option<AttributeId>,
    pub result: Option<AttributeId>,
    /// A definition is past a limit, so checking the code could take very long.
    pub is_past_limit: bool,
}

/// Code that becomes one function.
pub struct Unit<'a> {
    pub name: SmolStr,
    pub module: usize,
    pub source: Source<'a>,
    pub type_arguments: Bindings<'a>,
    pub parameters: Vec<Expected>,
    pub result: Expected,
    /// For a generic, the first call that asked for these arguments, and the unit that holds it.
    pub used_at: Option<(Span, FunctionId)>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Function(ItemId, &'a tree::Function),
    Initialiser(AttributeId),
    /// That of a field of this type.
    FieldDefault(Type, &'a tree::Expression),
    /// That of a parameter of this function, with the parameters before it.
    ParameterDefault(FunctionId, &'a [tree::Parameter], &'a tree::Expression),
    /// A new instance of a class.
    Zero,
    Caller,
    Stored(usize),
    Value(FunctionId),
    TopLevel,
}

/// A unit that is made when something needs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// The defaults of a struct's field and of a function's parameter.
    Field(Type, usize),
    Parameter(FunctionId, usize),
    Zero(Type),
    /// What calls the values of a function type.
    Caller(Type),
    /// A closure from the past.
    Stored(usize),
    /// A function as a value, which only a save or a reload may ask for.
    Value(FunctionId),
}

pub struct Attribute<'a> {
    pub name: &'a str,
    /// One from the past has none, unless it is initialised again each frame.
    pub declaration: Option<&'a Assignment>,
    /// Whether the type in `settled` holds.
    pub is_settled: bool,
    pub settled: typed::Attribute,
}

impl Globals<'_> {
    pub fn attribute(&self, id: AttributeId) -> &typed::Attribute {
        &self.attributes[id.index()].settled
    }
}

impl<'a> Unit<'a> {
    pub fn new(name: impl Into<SmolStr>, module: usize, source: Source<'a>) -> Self {
        let (type_arguments, parameters, result) = (Bindings::default(), Vec::new(), Type::VOID.into());
        Unit { name: name.into(), module, source, type_arguments, parameters, result, used_at: None }
    }

    pub fn function(&self) -> Option<&'a tree::Function> {
        if let Source::Function(_, function) = self.source { Some(function) } else { None }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn declare(&mut self, redeclares: bool) {
        // Initialisers get the first units, so that attributes have their types before functions use them.
        for index in 0..self.names.items.len() {
            let (module, Item::Statement(statement)) = self.names.items[index] else { continue };
            self.scope.module = module;
            if self.has_run(module) {
                self.declare_old_frame_attribute(module, statement);
            } else if !self.declare_attribute(module, statement, redeclares) {
                self.globals.top_level.push((module, statement));
            }
        }
        let count = self.names.items.len();
        let items = || (0..count).map(ItemId::new);
        items().for_each(|item| self.declare_function(item));
        match items().find_map(|item| self.passed_limit(item)) {
            Some(error) => {
                self.report(error);
                self.globals.is_past_limit = true;
            }
            None => items().for_each(|item| self.check_namesakes(item)),
        }
        self.scope.module = 0;
        self.find_hooks();
    }

    pub(crate) fn add_unit(&mut self, unit: Unit<'a>) -> FunctionId {
        self.globals.units.push(unit);
        FunctionId::new(self.globals.units.len() - 1)
    }

    /// It hides any earlier one of its name.
    pub(crate) fn add_attribute(&mut self, attribute: Attribute<'a>) {
        if !attribute.settled.is_variable() {
            let id = AttributeId::new(self.globals.attributes.len());
            self.globals.attributes_by_name.entry(attribute.name).or_default().push(id);
        }
        self.globals.attributes.push(attribute);
    }

    /// The latest of this name whose module passes the test.
    pub(crate) fn latest_attribute(&self, name: &str, test: impl Fn(usize) -> bool) -> Option<AttributeId> {
        self.globals.attributes_by_name.get(name)?.iter().copied().rfind(|&id| test(self.globals.attribute(id).module))
    }

    pub(crate) fn find_attribute(&self, name: &str) -> Option<AttributeId> {
        let is_seen = |module| self.names.sees(self.scope.module, module);
        self.latest_attribute(name, |module| is_seen(module) && !self.modules[module].is_standard)
            .or_else(|| self.latest_attribute(name, is_seen))
    }

    /// Says whether the statement is the declaration of an attribute.
    fn declare_attribute(&mut self, module: usize, statement: &'a Statement, redeclares: bool) -> bool {
        let Some((name, declaration)) = attribute_assignment(statement) else { return false };
        let annotation = &declaration.annotation;
        let last = annotation.ty.as_ref().map(|ty| ty.span).or(annotation.lifetime.map(|lifetime| lifetime.1));
        let span = declaration.target.span.to(last.unwrap_or(declaration.target.span));
        let mut lifetime = Lifetime::Script;
        let is_rival = |other| self.names.compete(module, other) && self.names.sees(module, other);
        if let Some(first) = self.latest_attribute(name, is_rival).map(|id| self.globals.attribute(id)) {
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
        // Its initialiser reports what is wrong with the annotation.
        let declared = annotation.ty.as_ref().map(|ty| self.quietly(|this| this.declared(ty, "")));
        let ty = declared.filter(|_| !self.is_damaged(span)).map_or(Type::UNKNOWN, |declared| declared.ty);
        let settled = typed::Attribute {
            initialiser: Some(self.add_unit(Unit::new(name, module, Source::Initialiser(id)))),
            first_value: declaration.value.span,
            is_standard: self.modules[module].is_standard,
            owner: self.names.owner(module).into(),
            module,
            atoms: declared.and_then(|declared| declared.atoms),
            ..typed::Attribute::new(name, span, ty, annotation.lifetime.map_or(lifetime, |written| written.0))
        };
        self.add_attribute(Attribute { name, declaration: Some(declaration), is_settled: declared.is_some(), settled });
        true
    }

    fn declare_old_frame_attribute(&mut self, module: usize, statement: &'a Statement) {
        if let Some((name, declaration)) = attribute_assignment(statement)
            && let Some(id) = self.find_attribute(name)
            && let old = self.globals.attribute(id)
            && (old.lifetime, old.first_value) == (Lifetime::Frame, declaration.value.span)
        {
            let initialiser = self.add_unit(Unit::new(name, module, Source::Initialiser(id)));
            let attribute = &mut self.globals.attributes[id.index()];
            (attribute.declaration, attribute.settled.initialiser) = (Some(declaration), Some(initialiser));
        }
    }

    fn declare_function(&mut self, item: ItemId) {
        let Item::Function(function) = self.names.item(item) else { return };
        let arguments = vec![Type::UNKNOWN; function.type_parameters.len()];
        let declare = |this: &mut Self| this.function_unit(item, function, function.name.text.clone(), &arguments);
        // A standard generic may name a type that only a game's host has, which matters only where it is used.
        let unit =
            if self.names.is_standard(item) && !arguments.is_empty() { self.quietly(declare) } else { declare(self) };
        self.check_operator(function, &unit.parameters);
        let id = self.add_unit(unit);
        self.globals.templates.insert(item, id);
    }

    fn function_unit(
        &mut self,
        item: ItemId,
        function: &'a tree::Function,
        name: SmolStr,
        arguments: &[Type],
    ) -> Unit<'a> {
        let ((parameters, result), type_arguments) =
            (self.signature(item, function, arguments), self.bindings(item, arguments));
        Unit {
            parameters,
            result,
            type_arguments,
            ..Unit::new(name, self.names.module(item), Source::Function(item, function))
        }
    }

    pub(crate) fn signature(
        &mut self,
        item: ItemId,
        function: &tree::Function,
        arguments: &[Type],
    ) -> (Vec<Expected>, Expected) {
        self.within(item, arguments, |this| {
            let declare = |parameter: &tree::Parameter| {
                let cause = Some((parameter.name.span.to(parameter.ty.span), "the parameter"));
                Expected { cause, ..this.declared(&parameter.ty, "") }
            };
            let parameters = function.parameters.iter().map(declare).collect();
            let result = match &function.result {
                Some(written) => Expected {
                    atoms: this.atoms_in(written),
                    code: Code::WrongResult,
                    ..Expected::because(this.result_type(written), written.span, "the function's result type")
                },
                None if this.is_damaged(function.name.span) => Type::UNKNOWN.into(),
                None => Type::VOID.into(),
            };
            (parameters, result)
        })
    }

    fn passed_limit(&self, item: ItemId) -> Option<Diagnostic> {
        let Item::Function(tree::Function { name, parameters, .. }) = self.names.item(item) else { return None };
        let error = |title: String, message: String| Diagnostic::new(Code::PastLimit, title, name.span, message);
        if parameters.len() > MOST_PARAMETERS_WITH_DEFAULTS && parameters.iter().any(|one| one.default.is_some()) {
            let message = format!("a function with defaults takes at most {MOST_PARAMETERS_WITH_DEFAULTS}");
            let error = error(format!("`{}` has too many parameters", name.text), message);
            return Some(error.help("pass a struct, whose fields can have defaults too"));
        }
        // A session keeps the definitions that it has replaced.
        let is_one_too_many = !self.is_continuing && self.names.anywhere(&name.text).get(MOST_OVERLOADS) == Some(&item);
        is_one_too_many.then(|| {
            error(format!("too many functions are named `{}`", name.text), format!("{MOST_OVERLOADS} come before it"))
                .help("write one generic function, or give some of them another name")
        })
    }

    /// Functions may share a name if their parameters differ. Two files may each declare a function of the host's.
    fn check_namesakes(&mut self, item: ItemId) {
        if !matches!(self.names.item(item), Item::Function(_) | Item::Extern(_)) {
            return;
        }
        let types =
            |item| self.globals.units[self.template(item).index()].parameters.iter().map(|parameter| parameter.ty);
        let spelled = |item, function| spelled_parameters(function, &self.modules[self.names.module(item)]);
        let clashes = |&other: &ItemId| match (self.names.item(item), self.names.item(other)) {
            (Item::Extern(_), Item::Extern(_)) => false,
            // In a session the later one wins.
            _ if self.has_run(self.names.module(other)) => false,
            (Item::Function(a), Item::Function(b)) if a.type_parameters.len() + b.type_parameters.len() == 0 => {
                types(item).eq(types(other))
            }
            (Item::Function(a), Item::Function(b)) => spelled(item, a) == spelled(other, b),
            _ => true,
        };
        if let Some(first) = self.names.namesakes(item).into_iter().take_while(|&other| other != item).find(clashes) {
            self.check_unique(self.names.name(item), self.names.name(first).span);
        }
    }

    pub(crate) fn template(&self, item: ItemId) -> FunctionId {
        self.globals.templates.get(&item).copied().unwrap_or_default()
    }

    pub(crate) fn instantiate(
        &mut self,
        item: ItemId,
        function: &'a tree::Function,
        arguments: Vec<Type>,
        span: Span,
    ) -> Option<FunctionId> {
        let key = (item, arguments);
        if let Some(&id) = self.globals.instances.get(&key) {
            return Some(id);
        }
        let name = self
            .instance_name(item, &key.1, self.globals.instances.len(), span)
            .map_err(|error| self.report(error))
            .ok()?;
        // What is wrong with its signature is reported with the rest of it.
        let unit = self.quietly(|this| this.function_unit(item, function, name, &key.1));
        let id = self.add_unit(Unit { used_at: Some((span, self.scope.unit)), ..unit });
        self.globals.instances.insert(key, id);
        Some(id)
    }

    /// Notes that the code being checked calls it.
    pub(crate) fn use_unit(&mut self, key: Key) -> FunctionId {
        let id = self.globals.on_demand.get(&key).copied().unwrap_or_else(|| {
            let unit = self.unit_for(key);
            self.add_unit(unit)
        });
        self.globals.on_demand.insert(key, id);
        self.scope.calls.push(id);
        id
    }

    fn unit_for(&self, key: Key) -> Unit<'a> {
        match key {
            Key::Field(owner, position)
                if let (Some(source), Some(fields)) = (self.source_of(owner), self.written_fields(owner))
                    && let Some(value) = &fields[position].default =>
            {
                let name = format!("the default of {}", fields[position].name.text);
                let type_arguments = self.bindings(source.item, &self.type_parts(owner));
                let unit = Unit::new(name, self.names.module(source.item), Source::FieldDefault(owner, value));
                Unit { type_arguments, result: source.parts[position], ..unit }
            }
            Key::Parameter(id, position)
                if let owner = &self.globals.units[id.index()]
                    && let Some(written) = owner.function().map(|function| &function.parameters)
                    && let Some(value) = &written[position].default =>
            {
                let name = format!("the default of {}", written[position].name.text);
                Unit {
                    type_arguments: owner.type_arguments.clone(),
                    parameters: owner.parameters[..position].into(),
                    result: owner.parameters[position],
                    used_at: owner.used_at,
                    ..Unit::new(name, owner.module, Source::ParameterDefault(id, &written[..position], value))
                }
            }
            Key::Zero(class) => Unit { result: class.into(), ..Unit::new("", 0, Source::Zero) },
            Key::Caller(function) if let Some((parameters, result)) = self.types.as_function(function) => {
                let parameters = [function].iter().chain(parameters).map(|&ty| ty.into()).collect();
                Unit { parameters, result: result.into(), ..Unit::new("", 0, Source::Caller) }
            }
            Key::Value(id) => Unit::new("", self.globals.units[id.index()].module, Source::Value(id)),
            Key::Stored(index) => self.stored_closures[index].unit(index),
            _ => unreachable!("only defaults that are written are asked for, and callers of functions"),
        }
    }

    pub(crate) fn function_names(&self) -> impl Iterator<Item = &str> {
        let builtins = self.overloads.keys().copied().filter(|name| !name.starts_with('_'));
        self.names.function_names(self.scope.module).chain(builtins).chain(crate::intrinsics::NAMES)
    }
}

fn attribute_assignment(statement: &Statement) -> Option<(&str, &Assignment)> {
    let StatementKind::Assign(assignment) = &statement.kind else { return None };
    let (ExpressionKind::Attribute(name), None) = (&assignment.target.kind, assignment.operator) else { return None };
    Some((name, assignment))
}
