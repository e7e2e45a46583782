//! Name resolution: which definitions each file sees. It comes before any type is known.
//!
//! Files that import one another plainly share a *namespace*. `import ... as` starts another, which sees nothing of its
//! importer, and so does each standard module. Within one, the program's own definitions hide the standard ones.

use ahash::AHashMap;
use chasm_syntax::tree::{Function, Item, Name};
use chasm_syntax::{Code, Diagnostic, Span};
use chasm_types::Identity;
use smallvec::SmallVec;

use crate::Module;

chasm_types::index_type! {
    /// A position in [`Names::items`].
    ItemId
}

pub type Found = SmallVec<[ItemId; 2]>;

#[derive(Default)]
pub struct Names<'a> {
    modules: &'a [Module<'a>],
    /// Each with its module, in the order of initialisation.
    pub items: Vec<(usize, &'a Item)>,
    /// For each namespace, whether it sees each module. The program's is the first.
    members: Vec<Vec<bool>>,
    /// The namespace in which each module looks names up.
    homes: Vec<usize>,
    /// Each with the module that declares it and the one that it names.
    aliases: Vec<(&'a Name, usize, usize)>,
    functions: AHashMap<&'a str, Found>,
    types: AHashMap<&'a str, Found>,
}

/// What stands before the dot in `name.function()`.
#[derive(Clone, Copy)]
pub struct Qualifier {
    pub module: usize,
    pub is_sealed: bool,
}

impl<'a> Names<'a> {
    /// An `extern fn` that has a builtin's name just means that builtin, unless the host has such a function.
    pub fn resolve(
        modules: &'a [Module<'a>],
        is_builtin: impl Fn(&str) -> bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Names<'a> {
        let mut names = Names { modules, items: items_in_order(modules), ..Names::default() };
        names.form_namespaces(diagnostics);
        names.drop_replaced_definitions();
        for index in 0..names.items.len() {
            let (module, item) = names.items[index];
            let Some((is_type, name)) = defined_name(item) else { continue };
            if matches!(item, Item::Extern(_)) && is_builtin(&name.text) {
                continue;
            }
            if is_type && let Some(&first) = names.rivals(&names.types, module, &name.text).first() {
                diagnostics.push(defined_twice(name, names.name(first).span));
                continue;
            }
            let table = if is_type { &mut names.types } else { &mut names.functions };
            table.entry(&name.text).or_default().push(ItemId::new(index));
        }
        names
    }

    fn form_namespaces(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let count = self.modules.len();
        let (mut is_imported, mut is_sealed) = (vec![false; count], vec![false; count]);
        for importer in 0..count {
            for (alias, imported) in self.modules[importer].imported() {
                is_imported[imported] = true;
                let Some(alias) = alias else { continue };
                is_sealed[imported] = true;
                let is_clash = |other: &&(&Name, usize, usize)| other.0.text == alias.text && other.2 != imported;
                let mut earlier = self.aliases.iter().rev().take_while(|other| other.1 == importer);
                diagnostics.extend(earlier.find(is_clash).map(|first| defined_twice(alias, first.0.span)));
                self.aliases.push((alias, importer, imported));
            }
        }
        let is_root = |&module: &usize| module == 0 || self.modules[module].is_root || !is_imported[module];
        let roots: Vec<usize> = (0..count).filter(is_root).filter(|&root| !self.modules[root].is_prelude).collect();
        let libraries = (0..count).filter(|&module| is_sealed[module]).map(|library| self.plainly_reached([library]));
        self.members = [self.plainly_reached(roots.iter().copied())].into_iter().chain(libraries).collect();
        let shared = self.members.len();
        for module in 0..count {
            let mut namespaces = (0..shared).filter(|&namespace| self.members[namespace][module]);
            // A file that several namespaces take in is open to none of them.
            let home = match (namespaces.next(), namespaces.next()) {
                _ if roots.binary_search(&module).is_ok() => 0,
                (Some(only), None) if !self.modules[module].is_standard => only,
                _ => {
                    self.members.push(self.plainly_reached([module]));
                    self.members.len() - 1
                }
            };
            self.homes.push(home);
        }
    }

    fn plainly_reached(&self, starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.modules.len()], Vec::from_iter(starts));
        while let Some(module) = pending.pop() {
            if !std::mem::replace(&mut is_reached[module], true) {
                pending
                    .extend(self.modules[module].imported().filter(|import| import.0.is_none()).map(|import| import.1));
            }
        }
        is_reached
    }

    /// In a session, a definition gives way to a later one of its name, unless that is an overload.
    fn drop_replaced_definitions(&mut self) {
        if self.modules.iter().all(|module| module.generation == self.modules[0].generation) {
            return;
        }
        let key = |&(module, item): &(usize, &'a Item)| {
            let (is_type, name) = defined_name(item)?;
            let file = &self.modules[module];
            let (is_private, parameters) = match item {
                Item::Function(function) => (function.is_private && !file.is_root, spelled_parameters(function, file)),
                _ => (false, String::new()),
            };
            let owner = if is_private || file.is_standard { Err(module) } else { Ok(self.homes[module]) };
            Some((owner, is_type, name.text.as_str(), parameters))
        };
        let keys: Vec<_> = self.items.iter().map(key).collect();
        let mut latest = AHashMap::with_capacity(keys.len());
        for (key, &(module, _)) in keys.iter().zip(&self.items).filter(|(key, _)| key.is_some()) {
            let generation = latest.entry(key).or_insert(0);
            *generation = self.modules[module].generation.max(*generation);
        }
        let mut keys = keys.iter();
        self.items.retain(|&(module, _)| {
            keys.next().and_then(|key| latest.get(key)).is_none_or(|&last| last == self.modules[module].generation)
        });
    }

    pub fn module(&self, id: ItemId) -> usize {
        self.items[id.index()].0
    }

    pub fn item(&self, id: ItemId) -> &'a Item {
        self.items[id.index()].1
    }

    pub fn name(&self, id: ItemId) -> &'a Name {
        defined_name(self.item(id)).expect("only definitions are looked up").1
    }

    pub fn is_private(&self, id: ItemId) -> bool {
        matches!(self.item(id), Item::Function(function) if function.is_private)
    }

    pub fn is_standard(&self, id: ItemId) -> bool {
        self.modules[self.module(id)].is_standard
    }

    pub fn sees(&self, from: usize, module: usize) -> bool {
        self.members[self.homes[from]][module]
    }

    pub fn home(&self, module: usize) -> usize {
        self.homes[module]
    }

    /// Whether a name cannot be defined in both modules.
    pub fn compete(&self, a: usize, b: usize) -> bool {
        self.modules[a].is_standard == self.modules[b].is_standard
            && self.members.iter().any(|members| members[a] && members[b])
    }

    /// What tells a module's attributes and closures from their namesakes, from one version of a program to the next.
    /// The program's own namespace needs nothing.
    pub fn owner(&self, module: usize) -> &'a str {
        if self.members[0][module] && !self.modules[module].is_standard { "" } else { self.modules[module].path }
    }

    /// Whether `importer` imports `module`, directly or not.
    pub fn imports(&self, importer: usize, module: usize) -> bool {
        self.plainly_reached([importer])[module]
    }

    fn rivals(&self, table: &AHashMap<&str, Found>, module: usize, name: &str) -> Found {
        table
            .get(name)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&other| self.compete(module, self.module(other)))
            .collect()
    }

    /// The functions of a name that could clash with this one, itself included.
    pub fn namesakes(&self, id: ItemId) -> Found {
        let mut found = self.rivals(&self.functions, self.module(id), &self.name(id).text);
        found.retain(|&mut other| {
            self.module(other) == self.module(id) || !(self.is_private(id) || self.is_private(other))
        });
        found
    }

    /// Every function of this name in the program, whoever sees it. That is how operators are found.
    pub fn anywhere(&self, name: &str) -> &[ItemId] {
        self.functions.get(name).map_or(&[], |found| found)
    }

    fn visible(&self, table: &AHashMap<&str, Found>, from: usize, name: &str) -> Found {
        let mut found: Found =
            table.get(name).into_iter().flatten().copied().filter(|&id| self.sees(from, self.module(id))).collect();
        if found.iter().any(|&id| !self.is_standard(id)) {
            found.retain(|id| !self.is_standard(*id));
        }
        found
    }

    /// The overloads that a name means in a module. Another file's `defp` counts only if there is nothing else.
    pub fn functions(&self, from: usize, name: &str) -> Found {
        let mut found = self.visible(&self.functions, from, name);
        let is_open = |id: ItemId| !self.is_private(id) || self.is_same_file(self.module(id), from);
        if found.iter().any(|&id| is_open(id)) {
            found.retain(|id| is_open(*id));
        }
        found
    }

    /// A session's lines count as one file.
    pub fn is_same_file(&self, a: usize, b: usize) -> bool {
        a == b || (self.modules[a].is_root && self.modules[b].is_root)
    }

    pub fn prelude_type(&self, name: &str) -> Option<ItemId> {
        self.types.get(name)?.iter().copied().find(|&id| self.modules[self.module(id)].is_prelude)
    }

    /// The functions that are written in Chasm and need no import.
    pub fn prelude(&self, name: &str) -> Found {
        let is_offered = |&id: &ItemId| self.modules[self.module(id)].is_prelude && !self.is_private(id);
        self.anywhere(name).iter().copied().filter(is_offered).collect()
    }

    pub fn find_type(&self, from: usize, name: &str) -> Option<ItemId> {
        self.visible(&self.types, from, name).first().copied()
    }

    pub fn find_identity(&self, identity: &Identity) -> Option<ItemId> {
        self.types
            .get(identity.name.as_str())?
            .iter()
            .copied()
            .find(|&id| self.owner(self.module(id)) == identity.owner)
    }

    /// The alias of this name that a module sees, with the module that it names.
    pub fn alias(&self, from: usize, name: &str) -> Option<(&'a Name, usize)> {
        let aliases = self.aliases.iter().filter(|alias| alias.0.text == name && self.sees(from, alias.1));
        aliases.max_by_key(|alias| alias.1 == from).map(|alias| (alias.0, alias.2))
    }

    /// The modules that a name before a dot could mean: an alias, or else the plainly imported files of that name.
    pub fn qualifiers(&self, from: usize, name: &str) -> SmallVec<[Qualifier; 1]> {
        if let Some((_, module)) = self.alias(from, name) {
            return [Qualifier { module, is_sealed: true }].into();
        }
        let is_it = |&module: &usize| self.modules[module].name == name && self.sees(from, module);
        (0..self.modules.len()).filter(is_it).map(|module| Qualifier { module, is_sealed: false }).collect()
    }

    /// Whether `qualifier.name` can reach what `module` defines: its own file, or all of a sealed library.
    pub fn offers(&self, qualifier: Qualifier, module: usize) -> bool {
        let is_library = qualifier.is_sealed && !self.modules[module].is_standard;
        module == qualifier.module || (is_library && self.sees(qualifier.module, module))
    }

    pub fn functions_in(&self, qualifier: Qualifier, name: &str) -> Found {
        self.anywhere(name).iter().copied().filter(|&id| self.offers(qualifier, self.module(id))).collect()
    }

    pub fn type_in(&self, qualifier: Qualifier, name: &str) -> Option<ItemId> {
        self.types.get(name)?.iter().copied().find(|&id| self.offers(qualifier, self.module(id)))
    }

    /// The alias through which a module could reach a name.
    pub fn sealed_away(&self, from: usize, name: &str) -> Option<&'a str> {
        let mut definitions = self.anywhere(name).iter().chain(self.types.get(name).into_iter().flatten());
        definitions.find_map(|&id| {
            let offers =
                |alias: &&(&'a Name, usize, usize)| self.sees(from, alias.1) && self.sees(alias.2, self.module(id));
            self.aliases.iter().find(offers).map(|alias| alias.0.text.as_str())
        })
    }

    /// The names that a module can write before a dot, with what they mean.
    pub fn module_names(&self, from: usize) -> Vec<(&'a str, usize)> {
        let aliases = self.aliases.iter().filter(|alias| self.sees(from, alias.1));
        let plain = (0..self.modules.len()).filter(|&module| self.sees(from, module) && !self.modules[module].is_root);
        let plain = plain.map(|module| (self.modules[module].name, module));
        aliases.map(|alias| (alias.0.text.as_str(), alias.2)).chain(plain).collect()
    }

    pub fn function_names(&self, from: usize) -> impl Iterator<Item = &'a str> {
        let is_word = |name: &&str| name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        self.functions.keys().copied().filter(is_word).filter(move |name| !self.functions(from, name).is_empty())
    }

    pub fn type_names(&self, from: usize) -> impl Iterator<Item = &'a str> {
        self.types.keys().copied().filter(move |name| self.find_type(from, name).or(self.prelude_type(name)).is_some())
    }
}

