//! Recording, replaying, pausing and injecting, with a pretend desktop.

use std::path::Path;

use crate::game_loop::{between_frames, finish, frame, start};
use crate::{Devices, Event, Flow, Game, InputFile, Options, Recording, Script, run_headless};

/// Logs all that a script can observe, in each hook.
#[derive(Default)]
struct Observer {
    game: Game,
    log: Vec<String>,
    /// The answers of `between_frames`, from the last.
    flows: Vec<Flow>,
}

impl Observer {
    fn observe(&mut self) -> Result<(), ()> {
        let game = &mut self.game;
        let asked = (game.clipboard().to_owned(), game.read_calendar_clock());
        let pad = game.gamepad(1).map(|pad| (pad.is_connected, pad.axes, pad.buttons.get(7).is_down()));
        let (keyboard, mouse) = (&game.input.keyboard, &game.input.mouse);
        let keys = (keyboard.test(65, |key| key.is_down()), keyboard.test(65, |key| key.repeated), &keyboard.text);
        let mouse = (mouse.position, mouse.previous, mouse.wheel, mouse.buttons.get(1).pressed);
        let window = (game.canvas.size(), game.window.has_focus, game.clock.dt(), game.time(), game.clock.fps());
        self.log.push(format!("{asked:?} {pad:?} {keys:?} {mouse:?} {window:?}"));
        Ok(())
    }
}

impl Script for Observer {
    type Error = ();

    fn game(&mut self) -> &mut Game {
        &mut self.game
    }

    fn start(&mut self) -> Result<(), ()> {
        self.observe()
    }

    fn tick(&mut self, _: f64) -> Result<(), ()> {
        self.observe()
    }

    fn draw(&mut self) -> Result<(), ()> {
        self.observe()
    }

    fn unload(&mut self) -> Result<(), ()> {
        self.observe()
    }

    fn between_frames(&mut self) -> Result<Flow, ()> {
        Ok(self.flows.pop().unwrap_or(Flow::Run))
    }
}

/// Gives another answer each time that it is asked.
struct Restless(fastrand::Rng);

impl Devices for Restless {
    fn clipboard(&mut self) -> Option<String> {
        Some(format!("\"#\\\n\r\u{2028}\u{fffd} {}", self.0.u8(..3)))
    }

    fn set_clipboard(&mut self, _: &str) {}

    fn poll_gamepads(&mut self, report: &mut dyn FnMut(Event)) {
        report(match self.0.u8(..3) {
            0 => Event::Gamepad { pad: 1, connected: self.0.bool() },
            1 => Event::GamepadButton { pad: 1, button: 7, down: self.0.bool() },
            _ => Event::GamepadAxis { pad: 1, axis: self.0.usize(..6), value: -self.0.f64() },
        });
    }
}

fn random_event(random: &mut fastrand::Rng) -> Event<'static> {
    match random.u8(..9) {
        0 => Event::Key { code: 65, down: random.bool() },
        1 => Event::Text(random.char(..).to_string().into()),
        2 => Event::Mouse([random.f64() * 1e3, -random.f64()]),
        3 => Event::MouseButton { button: 1, down: random.bool() },
        4 => Event::Wheel(random.f64()),
        5 => Event::Focus(random.bool()),
        6 => Event::Touch(random.usize(..3), random.bool().then(|| [random.f64(), random.f64() * 1e3])),
        7 => Event::Fullscreen(random.bool()),
        _ => Event::Resize(chasm_canvas::Size { width: random.u32(1..999), height: random.u32(1..999) }),
    }
}

fn recording_to(path: &Path) -> Options {
    Options {
        recording: Some(Recording { path: path.to_owned(), seed: 9, arguments: Vec::new() }),
        ..Options::default()
    }
}

