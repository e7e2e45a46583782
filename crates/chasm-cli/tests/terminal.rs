//! The REPL and the console as a person uses them: through a terminal.

#![cfg(unix)]

mod support;

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pty_process::blocking::{Command, Pty};
use support::Workspace;
use support::running::TIMEOUT;

const ROWS: u16 = 200;
const COLUMNS: u16 = 120;
const PROMPT: &str = "chasm>";

struct Terminal {
    pty: Arc<Pty>,
    parser: Arc<Mutex<vt100::Parser>>,
    child: std::process::Child,
}

impl Terminal {
    fn open(workspace: &Workspace, arguments: &[&str]) -> Terminal {
        let (pty, device) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, COLUMNS)).unwrap();
        let home = workspace.path("");
        let command = Command::new(env!("CARGO_BIN_EXE_chasm")).args(arguments).current_dir(&home);
        let child = command.env_clear().env("HOME", &home).env("TERM", "xterm").spawn(device).unwrap();
        let (pty, parser) = (
            Arc::new(pty),
            Arc::new(Mutex::new(vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0))),
        );
        let terminal = Terminal { pty: pty.clone(), parser: parser.clone(), child };
        std::thread::spawn(move || emulate(&pty, &parser));
        terminal.shows(PROMPT);
        terminal
    }

    /// Waits until the screen ends with this, apart from white space at the ends of lines.
    #[track_caller]
    fn shows(&self, ending: &str) {
        self.wait(ending, |screen| screen.ends_with(ending));
    }

    #[track_caller]
    fn wait(&self, what: &str, is_there: impl Fn(&str) -> bool) {
        let began = Instant::now();
        loop {
            let contents = self.parser.lock().screen().contents();
            let screen = contents.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            if is_there(&screen) {
                return;
            }
            assert!(began.elapsed() < TIMEOUT, "expected:\n{what}\nbut the screen has:\n{screen}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    fn press(&self, keys: &str, ending: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self.shows(ending);
    }

    /// `answer` is whole lines.
    #[track_caller]
    fn enter(&self, line: &str, answer: &str) {
        self.press(&format!("{line}\r"), &format!("{line}\n{answer}{PROMPT}"));
    }

    fn leave(mut self, keys: &str) {
        self.press(keys, "");
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
        self.wait("ordinary pasting", |_| !self.parser.lock().screen().bracketed_paste());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}

/// The line editor asks where the cursor is.
fn emulate(mut pty: &Pty, parser: &Mutex<vt100::Parser>) {
    let (mut buffer, mut recent) = ([0; 4096], 0u32);
    while let Ok(length @ 1..) = pty.read(&mut buffer) {
        let mut parser = parser.lock();
        for &byte in &buffer[..length] {
            parser.process(&[byte]);
            recent = recent << 8 | u32::from(byte);
            if recent.to_be_bytes() == *b"\x1b[6n" {
                let (row, column) = parser.screen().cursor_position();
                _ = pty.write_all(format!("\x1b[{};{}R", row + 1, column + 1).as_bytes());
            }
        }
    }
}

#[test]
fn blocks_pastes_colours_and_history() {
    let workspace = Workspace::new();
    let terminal = Terminal::open(&workspace, &[]);
    terminal.press("def twice(n :: int) :: int do\r", "do\n  ...>");
    let color = |column| terminal.parser.lock().screen().cell(1, column).unwrap().fgcolor();
    assert_eq!([color(7), color(11)], [vt100::Color::Idx(5), vt100::Color::Default]);
    terminal.press("n * 2\r", "  ...>   n * 2\n  ...>");
    terminal.press("end\r", "  ...> end\nchasm>");
    terminal.enter("twice(21)", "42\n");
    terminal.press("\x1b[200~a = 1\nb = 2\n\ta + b\x1b[201~", "a + b");
    terminal.press("\r", "a + b\n3\nchasm>");
    terminal.enter("\"from before\"", "\"from before\"\n");
    terminal.leave("\x04");

    let terminal = Terminal::open(&workspace, &["repl"]);
    terminal.press("\x1b[A", "chasm> \"from before\"");
    terminal.press("\x03", "\nchasm>");
    terminal.press("\x12twice(2", "twice(21)");
    terminal.press("\r", "\nchasm> twice(21)");
    terminal.press("\x03", "\nchasm>");
    terminal.leave(":quit\r");
}

#[test]
fn tab_completes_names_fields_methods_and_commands() {
    let workspace = Workspace::new();
    let terminal = Terminal::open(&workspace, &[]);
    terminal.enter("defstruct Foe do health :: int end  goblin = Foe{ health: 3 }  loot = [1]", "");
    for (typed, completed) in
        [("gobl", "goblin"), ("goblin.hea", "goblin.health"), ("loot.shuf", "loot.shuffle"), (":scr", ":screenshot")]
    {
        terminal.press(typed, typed);
        terminal.press("\t", completed);
        terminal.press("\x03", "\nchasm>");
    }
}

#[test]
fn tab_completes_paths_and_a_call_shows_its_signature() {
    let workspace = Workspace::new();
    workspace.write("my game/main.chasm", "def hurt(by :: int, why :: string) do end");
    workspace.write("my game/art/hero.png", "");
    let terminal = Terminal::open(&workspace, &["repl", "my game"]);
    let cases = [
        (":load my", ":load my game/"),
        (":load my game/m", ":load my game/main.chasm"),
        ("x = \"art/h", "x = \"art/hero.png"),
        ("import \"my game/m", "import \"my game/main"),
        ("hurt(", "hurt(\nhurt(by :: int, why :: string)"),
    ];
    for (typed, completed) in cases {
        terminal.press(&format!("{typed}\t"), completed);
        terminal.press("\x03", "\nchasm>");
    }
    terminal.press("hurt(1, \"\")\r", "chasm> hurt(1, \"\")\nchasm>");
}

#[test]
fn control_c_stops_an_endless_loop_and_loses_nothing() {
    let workspace = Workspace::new();
    let terminal = Terminal::open(&workspace, &[]);
    terminal.press("n = 0  while true do n += 1  if n == 9 do print(n * n) end end\r", "\n81");
    terminal.press("\x03", "Interrupted\nchasm>");
    terminal.enter("n >= 9", "true\n");
}

#[test]
fn the_console_keeps_a_half_typed_line_while_the_game_prints() {
    let game = "@spins = false  def on_init() do print(\"version 1\") end
        def on_draw() do if @spins do print(\"spinning\") end  while @spins do end end";
    let workspace = Workspace::with_main(game);
    let terminal = Terminal::open(&workspace, &["repl", "main.chasm", "--headless"]);
    terminal.press("1 +", "chasm> 1 +");
    workspace.write("main.chasm", game.replace("version 1", "version 2"));
    terminal.shows(" ms\nchasm> 1 +");
    terminal.wait("the new version", |screen| screen.contains("\nversion 2\nReloaded main.chasm"));
    terminal.press(" 2\r", "\n3\nchasm>");

    terminal.press("@spins = true\r", "spinning\nchasm>");
    terminal.press("\x03", "Interrupted\nThe game is paused until `:resume` or the next save.\nchasm>");
    terminal.enter("@spins = false", "");
    terminal.enter(":resume", "");
    terminal.leave("def on_tick() do quit() end\r");
}