impl<'a> Module<'a> {
    pub(crate) fn declares_extern(&self, name: &str) -> bool {
        self.parsed.items.iter().any(|item| matches!(item, Item::Extern(external) if external.name.text == name))
    }

    /// The imports that were found, each with its alias.
    fn imported(&self) -> impl Iterator<Item = (Option<&'a Name>, usize)> + use<'a> {
        let written = self.parsed.items.iter().filter_map(|item| match item {
            Item::Import(import) => Some(import.alias.as_ref()),
            _ => None,
        });
        written.zip(self.imports).filter_map(|(alias, &module)| Some((alias, module?)))
    }
}

/// With whether it is a type, since functions have names of their own.
pub fn defined_name(item: &Item) -> Option<(bool, &Name)> {
    match item {
        Item::Function(function) => Some((false, &function.name)),
        Item::Extern(external) => Some((false, &external.name)),
        Item::Struct(definition) => Some((true, &definition.name)),
        Item::Enum(definition) => Some((true, &definition.name)),
        Item::Import(_) | Item::Statement(_) => None,
    }
}

/// The parameters' types as they are written, without spaces.
pub fn spelled_parameters(function: &Function, module: &Module) -> String {
    let types = function.parameters.iter().map(|parameter| &module.text[parameter.ty.span.range()]);
    types.collect::<Vec<_>>().join(",").replace(char::is_whitespace, "")
}

pub fn defined_twice(name: &Name, first: Span) -> Diagnostic {
    Diagnostic::new(Code::DefinedTwice, format!("`{}` is defined twice", name.text), name.span, "again here")
        .label(first, "first here")
        .help("rename or remove one of them")
}

/// Each item with its module, an imported file's items standing in for its first import. The standard library comes
/// first, so that its attributes are there for every initialiser.
fn items_in_order<'a>(modules: &'a [Module]) -> Vec<(usize, &'a Item)> {
    let mut items = Vec::new();
    let mut is_entered = vec![false; modules.len()];
    let cursor = |module: usize| (module, modules[module].parsed.items.iter(), modules[module].imports.iter());
    let mut stack = Vec::new();
    for root in 0..modules.len() {
        stack.extend((!std::mem::replace(&mut is_entered[root], true)).then(|| cursor(root)));
        while let Some((module, rest, imports)) = stack.last_mut() {
            match rest.next() {
                None => _ = stack.pop(),
                Some(Item::Import(_)) => {
                    if let Some(&Some(imported)) = imports.next()
                        && !std::mem::replace(&mut is_entered[imported], true)
                    {
                        stack.push(cursor(imported));
                    }
                }
                Some(item) => items.push((*module, item)),
            }
        }
    }
    items.sort_by_key(|&(module, _)| !modules[module].is_standard);
    items
}