#[test]
fn a_run_with_stalls_pauses_and_reloads_replays_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = (folder.path().join("first"), folder.path().join("second"));
    for seed in 0..10 {
        let (random, options) = (&mut fastrand::Rng::with_seed(seed), &recording_to(&first));
        let flows =
            [Flow::Stop].into_iter().chain((0..100).map(|_| [Flow::Pause, Flow::Run, Flow::Run][random.usize(..3)]));
        let mut live = Observer { flows: flows.collect(), ..Observer::default() };
        live.game.attach(Restless(random.fork()));
        start(&mut live, options).unwrap();
        loop {
            (0..random.u8(..4)).for_each(|_| live.game.report(&random_event(random)));
            live.game.inject(&random_event(random)).unwrap();
            match between_frames(&mut live, options).unwrap() {
                Flow::Run => frame(&mut live, random.f64() / 5.0).unwrap(),
                Flow::Pause => live = Observer { game: std::mem::take(&mut live.game), ..live },
                Flow::Stop => break,
            }
        }
        finish(&mut live, options, Ok(())).unwrap();

        let mut replay = Observer::default();
        replay.game.play(InputFile::read(&first).unwrap());
        replay.game.attach(Restless(random.fork()));
        replay.game.report(&Event::Wheel(1.0));
        run_headless(&mut replay, &recording_to(&second)).unwrap();
        assert_eq!(replay.log, live.log);
        assert_eq!(InputFile::read(&second).unwrap().seed, Some(9));
    }
}

#[test]
fn a_pause_stops_the_time_and_drops_only_the_players_presses() {
    let (script, options) = (&mut Observer { flows: vec![Flow::Pause], ..Observer::default() }, &Options::default());
    start(script, options).unwrap();
    script.game.report(&"down a".parse().unwrap());
    frame(script, 0.5).unwrap();
    assert_eq!(between_frames(script, options), Ok(Flow::Pause));
    ["up a", "down b", "text b", "mouse 1 2"].iter().for_each(|line| script.game.report(&line.parse().unwrap()));
    script.game.inject_line("down c").unwrap();
    assert_eq!(between_frames(script, options), Ok(Flow::Run));

    let input = &script.game.input;
    assert_eq!([65, 66, 67].map(|code| input.keyboard.keys.get(code).is_down()), [false, false, true]);
    assert_eq!((input.keyboard.text.as_str(), input.mouse.position), ("", [1.0, 2.0]));
    assert_eq!((script.game.frames(), script.game.time()), (1, 0.0));
}

#[test]
fn a_headless_game_can_be_paused_and_stopped() {
    let mut script = Observer { flows: vec![Flow::Stop, Flow::Run, Flow::Pause, Flow::Run], ..Observer::default() };
    run_headless(&mut script, &Options::default()).unwrap();
    assert_eq!((script.game.frames(), script.log.len()), (2, 6));
}

#[test]
fn values_out_of_range_are_not_injected() {
    let game = &mut Game::default();
    assert_eq!(game.inject(&Event::Key { code: 400, down: true }), Err("no key has the code 400".into()));
    assert!(game.inject(&Event::Gamepad { pad: 4, connected: true }).is_err());
    assert!(game.inject_line("5 down a").is_err());
}

#[test]
fn devices_are_left_alone_until_the_script_asks() {
    let game = &mut Game::default();
    game.attach(Restless(fastrand::Rng::with_seed(1)));
    (0..20).for_each(|_| game.deliver_due_events());
    assert!(!game.input.gamepads[1].is_connected);
}

#[test]
fn recording_a_frame_allocates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let game = &mut Game::default();
    game.start_recording(&recording_to(&folder.path().join("run")).recording.unwrap()).unwrap();
    let mut play_frame = || {
        for event in [Event::Key { code: 65, down: true }, Event::Text("a".into()), Event::Mouse([0.1, 2.0])] {
            game.report(&event);
        }
        game.deliver_due_events();
        game.begin_frame(0.02);
        game.end_frame();
    };
    play_frame();
    assert_eq!(allocation_counter::measure(play_frame).count_total, 0);
}
