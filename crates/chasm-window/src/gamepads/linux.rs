//! Gamepads through evdev, which needs no library.

use std::collections::HashSet;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, io};

use chasm_game::{Event, GAMEPADS};
use chasm_platform::threads::{USUAL_STACK_BYTES, spawn};
use evdev::{AbsoluteAxisEvent, Device, InputEvent, KeyCode};

use super::layout::Layout;

const SCAN_PERIOD: Duration = Duration::from_secs(1);

pub struct Gamepads<Source = Device> {
    pads: [Option<Pad<Source>>; GAMEPADS],
    arrivals: Receiver<Pad<Source>>,
}

struct Pad<Source> {
    source: Source,
    layout: Layout,
    /// Where the axes were when it was opened, until that has been reported.
    first_events: Vec<InputEvent>,
}

/// A device, or a test's stand-in for one.
pub trait Events {
    fn events(&mut self) -> io::Result<impl Iterator<Item = InputEvent>>;
}

impl Events for Device {
    fn events(&mut self) -> io::Result<impl Iterator<Item = InputEvent>> {
        self.fetch_events()
    }
}

impl Gamepads {
    pub fn open() -> Option<Gamepads> {
        let (sender, arrivals) = mpsc::channel();
        let mut seen = HashSet::new();
        let mut scan = move || new_pads(&mut seen).into_iter().all(|pad| sender.send(pad).is_ok());
        scan();
        // Looking at a device can take longer than a frame.
        let watch = move || {
            while scan() {
                chasm_platform::clock::sleep(SCAN_PERIOD);
            }
        };
        spawn("gamepads", USUAL_STACK_BYTES, watch).ok()?;
        Some(Gamepads { pads: Default::default(), arrivals })
    }
}

impl<Source: Events> Gamepads<Source> {
    pub fn poll(&mut self, report: &mut dyn FnMut(Event)) {
        for (number, slot) in self.pads.iter_mut().enumerate() {
            if slot.is_none() {
                *slot =
                    self.arrivals.try_recv().ok().inspect(|_| report(Event::Gamepad { pad: number, connected: true }));
            }
            if slot.take_if(|pad| pad.read(number, report).kind() != io::ErrorKind::WouldBlock).is_some() {
                report(Event::Gamepad { pad: number, connected: false });
            }
        }
    }
}

impl<Source: Events> Pad<Source> {
    /// Reads until that fails, as it does when there is no more.
    fn read(&mut self, number: usize, report: &mut dyn FnMut(Event)) -> io::Error {
        let mut translate = |event| self.layout.translate(number, event, report);
        self.first_events.drain(..).for_each(&mut translate);
        loop {
            match self.source.events() {
                Ok(events) => events.for_each(&mut translate),
                Err(error) => return error,
            }
        }
    }
}

/// A device's file has a new inode each time that it is plugged in. One that cannot be opened is tried again, because
/// its permissions are set a moment after it appears.
fn new_pads(seen: &mut HashSet<(PathBuf, u64)>) -> Vec<Pad<Device>> {
    let entries = fs::read_dir("/dev/input").into_iter().flatten().flatten();
    let entries = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"event"));
    let mut files: Vec<(PathBuf, u64)> = entries.map(|entry| (entry.path(), entry.ino())).collect();
    files.sort_by_key(|(_, inode)| *inode);
    seen.retain(|file| files.contains(file));
    let mut pads = Vec::new();
    for file in files {
        if !seen.contains(&file)
            && let Ok(pad) = open_pad(&file.0)
        {
            pads.extend(pad);
            seen.insert(file);
        }
    }
    pads
}

/// Gives nothing for another kind of device.
fn open_pad(path: &Path) -> io::Result<Option<Pad<Device>>> {
    let device = Device::open(path)?;
    let has_key = |key| device.supported_keys().is_some_and(|keys| keys.contains(key));
    if !has_key(KeyCode::BTN_SOUTH) && !has_key(KeyCode::BTN_TRIGGER) {
        return Ok(None);
    }
    device.set_nonblocking(true)?;
    let (axes, first_events) = device
        .get_absinfo()?
        .map(|(axis, state)| ((axis, [state.minimum(), state.maximum()]), *AbsoluteAxisEvent::new(axis, state.value())))
        .unzip();
    let layout = Layout { vendor: device.input_id().vendor(), axes };
    Ok(Some(Pad { source: device, layout, first_events }))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, TryRecvError};

    use evdev::KeyEvent;

    use super::*;

    impl Events for Receiver<InputEvent> {
        fn events(&mut self) -> io::Result<impl Iterator<Item = InputEvent>> {
            self.try_recv().map(std::iter::once).map_err(|error| match error {
                TryRecvError::Empty => io::ErrorKind::WouldBlock.into(),
                TryRecvError::Disconnected => io::Error::other("no such device"),
            })
        }
    }

    #[test]
    fn pads_take_the_lowest_free_number_and_a_fifth_waits() {
        let (socket, arrivals) = mpsc::channel();
        let mut gamepads = Gamepads { pads: Default::default(), arrivals };
        let plug_in = |_| {
            let (cable, source) = mpsc::channel();
            socket
                .send(Pad { source, layout: Layout { vendor: 0, axes: Vec::new() }, first_events: Vec::new() })
                .unwrap();
            cable
        };
        let mut expect = |lines: &[&str]| {
            let mut lines = lines.iter().map(|line| format!("gamepad_{line}").parse::<Event>().unwrap());
            gamepads.poll(&mut |event| assert_eq!(Some(event), lines.next()));
            assert_eq!(lines.next(), None);
        };

        expect(&[]);
        let mut cables: Vec<Sender<InputEvent>> = (0..5).map(plug_in).collect();
        expect(&["connect 0", "connect 1", "connect 2", "connect 3"]);
        [1, 0].into_iter().for_each(|value| cables[2].send(*KeyEvent::new(KeyCode::BTN_SOUTH, value)).unwrap());
        cables.remove(1);
        expect(&["disconnect 1", "down 2 7", "up 2 7"]);
        expect(&["connect 1"]);
    }
}
