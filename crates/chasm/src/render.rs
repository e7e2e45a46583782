//! Diagnostics and faults as text, through ariadne.

use std::fmt::{Display, Write};
use std::ops::Range;

use ariadne::{Cache, Config, IndexType, Label, ReportKind, Source};
use chasm_syntax::{Diagnostic, FileId, Severity, Span};
use chasm_types::TASKS_MODULE;
use std::path::Path;

use crate::Sources;

/// Later messages are only counted.
const MOST_SHOWN: usize = 50;
/// Only excerpts are shown of a longer line, which would fill the screen, and of one that would control a terminal.
const LONGEST_QUOTED_LINE: usize = 400;
const EXCERPT_LENGTH: usize = 60;
const LONGEST_MESSAGE: usize = 600;
/// Of a longer call stack, only the two ends are shown.
const MOST_FRAMES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Color {
    Never,
    Always,
}

struct Renderer<'a> {
    sources: &'a Sources,
    /// Each file's lines, found when they are first needed.
    lines: ahash::AHashMap<FileId, Source<&'a str>>,
    color: Color,
    text: String,
}

pub fn diagnostics(diagnostics: &[Diagnostic], sources: &Sources, color: Color) -> String {
    let mut renderer = Renderer::new(sources, color);
    for diagnostic in diagnostics.iter().take(MOST_SHOWN) {
        let kind = if diagnostic.severity() == Severity::Error { ReportKind::Error } else { ReportKind::Warning };
        let labels: Vec<(Span, &str)> =
            diagnostic.labels.iter().map(|label| (label.span, label.message.as_str())).collect();
        renderer.report(kind, Some(diagnostic.code_text()), &diagnostic.title, &labels, diagnostic.help.as_deref());
    }
    if diagnostics.len() > MOST_SHOWN {
        _ = writeln!(renderer.text, "... and {} more", diagnostics.len() - MOST_SHOWN);
    }
    renderer.text
}

/// `frames` are the active functions, the place in each and the lines that list its locals, innermost first.
pub fn fault(
    message: &str,
    frames: &[(&str, Span, &str)],
    origins: &[String],
    sources: &Sources,
    color: Color,
) -> String {
    // Of the code that runs tasks, only the place where each one begins is shown, as where it was started.
    let runs_tasks =
        |span: Span| sources.file(span.file).is_standard() && sources.file(span.file).path == Path::new(TASKS_MODULE);
    let (mut origins, mut started) = (origins.iter(), Vec::new());
    let mut shown = Vec::new();
    for &(name, span, locals) in frames {
        match name {
            _ if !runs_tasks(span) => shown.push((name, span, locals)),
            "resume" => started.extend(origins.next().map(|origin| (shown.len(), origin))),
            _ => {}
        }
    }
    let (frames, mut started, mut listed) = (&shown[..], started.into_iter().peekable(), 0);
    // The line to look at is the program's own, not one of the standard library's.
    let is_own = |frame: &(&str, Span, &str)| !sources.file(frame.1.file).is_standard();
    let position = frames.iter().position(is_own).unwrap_or(0);
    let Some(&(_, span, _)) = frames.get(position) else { return format!("Fault: {message}\n") };
    let label = if position == 0 { "here" } else { "inside this call" };
    let mut renderer = Renderer::new(sources, color);
    renderer.report(ReportKind::Custom("Fault", ariadne::Color::Red), None, message, &[(span, label)], None);
    renderer.text.push_str("Call stack, innermost first:\n");
    let mut runs = Vec::new();
    for run in frames.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        // The turns of a recursion have locals of their own, but a deep one shows only the innermost's.
        runs.extend(run.chunk_by(|a, b| run.len() > MOST_FRAMES || a.2 == b.2));
    }
    for (index, run) in runs.iter().enumerate() {
        let origins = Vec::from_iter(std::iter::from_fn(|| started.next_if(|task| task.0 <= listed)));
        listed += run.len();
        if index < MOST_FRAMES / 2 || index + MOST_FRAMES / 2 >= runs.len() {
            if let Some((_, origin)) = origins.first() {
                _ = writeln!(renderer.text, "  in a task started at {}", sources.beside_main(origin).display());
            }
            let (place, times) = (
                place(run[0].1, sources),
                if run.len() > 1 { format!(" ({} times)", run.len()) } else { String::new() },
            );
            _ = writeln!(renderer.text, "  in {} at {place}{times}", shortened(run[0].0));
            renderer.text.push_str(run[0].2);
        } else if index == MOST_FRAMES / 2 {
            let left_out: usize = runs[index..runs.len() - MOST_FRAMES / 2].iter().map(|run| run.len()).sum();
            _ = writeln!(renderer.text, "  ... {left_out} more calls");
        }
    }
    renderer.text
}

