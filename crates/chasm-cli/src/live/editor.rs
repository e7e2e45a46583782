//! Entries from a person at a terminal.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use chasm::Session;
use chasm::assist::Completions;
use chasm_syntax::Draft;
use reedline::{
    ColumnarMenu, CompletionResult, Emacs, FileBackedHistory, KeyCode, KeyModifiers, MenuBuilder, PromptEditMode,
    PromptHistorySearch, Reedline, ReedlineEvent, ReedlineMenu, Signal, Span, Suggestion, ValidationResult,
};

use super::commands::{self, COMMANDS};
use super::highlighting::Highlighter;
use super::inbox::{Question, Request, Sender};
use super::terminal::Terminal;
use crate::color;

const HISTORY_ENTRIES: usize = 2000;
const MENU: &str = "completions";
/// Descriptions take a row each, so a longer menu goes without.
const MOST_DESCRIBED: usize = 12;
/// How often a game's output is put above the prompt.
const POLL: Duration = Duration::from_millis(30);
/// How long a key waits for a frame to end.
const PATIENCE: Duration = Duration::from_millis(500);

/// Dropping it gives the terminal back as it was.
pub struct Editor {
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Editor {
    pub fn open(sender: Sender, terminal: Terminal) -> Editor {
        let closing = Arc::<AtomicBool>::default();
        let signal = closing.clone();
        let thread = std::thread::spawn(move || {
            // The main file comes first.
            if sender.enter(String::new()) {
                converse(line_editor(&sender, &terminal).with_break_signal(signal), &sender, &terminal);
            }
        });
        Editor { closing, thread: Some(thread) }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

fn converse(mut editor: Reedline, sender: &Sender, terminal: &Terminal) {
    terminal.tell(&format!("Chasm {}. `:help` lists the commands, and Ctrl-D leaves.\n", env!("CARGO_PKG_VERSION")));
    loop {
        match terminal.while_prompting(|| editor.read_line(&Prompt)) {
            Ok(Signal::Success(entry)) => {
                // Now, so that a killed process loses none of it.
                _ = editor.sync_history();
                if !sender.enter(entry) {
                    return;
                }
            }
            Ok(Signal::CtrlC(_)) => sender.insist(Request::Nudge, PATIENCE),
            Ok(Signal::ExternalBreak(_)) => return terminal.tell("\n"),
            ending => {
                if let Err(error) = ending {
                    terminal.tell(&format!("chasm: cannot use the terminal: {error}\n"));
                }
                sender.insist(Request::Nudge, PATIENCE);
                sender.enter(":quit".into());
                return;
            }
        }
    }
}

fn line_editor(sender: &Sender, terminal: &Terminal) -> Reedline {
    let mut keys = reedline::default_emacs_keybindings();
    let complete = ReedlineEvent::UntilFound(vec![ReedlineEvent::Menu(MENU.into()), ReedlineEvent::MenuNext]);
    keys.add_binding(KeyModifiers::NONE, KeyCode::Tab, complete);
    keys.add_binding(KeyModifiers::SHIFT, KeyCode::BackTab, ReedlineEvent::MenuPrevious);
    let file = chasm_game::data_folder().map(|folder| folder.join("history"));
    let history = file.and_then(|file| FileBackedHistory::with_file(HISTORY_ENTRIES, file).ok());
    Reedline::create()
        .with_history(Box::new(history.unwrap_or_default()))
        .with_highlighter(Box::new(Highlighter))
        .with_validator(Box::new(Validator))
        .with_completer(Box::new(Completer(sender.clone())))
        .with_menu(ReedlineMenu::EngineCompleter(Box::new(ColumnarMenu::default().with_name(MENU).with_marker(PROMPT))))
        .with_quick_completions(true)
        .with_partial_completions(true)
        .with_edit_mode(Box::new(Emacs::new(keys)))
        .with_ansi_colors(color() == chasm::Color::Always)
        .with_external_printer(terminal.clone())
        .with_poll_interval(POLL)
        .use_bracketed_paste(true)
}

/// For the thread that has the session.
pub fn suggest(session: &Session, text: &str, cursor: usize) -> Vec<Suggestion> {
    let suggestion = |value: &str, description: &str, start: usize| Suggestion {
        value: value.into(),
        description: (!description.is_empty()).then(|| description.into()),
        span: Span::new(start, cursor),
        ..Suggestion::default()
    };
    let before = &text[..cursor];
    if before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) {
        return vec![suggestion("  ", "", cursor)];
    }
    if before.starts_with(':') && !before.contains(char::is_whitespace) {
        let matching = COMMANDS.iter().filter(|command| command.name.starts_with(before));
        return matching.map(|command| suggestion(command.name, command.summary, 0)).collect();
    }
    let code = commands::parse(before).map_or(0, |(_, argument)| before.trim_end().len() - argument.len());
    let Completions { range, candidates, .. } = session.complete(&text[code..], cursor - code);
    let detail = |detail| if candidates.len() <= MOST_DESCRIBED { detail } else { "" };
    candidates.iter().map(|one| suggestion(&one.name, detail(&one.detail), code + range.start)).collect()
}

struct Completer(Sender);

impl reedline::Completer for Completer {
    fn complete(&mut self, text: &str, cursor: usize) -> CompletionResult {
        let (answer, answered) = mpsc::channel();
        self.0.send(Request::Question(Question::Completions(text.into(), cursor, answer)));
        CompletionResult::fresh(answered.recv_timeout(PATIENCE).unwrap_or_default())
    }
}

struct Validator;

impl reedline::Validator for Validator {
    fn validate(&self, entry: &str) -> ValidationResult {
        let mut draft = Draft::default();
        draft.add(entry);
        match draft.is_open() && !commands::takes_no_code(entry) {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Complete,
        }
    }
}

const PROMPT: &str = "chasm> ";

struct Prompt;

impl reedline::Prompt for Prompt {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_indicator(&self, _: PromptEditMode) -> Cow<'_, str> {
        PROMPT.into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        "  ...> ".into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        format!("search `{}`> ", search.term).into()
    }
}
