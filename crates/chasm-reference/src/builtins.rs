//! Entries from the declarations of builtins, and for the structs and atoms that those use.

use chasm_types::{AtomSet, Declared, Passed, Signature, Type};

use crate::{Form, Kind, Receiver, Topic, topics, unwrapped};

pub fn add(topics: &mut Vec<Topic>, signature: &'static Signature) {
    if signature.is_internal() {
        return;
    }
    let index = topics::of_group(topics, signature.group);
    let declaration = signature.to_string();
    let (name, kind, shown) = match as_method(signature) {
        Some((receiver, variable, name)) => {
            let parameters = &declaration[signature.name().len() + 1..];
            let rest = parameters[parameters.find([',', ')']).unwrap_or_default()..].trim_start_matches(", ");
            (name, Kind::Method(receiver), format!("{variable}.{name}({rest}"))
        }
        None => (signature.name(), Kind::Function, declaration),
    };
    let entry = topics[index].entry(name, kind);
    // Overloads that say the same stay together, to say it once.
    let text = unwrapped(signature.documentation.lines());
    let place = entry.forms.iter().rposition(|form| form.text == text).map_or(entry.forms.len(), |twin| twin + 1);
    entry.forms.insert(place, Form { signature: shown, text });
    let prefix = &signature.name()[..signature.name().len() - name.len()];
    for alias in signature.names.iter().flat_map(|&whole| [whole.strip_prefix(prefix).unwrap_or(whole), whole]) {
        if !entry.names().any(|known| known == alias) {
            entry.aliases.push(alias.into());
        }
    }
    for parameter in signature.parameters() {
        match parameter.passed {
            Passed::Code(set) => add_atoms(topics, index, set),
            _ => add_records(topics, index, parameter.ty()),
        }
    }
    add_records(topics, index, signature.result);
}

/// What it is a method of, a variable to stand for that, and its name after the dot.
fn as_method(signature: &Signature) -> Option<(Receiver, &'static str, &'static str)> {
    let first = signature.parameters().next()?;
    let (receiver, variable) = match first.ty() {
        Declared::Plain(Type::STRING) => (Receiver::String, first.name),
        Declared::Plain(Type::BUILDER) => (Receiver::Builder, "builder"),
        Declared::Object(object) => (Receiver::Object(object), first.name.get(..1).unwrap_or(first.name)),
        _ => return None,
    };
    Some((receiver, variable, signature.name().strip_prefix(receiver.prefix()?)?))
}

/// A type goes with the first builtin that uses it.
fn add_type(topics: &mut [Topic], index: usize, name: &str, text: String, members: Vec<Form>) {
    if !topics.iter().flat_map(|topic| &topic.entries).any(|entry| entry.kind == Kind::Type && entry.name == name) {
        let entry = topics[index].entry(name, Kind::Type);
        (entry.forms, entry.members) = (vec![Form { signature: name.into(), text }], members);
    }
}

fn add_atoms(topics: &mut [Topic], index: usize, set: &AtomSet) {
    let members = set.members.iter().map(|(name, _)| Form { signature: format!(":{name}"), text: String::new() });
    add_type(topics, index, set.noun, "One of these atoms, or its int.".into(), members.collect());
}

fn add_records(topics: &mut [Topic], index: usize, ty: Declared) {
    match ty {
        Declared::Plain(_) | Declared::Object(_) | Declared::Map(..) | Declared::Enum(_) | Declared::Function(..) => {}
        Declared::Array(element) | Declared::Optional(element) => add_records(topics, index, *element),
        Declared::Tuple(parts) => parts.iter().for_each(|&part| add_records(topics, index, part)),
        Declared::Record(record) => {
            let fields = record.fields.iter().map(|field| Form {
                signature: format!("{} :: {}", field.name, field.ty),
                text: unwrapped(field.documentation.lines()),
            });
            add_type(topics, index, record.name, unwrapped(record.documentation.lines()), fields.collect());
            record.fields.iter().for_each(|field| add_records(topics, index, field.ty));
        }
    }
}
