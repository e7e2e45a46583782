//! The reference as the manual's pages.

use crate::{Form, Kind, Reference, Topic, listed};

/// A page of the manual.
pub struct Page {
    pub file_name: String,
    pub text: String,
}

impl Reference {
    /// The pages, and a `README.md` that lists their topics.
    pub fn pages(&self) -> Vec<Page> {
        let mut titles: Vec<&str> = Vec::new();
        for topic in &self.topics {
            titles.extend((!titles.contains(&topic.page)).then_some(topic.page));
        }
        let mut contents = "# Reference\n\nEvery name that Chasm provides. Only a standard module needs an import. \
            `chasm doc NAME` shows the same in a terminal.\n\n| Page | Topics |\n|---|---|\n"
            .to_string();
        let mut pages = Vec::new();
        for title in titles {
            let (file_name, topics) = (anchor(title) + ".md", self.topics.iter().filter(|topic| topic.page == title));
            let link = |topic: &Topic| format!("[{}]({file_name}#{})", topic.title, anchor(&topic.title));
            let links: Vec<String> = topics.clone().map(link).collect();
            contents += &format!("| [{title}]({file_name}) | {} |\n", links.join(", "));
            let text = format!("# Reference: {}\n", title.to_lowercase()) + &topics.map(section).collect::<String>();
            pages.push(Page { file_name, text });
        }
        pages.push(Page { file_name: "README.md".into(), text: contents });
        pages
    }
}

fn anchor(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

fn section(topic: &Topic) -> String {
    let mut text = format!("\n## {}\n\n", topic.title);
    if !topic.introduction.is_empty() {
        text += &format!("{}\n\n", topic.introduction);
    }
    text += "| Written | Meaning |\n|---|---|\n";
    for entry in &topic.entries {
        // The introduction says once that each method is a function too.
        let prefix = if let Kind::Method(receiver) = entry.kind { receiver.prefix() } else { None };
        let aliases: Vec<_> =
            entry.aliases.iter().filter(|alias| prefix.is_none_or(|p| !alias.starts_with(p))).collect();
        let mut more = if aliases.is_empty() { String::new() } else { format!(" Also {}.", listed(&aliases, "and")) };
        if !entry.members.is_empty() {
            more += &format!("<br>{}", members(&entry.members));
        }
        for (signatures, meaning) in entry.paragraphs() {
            let written = format!("`{}`", signatures.join("`<br>`"));
            text += &format!("| {} | {} |\n", cell(&written), cell(&(meaning.to_owned() + &std::mem::take(&mut more))));
        }
    }
    text
}

/// On one line, unless any has something to say.
fn members(members: &[Form]) -> String {
    let separator = if members.iter().all(|member| member.text.is_empty()) { ", " } else { "<br>" };
    let members = members.iter().map(|member| format!("`{}` {}", member.signature, member.text).trim_end().to_owned());
    members.collect::<Vec<_>>().join(separator)
}

fn cell(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.is_empty());
    let lines = lines.map(|line| line.strip_prefix("    ").map_or(line.into(), |code| format!("`{code}`")));
    lines.collect::<Vec<String>>().join("<br>").replace('|', "\\|")
}
