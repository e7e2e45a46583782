//! Entries from the source of a standard module: each public definition, with the comment above or beside it.

use chasm_syntax::tree::{ExpressionKind, Function, Item, StatementKind, TypeName};
use chasm_syntax::{FileId, Span};

use crate::{Form, Kind, Topic, comment_lines, unwrapped};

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
        let entry = topic.entry(name, kind);
        entry.forms.push(Form { signature, text });
        (entry.module, entry.members) = (Some(module), members);
    }
    topic
}

struct Source<'a>(&'a str);

impl Source<'_> {
    /// Where a public item's name is, with its kind, signature and members.
    fn definition(&self, item: &Item) -> Option<(Span, Kind, String, Vec<Form>)> {
        match item {
            Item::Function(function) if !self.before(function.name.span).trim_end().ends_with("defp") => {
                Some((function.name.span, Kind::Function, self.signature(function), Vec::new()))
            }
            Item::Struct(definition) => {
                let fields = definition.fields.iter().filter(|field| !field.name.text.starts_with('_')).map(|field| {
                    let default = field.default.as_ref().map(|value| format!(" = {}", self.text(value.span)));
                    let (name, ty) = (&field.name.text, self.text(field.ty.span));
                    let signature = format!("{name} :: {ty}{}", default.unwrap_or_default());
                    Form { signature, text: self.comment(field.name.span) }
                });
                Some((definition.name.span, Kind::Type, definition.name.text.to_string(), fields.collect()))
            }
            Item::Enum(definition) => {
                let variants = definition.variants.iter().map(|(name, payload)| {
                    let types: Vec<&str> = payload.iter().map(|ty| self.text(ty.span)).collect();
                    let payload = if types.is_empty() { String::new() } else { format!("({})", types.join(", ")) };
                    Form { signature: format!("{}{payload}", name.text), text: self.comment(name.span) }
                });
                Some((definition.name.span, Kind::Type, definition.name.text.to_string(), variants.collect()))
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

    fn signature(&self, function: &Function) -> String {
        let annotation = |ty: &TypeName| format!(" :: {}", self.text(ty.span));
        let parameters: Vec<String> =
            function.parameters.iter().map(|one| format!("{}{}", one.name.text, annotation(&one.ty))).collect();
        let result = function.result.as_ref().map(annotation).unwrap_or_default();
        format!("{}({}){result}", function.name.text, parameters.join(", "))
    }

    fn comment(&self, name: Span) -> String {
        unwrapped(comment_lines(self.0, name.start as usize).into_iter())
    }

    fn before(&self, span: Span) -> &str {
        &self.0[..span.range().start]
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
            # Private.\ndefp helper() do end\n";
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
            ]
        );
    }
}
