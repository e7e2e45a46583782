//! Reads `topics.txt`: the manual's outline, and the entries that have no declaration to come from.

use crate::{Form, Kind, Receiver, Topic, unwrapped};

const TEXT: &str = include_str!("topics.txt");

pub fn written() -> Vec<Topic> {
    let mut topics = Vec::new();
    for page in TEXT.split("\n= ").skip(1) {
        let (page, rest) = page.split_once('\n').unwrap_or_default();
        topics.extend(rest.split("\n== ").skip(1).map(|text| topic(page, text)));
    }
    topics
}

fn topic(page: &'static str, text: &'static str) -> Topic {
    let mut parts = text.split("\n- ").map(|part| {
        let mut lines = part.lines();
        (lines.next().unwrap_or_default(), unwrapped(lines.map(str::trim)))
    });
    let (heading, introduction) = parts.next().unwrap_or_default();
    let (title, groups) = heading.split_once(": ").unwrap_or((heading, ""));
    let groups = groups.split_whitespace().collect();
    let mut topic = Topic { title: title.into(), introduction, entries: Vec::new(), page, groups };
    for (line, text) in parts {
        let (heading, signature) = line.split_once(": ").expect("an entry has a colon after its names");
        let words: Vec<&str> = heading.split(' ').collect();
        let kind = match words[0] {
            "function" => Kind::Function,
            "array" => Kind::Method(Receiver::Array),
            "map" => Kind::Method(Receiver::Map),
            "hook" => Kind::Hook,
            "keyword" => Kind::Keyword,
            "type" => Kind::Type,
            other => panic!("`{other}` is not a kind of entry"),
        };
        let entry = topic.entry(words[1], kind);
        entry.aliases.extend(words[2..].iter().map(|&alias| alias.into()));
        entry.forms.push(Form { signature: signature.into(), text });
    }
    topic
}

/// The topic for a list of builtins. A list that the outline does not know, such as a host's, gets one of its own.
pub fn of_group(topics: &mut Vec<Topic>, group: &'static str) -> usize {
    topics.iter().position(|topic| topic.groups.contains(&group)).unwrap_or_else(|| {
        let mut letters = group.chars();
        let title = letters.next().into_iter().collect::<String>() + &letters.as_str().to_lowercase().replace('_', " ");
        topics.push(Topic { title, page: "Games", groups: vec![group], ..Topic::default() });
        topics.len() - 1
    })
}
