//! Moving a game through its past, and playing its input again through newer code.

use std::path::PathBuf;

use chasm::{Error, Stopped};
use chasm_game::rewind::Take;
use chasm_game::{Game, Script};

use super::living::Living;
use super::stage::Stage;
use super::timeline::{LARGEST_STATE, Timeline};
use crate::color;

/// Where in time a game is, and what is to happen next.
pub struct Travel {
    pub timeline: Timeline,
    /// The newest code, while the game is at a frame of older code.
    present: Option<chasm::Moment>,
    /// The textures, fonts and sounds that have been replaced. The timeline knows how many of those the game has.
    edited_assets: Vec<PathBuf>,
    replay: Option<Replay>,
    /// The latest, until a frame has new input. If it was cut short, only it has the rest of the input.
    ended_replay: Option<Replay>,
    /// Whether the keys that the game holds may be others than the player's.
    has_left_player: bool,
}

struct Replay {
    start: u64,
    takes: Vec<Take>,
    is_loop: bool,
}

impl Travel {
    pub fn new(game: &mut Game) -> Travel {
        let timeline = Timeline::new(game);
        let (present, replay, ended_replay) = (None, None, None);
        Travel { timeline, present, edited_assets: Vec::new(), replay, ended_replay, has_left_player: false }
    }

    pub fn is_looping(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.is_loop)
    }

    /// For a game that has the newest code. Checkpoints keep older programs, but those need no more machine code.
    pub fn retire_old_code(&self, newest: &chasm::Program) {
        if self.present.is_none() {
            self.timeline.retire_all_but(newest);
        }
    }

    pub fn note_edited_asset(&mut self, path: PathBuf) {
        self.edited_assets.push(path);
        self.timeline.asset_edits = self.edited_assets.len();
    }
}

impl<Code: Living> Stage<Code> {
    /// How many frames lie ahead of the game.
    pub fn frames_back(&mut self) -> u64 {
        self.travel.timeline.rewinder.end().saturating_sub(self.game().frames())
    }

    /// Pauses at the nearest frame to this one that can be reached.
    pub fn go_to(&mut self, frame: u64) -> Result<(), Error> {
        self.end_replay();
        self.is_paused = true;
        if self.travel.timeline.is_disturbed && self.frames_back() == 0 && self.travel.timeline.start().is_some() {
            self.travel.timeline.add_checkpoint(self.code.instance(), self.troubles.fault.clone());
        }
        self.seek(frame)
    }

    fn seek(&mut self, frame: u64) -> Result<(), Error> {
        let (Travel { timeline, present, .. }, instance) = (&mut self.travel, self.code.instance());
        let frame = frame.min(timeline.rewinder.end()).max(timeline.start().unwrap_or(0));
        let checkpoint = timeline.checkpoint_for(frame).ok_or_else(|| match timeline.is_too_large {
            true => Error::Refused(format!("a game that holds over {} MB cannot be rewound", LARGEST_STATE >> 20)),
            false => Error::Refused("there is nothing to go back to, since no frame has run".into()),
        })?;
        if instance.host::<Game>().cut_recording_short().map_err(Error::Refused)? {
            self.surroundings.terminal.tell("Note: the recording ends here, since it cannot go back\n");
        }
        let left =
            (present.is_none() && !checkpoint.script.has_program(instance.program())).then(|| instance.remember());
        instance.recall(&checkpoint.script)?;
        *present = present.take().or(left).filter(|present| !present.has_program(instance.program()));

        let (rewinder, mut outcome) = (&mut timeline.rewinder, Ok(()));
        let repetition = rewinder.recall(instance.host(), &checkpoint.game);
        self.surroundings.terminal.while_muted(|| {
            while outcome.is_ok() && instance.host::<Game>().frames() < frame {
                let dt = rewinder.begin_repeating(instance.host());
                outcome = instance.tick(dt).and_then(|()| instance.draw());
                rewinder.end_repeating(instance.host());
            }
        });
        rewinder.arrive(instance.host(), repetition);
        (timeline.is_disturbed, timeline.asset_edits) = (outcome.is_err(), checkpoint.asset_edits);
        self.travel.has_left_player = true;
        self.troubles.fault = checkpoint.fault.clone().filter(|_| checkpoint.game.frame() == frame);
        Ok(outcome?)
    }

