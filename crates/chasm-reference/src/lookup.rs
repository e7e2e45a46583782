//! From a name as someone types it to entries.

use crate::{Entry, Kind, Receiver, Reference, Topic};

const MOST_SUGGESTIONS: usize = 8;

impl Reference {
    /// Everything of this name. `x.name` is a method or a module's function, and a type or module for `x` says which.
    pub fn find(&self, name: &str) -> Vec<&Entry> {
        let (qualifier, name) = split(name);
        let is_named = |entry: &&Entry| entry.names().any(|own| own == name || own.strip_prefix('@') == Some(name));
        let mut found: Vec<&Entry> = self.entries().filter(is_named).collect();
        if let Some(qualifier) = qualifier {
            let is_its = |entry: &Entry| matches!(entry.kind, Kind::Method(receiver) if receiver.is_called(qualifier));
            let is_owned =
                |entry: &Entry| entry.owner.as_ref().is_some_and(|owner| owner.eq_ignore_ascii_case(qualifier));
            prefer(&mut found, |entry| is_its(entry) || is_owned(entry) || entry.module == Some(qualifier));
            prefer(&mut found, |entry| matches!(entry.kind, Kind::Method(_)));
        }
        found
    }

    /// What `name(...)` calls, unless the program has a function of that name.
    pub fn function(&self, name: &str) -> Option<&Entry> {
        let is_called = |entry: &&Entry| match entry.kind {
            Kind::Method(receiver) => receiver.prefix().is_some_and(|prefix| name.starts_with(prefix)),
            kind => kind == Kind::Function,
        };
        self.find(name).into_iter().find(is_called)
    }

    pub fn method(&self, receiver: Receiver, name: &str) -> Option<&Entry> {
        self.find(name).into_iter().find(|entry| entry.kind == Kind::Method(receiver))
    }

    /// The topic or standard module with this title, in any letter case.
    pub fn topic(&self, title: &str) -> Option<&Topic> {
        let title = title.trim().replace(['_', '-'], " ");
        self.topics.iter().find(|topic| topic.title.replace('_', " ").eq_ignore_ascii_case(&title))
    }

    /// For a name that is unknown: the nearest spellings, or else names that contain it.
    pub fn nearest(&self, name: &str) -> Vec<&str> {
        let wanted = split(name).1.to_lowercase();
        let titles = self.topics.iter().map(|topic| topic.title.as_str());
        let furthest = (wanted.len() / 3).clamp(1, 3);
        let rank = |known: &str| {
            let known = known.to_lowercase();
            let is_comparable = known.len().abs_diff(wanted.len()) <= furthest;
            let distance = is_comparable.then(|| strsim::osa_distance(&wanted, &known)).filter(|&far| far <= furthest);
            distance.or((wanted.len() > 2 && known.contains(&wanted)).then_some(furthest + 1))
        };
        let names = self.entries().flat_map(Entry::names).chain(titles);
        let mut ranked: Vec<_> = names.filter_map(|known| Some((rank(known)?, known.len(), known))).collect();
        ranked.sort_unstable();
        ranked.dedup();
        let best = ranked.chunk_by(|a, b| a.0 == b.0).next().unwrap_or_default();
        best.iter().take(MOST_SUGGESTIONS).map(|ranked| ranked.2).collect()
    }
}

impl Receiver {
    fn is_called(self, name: &str) -> bool {
        let names: &[&str] = match self {
            Receiver::Array => &["array", "[]"],
            Receiver::Map => &["map"],
            Receiver::String => &["string", "str", "s"],
            Receiver::Builder => &["strbuild", "builder"],
            Receiver::Object(object) => &[object.name],
        };
        names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// What makes a function's name of a method's, for the types whose methods are functions too.
    pub(crate) fn prefix(self) -> Option<&'static str> {
        match self {
            Receiver::Array | Receiver::Map => None,
            Receiver::String => Some("str_"),
            Receiver::Builder => Some("str_builder_"),
            Receiver::Object(object) => Some(object.prefix),
        }
    }
}

/// What is before the last dot, and the name after it. Arguments are dropped, so that a pasted call works.
fn split(name: &str) -> (Option<&str>, &str) {
    let name = name.split('(').next().unwrap_or_default().trim();
    name.rsplit_once('.').map_or((None, name), |(qualifier, name)| (Some(qualifier), name))
}

/// Keeps the entries that pass, if any do.
fn prefer(found: &mut Vec<&Entry>, test: impl Fn(&Entry) -> bool) {
    if found.iter().any(|entry| test(entry)) {
        found.retain(|entry| test(entry));
    }
}
