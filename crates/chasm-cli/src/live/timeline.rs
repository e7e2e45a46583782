//! A game's past: checkpoints now and then, from which the frames between them can be repeated.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use chasm::{Host, Instance, Program};
use chasm_game::Game;
use chasm_game::rewind::{self, Rewinder};

/// For all checkpoints, their programs and the input.
pub const MOST_BYTES: usize = 256 << 20;
/// A game that holds more than this has no past.
pub const LARGEST_STATE: usize = MOST_BYTES / 2;
/// Past this, the checkpoints that save the least time go.
const COMFORTABLE_BYTES: usize = 32 << 20;
/// Ten minutes at the usual rate.
const MOST_FRAMES: u64 = 36_000;
const MOST_RELOADS: u64 = 16;

/// A checkpoint is due when the frames since the last have taken this long, or have lasted a second or been this many.
const MOST_WORK: Duration = Duration::from_millis(25);
const MOST_TIME: Duration = Duration::from_secs(1);
const MOST_BETWEEN: u64 = 3600;
/// But it waits for this many times as long as the last one took,
const PATIENCE: u32 = 40;
/// though for no more frames than this, since old frames are dropped only up to a checkpoint.
const LONGEST_WAIT: u64 = MOST_FRAMES / 4;
/// One frame in this many is timed, since reading the clock takes longer than some frames.
const SAMPLED_WHEN_QUICK: u64 = 16;
const QUICK: Duration = Duration::from_micros(20);

pub struct Timeline {
    pub rewinder: Rewinder,
    checkpoints: VecDeque<Rc<Checkpoint>>,
    /// Whether something has happened since the last frame that repeating it would not do.
    pub is_disturbed: bool,
    pub is_too_large: bool,
    /// How often sources have been reloaded, and assets.
    pub reloads: u64,
    pub asset_edits: usize,
    /// What all frames so far have taken, and the latest that was timed.
    work: Duration,
    frame_work: Duration,
    began: Option<Instant>,
    last_taken: Instant,
    last_cost: Duration,
    is_due: bool,
    /// Dropping a program takes time, which the first frame after a reload should not wait for.
    may_be_full: bool,
}

pub struct Checkpoint {
    pub script: chasm::Moment,
    pub game: rewind::Moment,
    /// The message of the fault that the game stood at.
    pub fault: Option<String>,
    pub asset_edits: usize,
    reloads: u64,
    /// Whether repeating frames from the one before would not lead here.
    is_pinned: bool,
    work: Duration,
    bytes: usize,
    /// Nothing if the one before has the same program.
    program_bytes: usize,
}

impl Timeline {
    pub fn new(game: &mut Game) -> Timeline {
        Timeline {
            rewinder: Rewinder::new(game),
            checkpoints: VecDeque::new(),
            is_disturbed: true,
            is_too_large: false,
            reloads: 0,
            asset_edits: 0,
            work: Duration::ZERO,
            frame_work: Duration::ZERO,
            began: None,
            last_taken: Instant::now(),
            last_cost: Duration::ZERO,
            is_due: false,
            may_be_full: false,
        }
    }

    /// The earliest frame that can be reached.
    pub fn start(&self) -> Option<u64> {
        self.checkpoints.front().map(|first| first.game.frame())
    }

    /// The latest that is not after this frame.
    pub fn checkpoint_for(&self, frame: u64) -> Option<Rc<Checkpoint>> {
        self.checkpoints.iter().rfind(|checkpoint| checkpoint.game.frame() <= frame).cloned()
    }

    /// Stops the compiling of other programs than this.
    pub fn retire_all_but(&self, program: &Program) {
        self.checkpoints
            .back()
            .filter(|last| !last.script.has_program(program))
            .inspect(|last| last.script.retire_program());
    }

    /// For before a new frame, which ends any other future.
    pub fn prepare(&mut self, instance: &mut Instance) {
        let frame = instance.host::<Game>().frames();
        if frame < self.rewinder.end() {
            self.rewinder.forget_future();
            self.checkpoints.retain(|checkpoint| checkpoint.game.frame() <= frame);
            self.is_disturbed = true;
        }
        if std::mem::take(&mut self.may_be_full) {
            self.make_room(frame);
        }
        if self.is_disturbed || self.is_due {
            self.add_checkpoint(instance, None);
        }
    }

