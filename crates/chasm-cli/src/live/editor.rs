//! Entries from a person at a terminal.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use chasm_syntax::Draft;
use reedline::{
    ColumnarMenu, CompletionResult, Emacs, FileBackedHistory, KeyCode, KeyModifiers, MenuBuilder, PromptEditMode,
    PromptHistorySearch, Reedline, ReedlineEvent, ReedlineMenu, Signal, Span, Suggestion, ValidationResult,
};

use super::highlighting::Highlighter;
use super::inbox::{Question, Request, Sender};
use super::terminal::Terminal;
use super::{commands, indentation};
use crate::color;

const HISTORY_ENTRIES: usize = 2000;
const MENU: &str = "completions";
/// A key cannot look at the text, but a menu can, and its only choice is taken unseen. This one indents a line.
const INDENTER: &str = "indenter";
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
    let indented = |event| {
        let indent = || ReedlineEvent::Menu(INDENTER.into());
        ReedlineEvent::Multiple(vec![indent(), event, indent()])
    };
    // A search of the history takes only a plain Enter.
    let enter = ReedlineEvent::UntilFound(vec![indented(ReedlineEvent::Enter), ReedlineEvent::Enter]);
    keys.add_binding(KeyModifiers::NONE, KeyCode::Enter, enter);
    let new_line = ReedlineEvent::Edit(vec![reedline::EditCommand::InsertNewline]);
    keys.add_binding(KeyModifiers::ALT, KeyCode::Enter, indented(new_line));
    let indenter = Box::new(ColumnarMenu::default().with_name(INDENTER).with_marker(PROMPT));
    let file = chasm_game::data_folder().map(|folder| folder.join("history"));
    let history = file.and_then(|file| FileBackedHistory::with_file(HISTORY_ENTRIES, file).ok());
    Reedline::create()
        .with_history(Box::new(history.unwrap_or_default()))
        .with_highlighter(Box::new(Highlighter))
        .with_validator(Box::new(Validator))
        .with_completer(Box::new(Completer(sender.clone())))
        .with_menu(ReedlineMenu::EngineCompleter(Box::new(ColumnarMenu::default().with_name(MENU).with_marker(PROMPT))))
        .with_menu(ReedlineMenu::WithCompleter { menu: indenter, completer: Box::new(Indenter) })
        .with_status_line(Box::new(Signature { sender: sender.clone(), asked: String::new(), answer: String::new() }))
        .with_quick_completions(true)
        .with_partial_completions(true)
        .with_edit_mode(Box::new(Emacs::new(keys)))
        .with_ansi_colors(color() == chasm::Color::Always)
        .with_external_printer(terminal.clone())
        .with_poll_interval(POLL)
        .use_bracketed_paste(true)
}

struct Indenter;

impl reedline::Completer for Indenter {
    fn complete(&mut self, text: &str, cursor: usize) -> CompletionResult {
        let (margin, spaces) = indentation::of_last_line(&text[..cursor]).unwrap_or((cursor..cursor, 0));
        let value = " ".repeat(spaces) + &text[margin.end..cursor];
        CompletionResult::fresh(vec![Suggestion { value, span: Span::new(margin.start, cursor), ..Default::default() }])
    }
}

/// Shows the call that the cursor is in, under the entry.
struct Signature {
    sender: Sender,
    asked: String,
    answer: String,
}

impl reedline::StatusLine for Signature {
    fn status(&mut self, entry: &str, cursor: usize, _: u16, _: bool) -> String {
        // The game waits while this is worked out, so that is done only once for each argument.
        let before = &entry[..entry[..cursor].rfind(['(', ',', ')']).map_or(0, |last| last + 1)];
        if self.asked != before {
            let (answer, answered) = mpsc::channel();
            if before.matches('(').count() > before.matches(')').count() {
                self.sender.send(Request::Question(Question::Signature(before.into(), answer.clone())));
            }
            drop(answer);
            (self.asked, self.answer) = (before.into(), answered.recv_timeout(PATIENCE).unwrap_or_default());
        }
        self.answer.clone()
    }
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
