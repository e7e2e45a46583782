use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use chasm_canvas::Bounds;

use crate::{Failure, Game, Options, Script, run_headless};

/// Logs each hook with the frame that `time()` stands at, and then lets the test act.
struct Mock<Act> {
    game: Game,
    log: Vec<String>,
    act: Act,
}

impl<Act: FnMut(&str, &mut Game) -> Result<(), ()>> Mock<Act> {
    fn hook(&mut self, name: &str) -> Result<(), ()> {
        let event = format!("{name}{}", self.game.time() * 60.0);
        self.log.push(event.clone());
        (self.act)(&event, &mut self.game)
    }
}

impl<Act: FnMut(&str, &mut Game) -> Result<(), ()>> Script for Mock<Act> {
    type Error = ();

    fn game(&mut self) -> &mut Game {
        &mut self.game
    }

    fn start(&mut self) -> Result<(), ()> {
        self.hook("start")
    }

    fn tick(&mut self, dt: f64) -> Result<(), ()> {
        assert_eq!((dt, self.game.clock.dt(), self.game.clock.fps()), (1.0 / 60.0, dt, 60));
        self.hook("tick")
    }

    fn draw(&mut self) -> Result<(), ()> {
        self.hook("draw")
    }

    fn unload(&mut self) -> Result<(), ()> {
        self.hook("unload")
    }
}

fn run(
    frames: Option<u64>,
    screenshot: Option<&Path>,
    act: impl FnMut(&str, &mut Game) -> Result<(), ()>,
) -> (Result<(), Failure<()>>, String) {
    let mut mock = Mock { game: Game::default(), log: Vec::new(), act };
    let options = Options { frames, screenshot: screenshot.map(Path::to_owned), ..Options::default() };
    (run_headless(&mut mock, &options), mock.log.join(" "))
}

#[test]
fn hooks_run_in_order() {
    assert_eq!(run(Some(2), None, |_, _| Ok(())), (Ok(()), "start0 tick0 draw0 tick1 draw1 unload2".into()));
    assert_eq!(run(Some(0), None, |_, _| Ok(())).1, "start0 unload0");
}

#[test]
fn quit_lets_the_frame_finish() {
    for (last, log) in [("tick0", "start0 tick0 draw0 unload1"), ("start0", "start0 unload0")] {
        let quit = |event: &str, game: &mut Game| {
            game.quitting |= event == last;
            Ok(())
        };
        assert_eq!(run(None, None, quit), (Ok(()), log.into()));
    }
}

#[test]
fn a_fault_ends_the_game_at_once() {
    let outcome = run(None, None, |event, _| if event == "tick1" { Err(()) } else { Ok(()) });
    assert_eq!(outcome, (Err(Failure::Script(())), "start0 tick0 draw0 tick1".into()));
}

#[test]
fn the_screenshot_is_of_the_last_frame_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("last.png");
    let (outcome, _) = run(Some(9), Some(&path), |event, game| {
        match event {
            "start0" => game.request_size(2, 1).unwrap(),
            "tick1" => game.quitting = true,
            "draw1" => game.canvas.draw_list.rectangle(Bounds::new(1.0, 0.0, 1.0, 1.0), [1, 2, 3, 255]).unwrap(),
            _ => game.canvas.draw_list.clear([255; 4]),
        }
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut pixels = [0; 6];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height, pixels), (2, 1, [0, 0, 0, 1, 2, 3]));
}

#[test]
fn an_unwritable_screenshot_is_reported_after_unloading() {
    let folder = tempfile::tempdir().unwrap();
    let (outcome, log) = run(Some(1), Some(&folder.path().join("missing/last.png")), |_, _| Ok(()));
    assert!(matches!(outcome, Err(Failure::Host(message)) if message.contains("last.png")));
    assert!(log.ends_with("unload1"));
}
