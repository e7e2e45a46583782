//! Gives each closure that is kept its tag, and the name by which a reload or a save finds it again.

use std::sync::Arc;

use chasm_syntax::{Kind, raw_tokens};
use chasm_types::{Capture, ClosureName, ClosureType, Purpose, Type, TypeKind, Types};
use smol_str::SmolStr;

use crate::Checker;
use crate::declarations::Source;
use crate::names::{ItemId, spelled_parameters};
use crate::past::{StoredCapture, StoredClosure};
use crate::typed::{FunctionId, LocalId, Program, Storage};
use crate::units::Checked;

impl Checker<'_> {
    /// The types are the program's by now.
    pub(crate) fn tag_closures(&self, program: &mut Program, checked: &[Checked]) {
        let Program { types, functions, stored_closures, tasks, .. } = program;
        let mut names = tasks.as_mut().filter(|tasks| !tasks.calls.is_empty()).map(|tasks| &mut tasks.names);
        let mut stored: indexmap::IndexMap<(Type, usize), StoredClosure> = Default::default();
        for old in self.stored_closures.iter().map(|inherited| &inherited.converted) {
            let captures = old.captures.iter().map(|one| one.capture.clone()).collect();
            stored.insert((old.ty, add(types, old.ty, old.name.clone(), captures)), old.clone());
        }
        for ((id, function), checked) in (0..).map(FunctionId).zip(functions).zip(checked) {
            let (unit, total) = (&self.globals.units[id.index()], function.closures.len());
            if let Some(names) = &mut names {
                names.insert((id, None), whole_body("def", &self.unit_name(id, types)));
            } else if !function.closures.iter().any(|closure| closure.is_kept) {
                continue;
            }
            let both = function.closures.iter().zip(&checked.closures);
            let written = both.clone().filter(|(_, source)| source.function.is_none());
            let texts: Arc<[u64]> = written.map(|(closure, _)| hash(self.text(closure.span))).collect();
            let narrowed = both.flat_map(|(one, source)| source.present.iter().filter(|id| one.captures.contains(id)));
            let narrowed: ahash::AHashSet<LocalId> = narrowed.copied().collect();
            let mut literals = 0..;
            for (index, (closure, source)) in function.closures.iter_mut().zip(&checked.closures).enumerate() {
                let position = if source.function.is_none() { literals.next().unwrap_or(0) } else { 0 };
                let name = match (&source.function, unit.source) {
                    _ if !closure.is_kept && names.is_none() => continue,
                    (_, Source::Stored(old)) if index + 1 == total => self.stored_closures[old].converted.name.clone(),
                    (Some(function), _) => ClosureName::Function(function.clone()),
                    _ => ClosureName::Literal {
                        within: self.line_name(unit.source, source.module).unwrap_or_else(|| self.unit_name(id, types)),
                        position,
                        texts: texts.clone(),
                    },
                };
                if let Some(names) = &mut names {
                    let literal =
                        if let ClosureName::Function(name) = &name { whole_body("fn", name) } else { name.clone() };
                    names.insert((id, Some(index)), literal);
                }
                if !closure.is_kept {
                    continue;
                }
                let capture = |id: &LocalId| Capture {
                    name: function.locals[id.index()].name.clone(),
                    ty: function.locals[id.index()].stored_type(),
                    is_present: source.present.contains(id),
                    is_narrowed: narrowed.contains(id),
                    is_spare: false,
                };
                closure.tag = add(types, closure.ty, name.clone(), closure.captures.iter().map(capture).collect());
                if self.stores_closures {
                    let stored_capture = |id: &LocalId| StoredCapture {
                        capture: capture(id),
                        is_shared: function.locals[id.index()].storage != Storage::Value,
                        origin: checked.locals[id.index()].origin,
                    };
                    stored.entry((closure.ty, closure.tag)).or_insert_with(|| StoredClosure {
                        ty: closure.ty,
                        name,
                        around: unit.name.clone(),
                        written: source.written.clone().into_owned(),
                        module: source.module,
                        generation: self.modules[source.module].generation,
                        type_arguments: unit.type_arguments.iter().map(|&(name, ty)| (name.into(), ty)).collect(),
                        captures: closure.captures.iter().map(stored_capture).collect(),
                    });
                }
            }
        }
        stored_closures.extend(stored.into_values());
    }

    /// A function's name, with its file if another might have one of that name.
    pub(crate) fn qualified_name(&self, item: ItemId, name: &str) -> SmolStr {
        let module = self.names.module(item);
        let has_namesake = self.names.anywhere(&self.names.name(item).text).len() > 1;
        prefixed(
            if self.names.is_private(item) && has_namesake {
                self.modules[module].path
            } else {
                self.names.owner(module)
            },
            name,
        )
    }

    /// Each line of a session has a top level of its own.
    fn line_name(&self, source: Source, module: usize) -> Option<SmolStr> {
        let path = self.modules[module].path;
        (self.is_continuing && matches!(source, Source::TopLevel) && path.starts_with('<')).then(|| path.into())
    }

    fn unit_name(&self, id: FunctionId, types: &Types) -> SmolStr {
        let unit = &self.globals.units[id.index()];
        match unit.source {
            Source::Function(item, function) if self.names.namesakes(item).len() > 1 => {
                let parameters = spelled_parameters(function, &self.modules[unit.module]);
                self.qualified_name(item, &format!("{}({parameters})", unit.name))
            }
            Source::Function(item, _) => self.qualified_name(item, &unit.name),
            Source::ParameterDefault(function, ..) => prefixed(&self.unit_name(function, types), &unit.name),
            Source::FieldDefault(owner, _) => {
                prefixed(&prefixed(self.names.owner(unit.module), &types.name(owner)), &unit.name)
            }
            Source::Stored(old)
                if let ClosureName::Literal { within, .. } = &self.stored_closures[old].converted.name =>
            {
                within.clone()
            }
            _ => prefixed(self.names.owner(unit.module), &unit.name),
        }
    }
}

/// What the waits in a function, or in its value, stand within. No closure has such a name.
fn whole_body(word: &str, function: &str) -> ClosureName {
    ClosureName::Literal { within: format!("{word} {function}").into(), position: 0, texts: [0].into() }
}

fn prefixed(owner: &str, name: &str) -> SmolStr {
    if owner.is_empty() { name.into() } else { format!("{owner}: {name}").into() }
}

fn add(types: &mut Types, function: Type, name: ClosureName, captures: Vec<Capture>) -> usize {
    let environment = (!captures.is_empty()).then(|| {
        let fields = types.intern(TypeKind::Tuple(captures.iter().map(|capture| capture.ty).collect()));
        types.intern(TypeKind::Instance(Purpose::Captures, fields))
    });
    types.add_closure(function, ClosureType { name, captures, environment, is_current: true })
}

/// Of the code's tokens, without the layout. FNV-1a, unlike a library's hasher, is certain to stay as it is.
pub(crate) fn hash(text: &str) -> u64 {
    let tokens = raw_tokens(text).into_iter().filter(|token| token.kind != Kind::Newline);
    let bytes = tokens.flat_map(|token| text[token.span.range()].bytes()).filter(|&byte| byte != b'\r');
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