    /// Gives a game that has gone back the newest code and assets.
    pub fn catch_up(&mut self) -> Result<(), Stopped> {
        let Travel { timeline, edited_assets, .. } = &mut self.travel;
        let mut paths = edited_assets[std::mem::replace(&mut timeline.asset_edits, edited_assets.len())..].to_vec();
        paths.sort();
        paths.dedup();
        for path in paths {
            // A file that is damaged now has been reported.
            _ = (self.game().canvas.reload(&path), self.game().audio.reload(&path));
            self.travel.timeline.is_disturbed = true;
        }
        let Some(present) = self.travel.present.take() else { return Ok(()) };
        self.travel.timeline.is_disturbed = true;
        match self.code.catch_up(&present) {
            Ok(remarks) => self.surroundings.terminal.tell(&remarks.render(color())),
            Err(error) => self.troubles.fault = Some(self.surroundings.survive(error)?),
        }
        Ok(())
    }

    /// Has the frames from here to the end of the past take the input that they had. Gives their number.
    pub fn begin_replay(&mut self, is_loop: bool) -> Result<u64, Error> {
        let (start, rewinder) = (self.game().frames(), &self.travel.timeline.rewinder);
        let mut takes: Vec<Take> = (start..rewinder.end()).map(|frame| rewinder.take(frame)).collect();
        if let Some(earlier) = self.travel.replay.as_ref().or(self.travel.ended_replay.as_ref()) {
            takes.extend(earlier.takes.iter().skip((rewinder.end() - earlier.start) as usize).cloned());
        }
        if takes.is_empty() {
            return Err(Error::Refused(
                "there is no input to play again; give a number of frames, or `:rewind` first".into(),
            ));
        }
        let count = takes.len() as u64;
        (self.travel.replay, self.travel.ended_replay) = (Some(Replay { start, takes, is_loop }), None);
        Ok(count)
    }

    pub fn end_replay(&mut self) {
        if let Some(replay) = self.travel.replay.take() {
            self.travel.ended_replay = Some(replay);
            self.travel.timeline.rewinder.end_retakes(self.code.instance().host());
            self.travel.has_left_player = true;
        }
    }

    /// For before a change, which then holds for each turn of a loop.
    pub fn restart_loop(&mut self) -> Result<(), Stopped> {
        let start = self.travel.replay.as_ref().filter(|replay| replay.is_loop).map(|replay| replay.start);
        // If it is there already, it may have a change that no checkpoint has yet.
        if let Some(start) = start.filter(|&start| start != self.game().frames()) {
            let outcome = self.seek(start);
            if outcome.is_err() || self.game().frames() != start {
                self.end_replay();
                self.is_paused = true;
                let too_long = || Error::Refused("the loop is too long for its start to be kept".into());
                self.surroundings.survive(outcome.err().unwrap_or_else(too_long))?;
            }
        }
        self.catch_up()
    }

    /// For when the next frame is sure to run.
    pub fn prepare_frame(&mut self) -> Result<(), Stopped> {
        let frame = self.game().frames();
        if self.travel.replay.as_ref().is_some_and(|replay| frame - replay.start == replay.takes.len() as u64) {
            self.restart_loop()?;
        }
        self.catch_up()?;
        self.travel.ended_replay = None;
        let (Travel { timeline, replay, has_left_player, .. }, instance) = (&mut self.travel, self.code.instance());
        timeline.prepare(instance);
        let game: &mut Game = instance.host();
        match replay.as_ref().and_then(|replay| replay.takes.get((game.frames() - replay.start) as usize)) {
            Some(take) => timeline.rewinder.retake(game, take),
            None if std::mem::take(has_left_player) => timeline.rewinder.rejoin_player(game),
            None => {}
        }
        Ok(())
    }
}
