//! Where events come from, and what each does to a game.
//!
//! The clipboard, the gamepads and the keys' labels are not touched until a script asks, which is in the middle of a
//! frame. What they then say is recorded as an event of that frame, and a replay delivers it at the frame's start. The
//! script cannot tell, because it has not looked before.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use chasm_runtime::Assets;
use chasm_saves::{Key, Saves};

use super::journal::Journal;
use super::recorder::{Recorder, Recording};
use super::{Event, InputFile, Moment, Origin};
use crate::Game;
use crate::input::{FINGERS, Gamepad};
use crate::witness::Witness;

/// The parts of a desktop that are opened only for a script that uses them.
pub trait Devices {
    /// Nothing if there is no clipboard to read.
    fn clipboard(&mut self) -> Option<String>;

    fn set_clipboard(&mut self, text: &str);

    /// What the player's layout has on a key that types a character, if that is known.
    fn key_label(&mut self, _code: i64) -> Option<String> {
        None
    }

    /// Reports what has happened since the last call. The first reports the gamepads that are already there.
    fn poll_gamepads(&mut self, report: &mut dyn FnMut(Event));
}

#[derive(Default)]
pub struct Stream {
    pub has_started: bool,
    pub is_paused: bool,
    pub(crate) file: InputFile,
    pub(crate) witness: Option<Rc<dyn Witness>>,
    /// Whether the frames have their input from an earlier run of them, and none from the file or the player.
    pub(crate) is_retaking: bool,
    /// Only a game that is recorded, is replayed or has to know its files has one.
    journal: Option<Rc<RefCell<Journal>>>,
    pub(crate) devices: Option<Box<dyn Devices>>,
    wants_gamepads: bool,
    pub(crate) clipboard: String,
    /// When the script last read or set the clipboard.
    pub(crate) clipboard_used: Option<Moment>,
    pub(crate) clock_readings: VecDeque<f64>,
    pub(crate) pixel_readings: VecDeque<u32>,
    /// Stands in for the player's saves while a recording, or an input file that has saves of its own, is played.
    played_saves: Option<Saves>,
    /// The saves that a replay of the recording will have by now.
    recorded_saves: BTreeSet<Key>,
}

impl Stream {
    pub fn journalled(&self, origin: Origin, assets: Assets) -> Assets {
        match &self.journal {
            Some(journal) => Journal::interpose(journal, origin, &assets),
            None => assets,
        }
    }

    /// What a script finds in a located folder.
    pub fn entries(&self, origin: Origin, assets: &Assets, folder: &Path) -> std::io::Result<Vec<String>> {
        match &self.journal {
            Some(journal) => journal.borrow_mut().entries(origin, folder),
            None => assets.observed_entries(folder),
        }
    }

    pub fn has_read(&self, path: &Path) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.borrow().has_read(path))
    }

    fn with_recorder<Output>(&self, work: impl FnOnce(&mut Recorder) -> Output) -> Option<Output> {
        self.journal.as_ref()?.borrow_mut().recorder.as_mut().map(work)
    }
}

impl Game {
    /// Delivers the file's events as their frames come. Call it before the game starts.
    pub fn play(&mut self, file: InputFile) {
        self.stream.played_saves = (file.is_recording() || file.has_saves()).then(Saves::default);
        if file.is_recording() {
            self.journal().borrow_mut().is_replay = true;
        }
        self.stream.file = file;
    }

    /// From now on, [`Game::save_screenshot`] spares each file that the game reads.
    pub fn note_files_read(&mut self) {
        self.journal();
    }

    /// Keeps a recording of a short run, in case it turns out to be wanted. Call it before the game starts.
    pub fn record_in_memory(&mut self, seed: i64, arguments: &[String]) {
        self.journal().borrow_mut().recorder = Some(Recorder::in_memory(seed, arguments));
    }

    /// Records no more. Gives a recording that was in memory, unless it grew too long.
    pub fn end_recording(&mut self) -> Option<Vec<u8>> {
        self.take_recorder_if(|_| true)?.into_bytes()
    }

    /// Whether the key of this name went down since the previous frame.
    pub fn is_pressed(&self, name: &str) -> bool {
        crate::keys::code(name.as_bytes()).is_some_and(|code| self.input.keyboard.test(code, |key| key.pressed))
    }

    /// Makes an event happen, as if an input file had it for the next frame. An error says what is out of range.
    pub fn inject(&mut self, event: &Event) -> Result<(), String> {
        event.check().map(|()| self.stage(event))
    }

    /// Injects an input file's line without its frame, such as `down space`.
    pub fn inject_line(&mut self, line: &str) -> Result<(), String> {
        self.inject(&line.parse()?)
    }

