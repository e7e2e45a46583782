//! The REPL's commands: their names, and reading them.

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Help,
    Type,
    Doc,
    Source,
    Vars,
    Map,
    History,
    Save,
    Dis,
    Time,
    Profile,
    Load,
    Reload,
    Reset,
    Tick,
    Input,
    Screenshot,
    Pause,
    Step,
    Resume,
    Rewind,
    Replay,
    Loop,
    Quit,
}

pub struct Command {
    pub action: Action,
    pub name: &'static str,
    /// In brackets if it can be left out.
    pub argument: &'static str,
    pub summary: &'static str,
}

const CODE: &str = "CODE";

const fn command(action: Action, name: &'static str, argument: &'static str, summary: &'static str) -> Command {
    Command { action, name, argument, summary }
}

pub const COMMANDS: &[Command] = &[
    command(Action::Help, ":help", "", "List the commands"),
    command(Action::Type, ":type", CODE, "Show an expression's type, without running it"),
    command(Action::Doc, ":doc", "NAME", "Describe a name or a standard module; so does `NAME?`"),
    command(Action::Source, ":source", "NAME", "Show a definition as it is written; so does `NAME??`"),
    command(Action::Vars, ":vars", "", "List the variables and attributes"),
    command(Action::Map, ":map", "MAP [LAYER] [X Y [W H]]", "Show the tile ids in a part of a tilemap"),
    command(Action::History, ":history", "[N]", "List the entries so far, or the last N"),
    command(Action::Save, ":save", "FILE", "Write the code that has run as a script"),
    command(Action::Dis, ":dis", CODE, "Show the bytecode of a function, or of other code"),
    command(Action::Time, ":time", CODE, "Run code, and show how long compiling and running took"),
    command(Action::Profile, ":profile", "[N|CODE]", "Run N frames or code, and show where the time went"),
    command(Action::Load, ":load", "FILE", "Run a file's definitions and top-level statements"),
    command(Action::Reload, ":reload", "", "Read the loaded and imported files again"),
    command(Action::Reset, ":reset", "", "Forget everything, and start over"),
    command(Action::Tick, ":tick", "[N]", "Run N frames of on_tick and on_draw"),
    command(Action::Input, ":input", "EVENT", "Give the next frame an event, such as `down space`"),
    command(Action::Screenshot, ":screenshot", "[FILE]", "Save what has been drawn as a PNG"),
    command(Action::Pause, ":pause", "", "Hold the game still"),
    command(Action::Step, ":step", "[N]", "Pause, and run N frames"),
    command(Action::Resume, ":resume", "", "Let the game run, also after a fault"),
    command(Action::Rewind, ":rewind", "[N]", "Pause, and put the game back N frames"),
    command(Action::Replay, ":replay", "[N]", "Play the input of the rewound frames, or of the last N, again"),
    command(Action::Loop, ":loop", "[N]", "Do that over and over, with each edit, until `:resume` or `:pause`"),
    command(Action::Quit, ":quit", "", "Leave; so does Ctrl-D"),
];

const SHORT_NAMES: [(&str, &str); 4] = [(":h", ":help"), (":t", ":type"), (":q", ":quit"), (":exit", ":quit")];

/// The command that an entry starts with, and the rest. Any other atom starts code.
pub fn parse(entry: &str) -> Option<(&'static Command, &str)> {
    let entry = entry.trim();
    let (word, rest) = question(entry).or(entry.split_once(char::is_whitespace)).unwrap_or((entry, ""));
    let name = SHORT_NAMES.iter().find(|short| short.0 == word).map_or(word, |short| short.1);
    COMMANDS.iter().find(|command| command.name == name).map(|command| (command, rest.trim()))
}

/// The command and the name that `name?`, `?name` or `name??` stands for.
fn question(entry: &str) -> Option<(&'static str, &str)> {
    let name = entry.trim_matches('?');
    let is_name = name.chars().all(|character| character.is_alphanumeric() || "_@.".contains(character));
    match (entry.len() - name.len(), name) {
        (1, "") => Some((":help", "")),
        (1, _) if is_name => Some((":doc", name)),
        (2, _) if is_name => Some((":source", name)),
        _ => None,
    }
}

/// Such an entry ends with its line, whatever it holds.
pub fn takes_no_code(entry: &str) -> bool {
    parse(entry).is_some_and(|(command, _)| !command.argument.contains(CODE))
}

pub fn help() -> String {
    let line = |command: &Command| format!("{:<30}{}\n", command.usage(), command.summary);
    COMMANDS.iter().map(line).collect::<String>()
        + "\nAnything else is Chasm code, in which `_` is the last value.\n\
           Tab completes, Ctrl-R searches the history, and Ctrl-C stops what is running."
}

impl Command {
    pub fn usage(&self) -> String {
        format!("{} {}", self.name, self.argument).trim_end().into()
    }

    pub fn accepts(&self, argument: &str) -> bool {
        self.argument.starts_with('[') || self.argument.is_empty() == argument.is_empty()
    }
}
