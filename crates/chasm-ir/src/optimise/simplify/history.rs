//! What has been written on the way to the current instruction, as a tree of moments.

use crate::effects::Memory;

/// A load that is more writes ago than this is made again, so that checking stays cheap.
const LONGEST_MEMORY: usize = 96;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Moment(usize);

#[derive(Default)]
pub struct History {
    /// Moment `n + 1`: the moment before it, what was written in between, and the last merge that passed it.
    steps: Vec<(Moment, Memory, usize)>,
    now: Moment,
    merges: usize,
}

impl History {
    pub fn now(&self) -> Moment {
        self.now
    }

    pub fn write(&mut self, written: Memory) {
        if written != Memory::NONE {
            self.steps.push((self.now, written, 0));
            self.now = Moment(self.steps.len());
        }
    }

    /// Goes on from a moment that all the paths passed, with whatever any of them wrote since.
    pub fn merge(&mut self, common: Moment, paths: impl Iterator<Item = Moment>) {
        self.merges += 1;
        let mut written = Memory::NONE;
        for mut moment in paths {
            while moment != common && self.steps[moment.0 - 1].2 != self.merges {
                let step = &mut self.steps[moment.0 - 1];
                (moment, step.2) = (step.0, self.merges);
                written |= step.1;
            }
        }
        self.now = common;
        self.write(written);
    }

    /// `since` is a moment on the way here.
    pub fn may_have_changed(&self, read: Memory, since: Moment) -> bool {
        let mut moment = self.now;
        for _ in 0..LONGEST_MEMORY {
            if moment == since || read == Memory::NONE {
                return false;
            }
            let (before, written, _) = self.steps[moment.0 - 1];
            if written.overlaps(read) {
                break;
            }
            moment = before;
        }
        true
    }
}
