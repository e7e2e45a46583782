//! Entries from the source of a standard module: each public definition, with the comment above or beside it.

use chasm_syntax::tree::{ExpressionKind, Item, StatementKind, TypeNameKind};
use chasm_syntax::{Declaration, FileId, Member, Span};

use crate::{Form, Kind, Receiver, Topic, comment_lines, unwrapped};

pub const PAGE: &str = "Standard modules";

pub fn topic(module: &'static str, source: &str) -> Topic {
    let source = Source(source);
    let header = source.0.lines().map_while(|line| line.strip_prefix('#'));
    let mut topic = Topic { title: module.into(), introduction: unwrapped(header), page: PAGE, ..Topic::default() };
    for item in &chasm_syntax::parse(source.0, FileId(0)).items {
        let Some((span, kind, signature, members)) = source.definition(item) else { continue };
        let (name, text) = (source.text(span), source.comment(span));
        // A module's own state is marked by an underscore, or by having no comment.
        if name.trim_start_matches('@').starts_with('_') || kind == Kind::Attribute && text.is_empty() {
            continue;
        }
        let is_type = |name: &&str| topic.entries.iter().any(|entry| entry.kind == Kind::Type && entry.name == *name);
        let entry = topic.owned_entry(name, kind, first_type(item).filter(is_type).map(String::from));
        entry.forms.push(Form { signature, text });
        (entry.module, entry.members) = (Some(module), members);
    }
    topic
}

/// That of a module which needs no import.
pub fn prelude(page: &'static str, title: &'static str, source: &str) -> Topic {
    let mut topic = Topic { page, ..topic(title, source) };
    topic.entries.retain(|entry| entry.kind != Kind::Attribute);
    topic.entries.iter_mut().for_each(|entry| entry.module = None);
    topic
}

/// Adds the methods that are written in Chasm to the topic that has the built-in ones.
pub fn add_array_methods(topic: &mut Topic) {
    let source = Source(chasm_stdlib::PRELUDE.1);
    let items = chasm_syntax::parse(source.0, FileId(0)).items;
    for method in items.iter().filter_map(|item| Declaration::of(item, source.0)).filter(|one| one.keyword == "def") {
        let signature = signature(&format!("array.{}", method.name.text), &method.members[1..], &method);
        let form = Form { signature, text: source.comment(method.name.span) };
        topic.entry(&method.name.text, Kind::Method(Receiver::Array)).forms.push(form);
    }
}

/// The name of the type of a function's first parameter.
fn first_type(item: &Item) -> Option<&str> {
    let Item::Function(function) = item else { return None };
    if let TypeNameKind::Named(path) = &function.parameters.first()?.ty.kind { Some(&path.name.text) } else { None }
}

fn signature(title: &str, parameters: &[Member], function: &Declaration) -> String {
    let parameters: Vec<&str> = parameters.iter().map(|parameter| parameter.text.as_str()).collect();
    let result = function.result.as_ref().map(|ty| format!(" :: {ty}")).unwrap_or_default();
    format!("{title}({}){result}", parameters.join(", "))
}

struct Source<'a>(&'a str);

impl Source<'_> {
    /// Where a public item's name is, with its kind, signature and members.
    fn definition(&self, item: &Item) -> Option<(Span, Kind, String, Vec<Form>)> {
        match item {
            Item::Function(function) if !function.is_private => {
                let written = Declaration::of(item, self.0)?;
                Some((
                    function.name.span,
                    Kind::Function,
                    signature(&written.title(), &written.members, &written),
                    Vec::new(),
                ))
            }
            Item::Struct(_) | Item::Enum(_) => {
                let written = Declaration::of(item, self.0)?;
                let public = written.members.iter().filter(|member| !member.text.starts_with('_'));
                let members = public.map(|one| Form { signature: one.text.clone(), text: self.comment(one.name.span) });
                let keyword = if written.keyword == "defclass" { "defclass " } else { "" };
                Some((written.name.span, Kind::Type, keyword.to_owned() + &written.title(), members.collect()))
            }
            Item::Statement(statement) => {
                let StatementKind::Assign(assignment) = &statement.kind else { return None };
                let ExpressionKind::Attribute(name) = &assignment.target.kind else { return None };
                let value = self.text(assignment.value.span);
                let signature = if value.contains('\n') { name.to_string() } else { format!("{name} = {value}") };
                Some((assignment.target.span, Kind::Attribute, signature, Vec::new()))
            }
            _ => None,
        }
    }

    fn comment(&self, name: Span) -> String {
        unwrapped(comment_lines(self.0, name.start as usize).into_iter())
    }

    fn text(&self, span: Span) -> &str {
        &self.0[span.range()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn public_definitions_take_their_comments() {
        let source = "# Dice,\n# mostly.\n#\n#   roll(6)\n\n@SIDES = 6  # The usual die.\n@state = 0\n\n\
            # A die.\ndefstruct Die do\n  sides :: int = 6  # At least 2.\n  # The last roll.\n  face :: int\nend\n\n\
            # Luck.\nenum Luck { Good(int), Bad }\n\n\
            # Rolls\n# one.\ndef roll(die :: Die,\n  n :: int) :: (int, int) do return n, n end\n\n\
            # Private.\ndefp helper() do end\n\n\
            # A bag.\ndefclass Bag[T] do\n  _items :: []T\nend\n\n\
            # Draws.\ndef draw[T](bag :: ref Bag[T], test :: fn(T) -> bool = any) :: ?T do nil end\n\n\
            # Adds.\ndef +(a :: Die, b :: Die) :: int do 0 end\n# Too.\ndef +(a :: Die, b :: int) do end\n";
        let topic = topic("dice", source);
        assert_eq!(topic.introduction, "Dice, mostly.\n\n    roll(6)");
        let forms = topic.entries.iter().flat_map(|entry| entry.forms.iter().chain(&entry.members));
        assert_eq!(
            forms.map(|form| (form.signature.as_str(), form.text.as_str())).collect::<Vec<_>>(),
            [
                ("@SIDES = 6", "The usual die."),
                ("Die", "A die."),
                ("sides :: int = 6", "At least 2."),
                ("face :: int", "The last roll."),
                ("Luck", "Luck."),
                ("Good(int)", ""),
                ("Bad", ""),
                ("roll(die :: Die, n :: int) :: (int, int)", "Rolls one."),
                ("defclass Bag[T]", "A bag."),
                ("draw[T](bag :: ref Bag[T], test :: fn(T) -> bool = any) :: ?T", "Draws."),
                ("+(a :: Die, b :: Die) :: int", "Adds."),
                ("+(a :: Die, b :: int)", "Too."),
            ]
        );
    }
}