    pub fn begin_frame(&mut self, game: &mut Game) {
        self.rewinder.begin_frame(game);
        self.began = (self.frame_work > QUICK || game.frames().is_multiple_of(SAMPLED_WHEN_QUICK)).then(Instant::now);
    }

    pub fn end_frame(&mut self, game: &mut Game) {
        self.rewinder.end_frame(game);
        let timed = self.began.map(|began| (began, Instant::now()));
        self.frame_work = timed.map_or(self.frame_work, |(began, now)| now - began);
        self.work += self.frame_work;
        if let Some((_, now)) = timed {
            let last = self.checkpoints.back().map(|last| (last.work, last.game.frame()));
            let is_far = |(work, frame)| self.work - work >= MOST_WORK || game.frames() - frame >= MOST_BETWEEN;
            let time = now - self.last_taken;
            self.is_due = time >= self.last_cost * PATIENCE && (time >= MOST_TIME || last.is_none_or(is_far));
            self.is_due |= last.is_some_and(|(_, frame)| game.frames() - frame >= LONGEST_WAIT);
        }
    }

    /// For a game that is at the end of its past.
    pub fn add_checkpoint(&mut self, instance: &mut Instance, fault: Option<String>) {
        let (began, frame) = (Instant::now(), instance.host::<Game>().frames());
        let mut is_pinned = std::mem::take(&mut self.is_disturbed);
        is_pinned |= self.checkpoints.pop_back_if(|last| last.game.frame() == frame).is_some_and(|same| same.is_pinned);
        self.is_due = false;
        // Sounds are shared, not copied.
        self.is_too_large =
            instance.used_bytes().saturating_sub(instance.host::<Game>().audio.memory()) > LARGEST_STATE;
        if self.is_too_large {
            self.checkpoints.clear();
            return self.rewinder.forget_before(frame);
        }
        let (script, game) = (instance.remember(), self.rewinder.remember(instance.host()));
        let is_known = self.checkpoints.back().is_some_and(|last| last.script.has_program(instance.program()));
        let (bytes, program_bytes) = (script.bytes() + game.bytes(), if is_known { 0 } else { script.program_bytes() });
        let Timeline { asset_edits, reloads, work, .. } = *self;
        let checkpoint =
            Checkpoint { script, game, fault, asset_edits, reloads, is_pinned, work, bytes, program_bytes };
        self.checkpoints.push_back(Rc::new(checkpoint));
        (self.may_be_full, self.last_taken) = (true, Instant::now());
        self.last_cost = self.last_taken - began;
    }

    fn make_room(&mut self, frame: u64) {
        let mut own_bytes: usize = self.checkpoints.iter().map(|one| one.bytes + one.program_bytes).sum();
        let mut index = 1;
        while own_bytes + self.rewinder.bytes() > COMFORTABLE_BYTES && index + 1 < self.checkpoints.len() {
            let [before, own, after] = [index - 1, index, index + 1].map(|index| &self.checkpoints[index]);
            if own.is_pinned || after.work - before.work > MOST_WORK {
                index += 1;
            } else {
                own_bytes -= self.checkpoints.remove(index).map_or(0, |gone| gone.bytes);
            }
        }
        while let (Some(first), Some(second)) = (self.checkpoints.front(), self.checkpoints.get(1)) {
            let is_old = frame - second.game.frame() >= MOST_FRAMES || self.reloads - first.reloads > MOST_RELOADS;
            if !is_old && own_bytes + self.rewinder.bytes() <= MOST_BYTES {
                break;
            }
            own_bytes -= first.bytes + first.program_bytes;
            self.rewinder.forget_before(second.game.frame());
            self.checkpoints.pop_front();
        }
        self.rewinder.forget_before(self.start().unwrap_or(frame));
    }
}