    /// For a host to say what the player does. A replay heeds only the closing of the window, and a paused game takes
    /// no presses.
    pub fn report(&mut self, event: &Event) {
        if self.stream.witness.as_ref().is_some_and(|witness| witness.intercepts(event)) {
            return;
        }
        let is_played = self.is_replay() || self.stream.is_retaking;
        let is_ignored = is_played && *event != Event::Quit || self.stream.is_paused && event.is_action();
        if !is_ignored && event.check().is_ok() {
            self.apply(event);
        }
    }

    /// Without these, a game has a clipboard of its own and no gamepads. A replay leaves them alone.
    pub fn attach(&mut self, devices: impl Devices + 'static) {
        if !self.is_replay() {
            self.stream.devices = Some(Box::new(devices));
        }
    }

    /// The time since 1970. Each reading is recorded, and replayed.
    pub(crate) fn read_calendar_clock(&mut self) -> Duration {
        let now = || chasm_platform::clock::since_1970().as_secs_f64();
        let seconds = self.stream.clock_readings.pop_front().unwrap_or_else(now);
        self.tell_witness(&Event::Clock(seconds));
        self.record(&Event::Clock(seconds));
        // To the microsecond, which is all that the float holds.
        Duration::from_micros((seconds * 1e6).round() as u64)
    }

    /// Each reading of a canvas is recorded, and replayed.
    pub(crate) fn read_pixel(&mut self, texture: i64, at: [i64; 2]) -> u32 {
        let is_canvas = self.canvas.is_canvas(texture);
        let replayed = self.stream.pixel_readings.pop_front_if(|_| is_canvas);
        let color = replayed.unwrap_or_else(|| u32::from_be_bytes(self.canvas.texture_color(texture, at)));
        if is_canvas {
            self.tell_witness(&Event::Pixel(color));
            self.record(&Event::Pixel(color));
        }
        color
    }

    pub(crate) fn saves_in_use(&mut self) -> &mut Saves {
        self.stream.played_saves.as_mut().unwrap_or(&mut self.saves)
    }

    /// Notes that the script has loaded this file, or found none. Only the first use of a name is recorded: from then
    /// on, a replay's own saves give the same.
    pub(crate) fn record_load(&mut self, key: &Key, file: Option<&str>) {
        if self.note_save_used(key) {
            self.record(&Event::Saved(key.clone(), file.map(Into::into)));
        }
    }

    /// Says whether it is the first time in a recording.
    pub(crate) fn note_save_used(&mut self, key: &Key) -> bool {
        self.stream.with_recorder(|_| ()).is_some() && self.stream.recorded_saves.insert(key.clone())
    }

    pub(crate) fn deliver_due_events(&mut self) {
        while !self.stream.is_retaking
            && let Some(event) = self.stream.file.take_due(self.moment())
        {
            self.stage(&event);
        }
        self.quitting |= self.stream.has_started && self.stream.file.frames == Some(self.clock.frames);
        if self.stream.wants_gamepads {
            self.poll_gamepads();
        }
    }

    pub(crate) fn clipboard(&mut self) -> &str {
        let now = self.moment();
        if self.stream.clipboard_used.replace(now) != Some(now)
            && let Some(text) = self.stream.devices.as_mut().and_then(|devices| devices.clipboard())
            && text != self.stream.clipboard
        {
            self.apply(&Event::Clipboard(text.into()));
        }
        &self.stream.clipboard
    }

    pub(crate) fn set_clipboard(&mut self, text: &str) {
        self.stream.clipboard_used = Some(self.moment());
        text.clone_into(&mut self.stream.clipboard);
        self.stream.devices.iter_mut().for_each(|devices| devices.set_clipboard(text));
    }

    pub(crate) fn key_label(&mut self, code: i64) -> String {
        if self.input.keyboard.labels.take_question(code)
            && let Some(label) = self.stream.devices.as_mut().and_then(|devices| devices.key_label(code))
            && label != self.input.keyboard.labels.get(code)
        {
            self.apply(&Event::KeyLabel(code, label.into()));
        }
        self.input.keyboard.labels.get(code)
    }

    pub(crate) fn gamepad(&mut self, pad: i64) -> Option<&Gamepad> {
        if !std::mem::replace(&mut self.stream.wants_gamepads, true) {
            self.poll_gamepads();
        }
        self.input.gamepads.get(usize::try_from(pad).ok()?)
    }

    pub(crate) fn start_recording(&mut self, recording: &Recording) -> Result<(), String> {
        // A replay could not know if another program changed a save in the meantime.
        self.saves.read_each_once();
        Recorder::create(recording).map(|recorder| self.journal().borrow_mut().recorder = Some(recorder))
    }

    pub(crate) fn record(&mut self, event: &Event) {
        let now = self.moment();
        self.stream.with_recorder(|recorder| recorder.add(now, event));
    }

