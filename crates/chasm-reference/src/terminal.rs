//! The reference as plain text.

use crate::{Entry, Kind, Reference, Topic, listed};

const WIDTH: usize = 100;

impl Reference {
    /// Whole lines on a name or a topic, or on all topics for an empty name. An error is a sentence for an unknown one.
    pub fn describe(&self, name: &str) -> Result<String, String> {
        if name.trim().is_empty() {
            return Ok(self.contents());
        }
        let entries = self.find(name).into_iter().map(Entry::plain_text);
        let methods =
            self.entries().filter(|entry| entry.owner.as_deref() == Some(name.trim())).map(Entry::plain_forms);
        let found: Vec<String> = entries.chain(methods).chain(self.topic(name).map(Topic::plain_text)).collect();
        if !found.is_empty() {
            return Ok(found.join("\n"));
        }
        let nearest = self.nearest(name);
        let help =
            if nearest.is_empty() { String::new() } else { format!("; did you mean {}?", listed(&nearest, "or")) };
        Err(format!("nothing is called `{}`{help}", name.trim()))
    }

    fn contents(&self) -> String {
        let topics = self.topics.iter().map(|topic| {
            let dot = |entry: &Entry| if let Kind::Method(_) = entry.kind { "." } else { "" };
            let mut names: Vec<String> = Vec::new();
            for name in topic.entries.iter().map(|entry| format!("{}{}", dot(entry), entry.name)) {
                names.extend((!names.contains(&name)).then_some(name));
            }
            format!("{}\n{}", topic.title, wrapped(&names.join(", "), "    "))
        });
        topics.collect()
    }
}

impl Topic {
    fn plain_text(&self) -> String {
        let entries = self.entries.iter().map(|entry| format!("\n{}", entry.plain_forms()));
        format!("{}\n{}{}", self.title, wrapped(&self.introduction, "    "), entries.collect::<String>())
    }
}

impl Entry {
    /// Whole lines: each signature with its text below it.
    pub fn plain_text(&self) -> String {
        self.plain_forms() + &wrapped(&self.notes().join(" "), "    ")
    }

    fn plain_forms(&self) -> String {
        let forms = self.paragraphs().map(|(signatures, text)| signatures.join("\n") + "\n" + &wrapped(text, "    "));
        let mut text: String = forms.collect();
        if self.members.iter().all(|member| member.text.is_empty()) {
            let members: Vec<&str> = self.members.iter().map(|member| member.signature.as_str()).collect();
            return text + &wrapped(&members.join(", "), "    ");
        }
        for member in &self.members {
            text += &(wrapped(&member.signature, "    ") + &wrapped(&member.text, "        "));
        }
        text
    }
}

fn wrapped(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
    let lines = text.lines().flat_map(|line| textwrap::wrap(line, &options));
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}
