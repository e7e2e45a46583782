//! Where a step ends. One that begins in a task stays with that task, across its waits, until it has ended.

use std::path::PathBuf;

use chasm::inspect::{Halted, TaskId, Visit};

#[derive(Clone, Copy, PartialEq)]
pub enum Stride {
    Into,
    Over,
    Out,
}

pub enum Step {
    ToNextStatement,
    From {
        stride: Stride,
        /// In the task, if it is in one.
        depth: u64,
        is_in_task: bool,
        /// The file, and the offsets of the line's start and of the place.
        place: (PathBuf, usize, usize),
    },
    /// To the first statement of the task that is followed.
    IntoTask,
}

impl Step {
    /// `task` is one that is waiting, in place of the code that has stopped.
    pub fn begin(stride: Stride, task: Option<TaskId>, halted: &mut Halted) -> Step {
        let running = halted.running_tasks().last().copied();
        halted.follow(task.or(running));
        match halted.visit() {
            _ if task.is_some() => Step::IntoTask,
            None => Step::ToNextStatement,
            Some((visit, depth)) => {
                let (place, is_in_task) = (halted.place_of(visit), running.is_some());
                let depth = if is_in_task { halted.depth_in_task() } else { depth };
                Step::From { stride, depth, is_in_task, place: (place.path.into(), place.line_start(), place.offset) }
            }
        }
    }

    /// The hook has returned, so no caller is left to come back to.
    pub fn leave_call(&mut self) {
        if let Step::From { is_in_task: false, .. } = self {
            *self = Step::ToNextStatement;
        }
    }

    pub fn ends_at(&self, halted: &mut Halted, visit: Visit, depth_now: u64) -> bool {
        let starts_statement = halted.starts_statement(visit);
        let &Step::From { stride, depth, is_in_task, ref place } = self else {
            let task = if let Step::IntoTask = self { halted.followed() } else { None };
            return starts_statement && task.is_none_or(|task| halted.running_tasks().last() == Some(&task));
        };
        let mut depth_now = depth_now;
        if is_in_task {
            let (Some(task), running) = (halted.followed(), halted.running_tasks()) else { return true };
            if running.last() != Some(&task) {
                return starts_statement && stride == Stride::Into && running.contains(&task);
            }
            depth_now = halted.depth_in_task();
        }
        let here = halted.place_of(visit);
        // Going back on the same line is another turn of a loop.
        let is_further_on_line = || here.path == place.0 && here.offset > place.2 && here.line_start() == place.1;
        match stride {
            _ if depth_now < depth => true,
            Stride::Out => false,
            Stride::Into if depth_now > depth => starts_statement,
            Stride::Into | Stride::Over => starts_statement && depth_now == depth && !is_further_on_line(),
        }
    }
}