    pub(crate) fn commit_recording(&mut self) {
        self.stream.with_recorder(Recorder::commit);
    }

    /// One in memory stays, for [`Game::end_recording`].
    pub(crate) fn stop_recording(&mut self) -> Result<(), String> {
        self.take_recorder_if(|recorder| recorder.path().is_some()).map_or(Ok(()), |recorder| recorder.outcome())
    }

    fn take_recorder_if(&mut self, test: impl FnOnce(&mut Recorder) -> bool) -> Option<Recorder> {
        self.commit_recording();
        self.stream.journal.as_ref()?.borrow_mut().recorder.take_if(test)
    }

    /// The first call puts it between the game and its files.
    pub(crate) fn journal(&mut self) -> Rc<RefCell<Journal>> {
        self.stream.journal.clone().unwrap_or_else(|| {
            let journal = self.stream.journal.insert(Rc::default()).clone();
            let files = self.working_files.take().map_or_else(|| Assets::in_folder(""), |files| files.0);
            self.set_working_files(files);
            self.set_assets(self.canvas.assets.clone());
            journal
        })
    }

    fn tell_witness(&self, event: &Event) {
        self.stream.witness.iter().for_each(|witness| witness.note(self, event));
    }

    fn moment(&self) -> Moment {
        self.stream.has_started.then_some(self.clock.frames)
    }

    fn is_replay(&self) -> bool {
        self.stream.file.is_recording()
    }

    fn poll_gamepads(&mut self) {
        if let Some(mut devices) = self.stream.devices.take() {
            devices.poll_gamepads(&mut |event| self.report(&event));
            self.stream.devices = Some(devices);
        }
    }

    /// Applies an event that has not really happened, and has the desktop follow where it would contradict it.
    fn stage(&mut self, event: &Event) {
        match event {
            Event::Resize(size) => self.window.size_request = Some(*size),
            Event::Clipboard(text) => self.set_clipboard(text),
            _ => {}
        }
        self.apply(event);
    }

    pub(crate) fn apply(&mut self, event: &Event) {
        self.tell_witness(event);
        let input = &mut self.input;
        match *event {
            Event::Key { code, down } => input.keyboard.set(code, down),
            Event::Text(ref text) => input.keyboard.text.push_str(text),
            Event::KeyLabel(code, ref label) => input.keyboard.labels.set(code, label),
            Event::Mouse(position) => input.mouse.position = position,
            Event::MouseButton { button, down } => _ = input.mouse.buttons.set(button, down),
            Event::Wheel(notches) => input.mouse.wheel += notches,
            Event::Touch(finger, Some(position)) => input.touches.put(finger, position, &mut input.mouse),
            Event::Touch(finger, None) => input.touches.lift(finger, &mut input.mouse),
            Event::Gamepad { pad, connected: true } => input.gamepads[pad].is_connected = true,
            Event::Gamepad { pad, connected: false } => input.gamepads[pad].disconnect(),
            Event::GamepadButton { pad, button, down } => _ = input.gamepads[pad].connected().buttons.set(button, down),
            Event::GamepadAxis { pad, axis, value } => input.gamepads[pad].connected().axes[axis] = Some(value),
            Event::Resize(size) => self.window.next_size = Some(size),
            Event::Focus(true) => self.window.has_focus = true,
            Event::Focus(false) => {
                self.window.has_focus = false;
                // The window will not hear of the releases.
                input.keyboard.keys.release_all();
                input.mouse.buttons.release_all();
                (0..FINGERS).for_each(|finger| input.touches.lift(finger, &mut input.mouse));
            }
            Event::Fullscreen(is_on) => self.window.is_fullscreen = is_on,
            Event::Clipboard(ref text) => (**text).clone_into(&mut self.stream.clipboard),
            Event::Saved(ref key, ref file) => {
                self.note_save_used(key);
                self.stream.played_saves.get_or_insert_default().pretend(key, file.as_deref());
            }
            Event::Quit => self.quitting = true,
            // These are recorded when they are used.
            Event::File(origin, ref path, ref found) => {
                let journal = self.journal();
                let file = match (origin, &self.working_files) {
                    (Origin::File, Some(files)) => files.0.identity(Path::new(&**path)),
                    _ => self.canvas.assets.identity(&self.canvas.assets.locate(path.as_bytes())),
                };
                return journal.borrow_mut().expect(file, found);
            }
            Event::FailedWrite(number, ref cause) => return self.journal().borrow_mut().fail_write(number, cause),
            Event::Elapsed(seconds) => return self.clock.next_elapsed = Some(seconds),
            Event::Pixel(color) => return self.stream.pixel_readings.push_back(color),
            Event::Clock(seconds) => return self.stream.clock_readings.push_back(seconds),
        }
        self.record(event);
    }
}