/// Cuts short the texts that quote a very long name, for those who show a diagnostic in a way of their own.
pub fn shorten(diagnostic: &mut Diagnostic) {
    let labels = diagnostic.labels.iter_mut().map(|label| &mut label.message);
    labels.chain([&mut diagnostic.title]).chain(&mut diagnostic.help).for_each(|text| *text = shortened(text));
}

fn shortened(message: &str) -> String {
    let end = message.floor_char_boundary(LONGEST_MESSAGE);
    format!("{}{}", &message[..end], if end < message.len() { "..." } else { "" })
}

/// `file:line:column`
pub fn place(span: Span, sources: &Sources) -> String {
    let file = sources.file(span.file);
    let (line, column) = file.locate(span.start as usize);
    format!("{}:{line}:{column}", file.path.display())
}

impl<'a> Renderer<'a> {
    fn new(sources: &'a Sources, color: Color) -> Self {
        Renderer { sources, lines: Default::default(), color, text: String::new() }
    }

    fn source(&self, span: Span) -> &'a str {
        &self.sources.file(span.file).text
    }

    /// The part of a span that is on its first line, unless that line cannot be quoted.
    fn quotable(&self, span: Span) -> Option<(FileId, Range<usize>)> {
        let (source, start) = (self.source(span), span.start as usize);
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = source[start..].find(['\r', '\n']).map_or(source.len(), |length| start + length);
        let is_control = |character: char| character.is_control() && character != '\t';
        (line_end - line_start <= LONGEST_QUOTED_LINE && !source[line_start..line_end].contains(is_control))
            .then_some((span.file, start..line_end.min(span.end as usize)))
    }

    /// For a line that cannot be quoted: its text from the start of a span on, cut short.
    fn excerpt(&self, span: Span) -> String {
        let mut rest = self.source(span)[span.start as usize..].lines().next().unwrap_or_default().chars();
        let printable = |character: char| if character.is_control() { char::REPLACEMENT_CHARACTER } else { character };
        let shown: String = rest.by_ref().take(EXCERPT_LENGTH).map(printable).collect();
        format!("... {shown}{}", if rest.next().is_some() { " ..." } else { "" })
    }

    fn report(
        &mut self,
        kind: ReportKind,
        code: Option<String>,
        title: &str,
        labels: &[(Span, &str)],
        help: Option<&str>,
    ) {
        let (title, help) = (shortened(title), help.map(shortened));
        let Some(place) = self.quotable(labels[0].0) else {
            let code = code.map(|code| format!("[{code}] ")).unwrap_or_default();
            _ = writeln!(self.text, "{code}{kind}: {title}");
            for &(span, message) in labels {
                _ = writeln!(self.text, "  at {}: {}", place(span, self.sources), shortened(message));
                _ = writeln!(self.text, "    {}", self.excerpt(span));
            }
            return help.into_iter().for_each(|help| _ = writeln!(self.text, "  Help: {help}"));
        };
        let config = Config::new().with_index_type(IndexType::Byte).with_color(self.color == Color::Always);
        let mut report = ariadne::Report::build(kind, place).with_config(config).with_message(title);
        let first_color = if kind == ReportKind::Warning { ariadne::Color::Yellow } else { ariadne::Color::Red };
        let colors = [first_color].into_iter().chain(std::iter::repeat(ariadne::Color::Cyan));
        let mut labels: Vec<_> = labels
            .iter()
            .zip(colors)
            .filter_map(|(&(span, message), color)| Some((self.quotable(span)?, message, color)))
            .collect();
        // ariadne starts a new excerpt whenever a label comes before the previous one.
        let main_file = labels[0].0.0;
        labels.sort_by_key(|((file, range), ..)| (*file != main_file, *file, range.start));
        for (order, (span, message, color)) in labels.into_iter().enumerate() {
            report.add_label(
                Label::new(span).with_message(shortened(message)).with_color(color).with_order(order as i32),
            );
        }
        help.into_iter().for_each(|help| report.set_help(help));
        let mut bytes = Vec::new();
        _ = code.into_iter().fold(report, ariadne::ReportBuilder::with_code).finish().write(&mut *self, &mut bytes);
        for line in String::from_utf8_lossy(&bytes).lines() {
            // ariadne colours a custom kind whatever it is told.
            let line = if self.color == Color::Never {
                line.replace("\x1b[31m", "").replace("\x1b[0m", "")
            } else {
                line.into()
            };
            _ = writeln!(self.text, "{}", line.trim_end());
        }
    }
}

impl<'a> Cache<FileId> for Renderer<'a> {
    type Storage = &'a str;

    fn fetch(&mut self, file: &FileId) -> Result<&Source<&'a str>, impl std::fmt::Debug> {
        let text = self.sources.file(*file).text.as_str();
        Ok::<_, ()>(self.lines.entry(*file).or_insert_with(|| Source::from(text)))
    }

    fn display<'b>(&self, file: &'b FileId) -> Option<impl Display + 'b> {
        Some(self.sources.file(*file).path.display().to_string())
    }
}
