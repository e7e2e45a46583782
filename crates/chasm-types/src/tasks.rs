//! A task is an instance of the class `Task`, which a standard module defines.

use crate::{Type, Types};

/// The path of that module.
pub const TASKS_MODULE: &str = "stdlib/tasks.chasm";

/// The capture in which a waiting call holds the frame of the call that it waits for.
pub const WAITING_CALL: &str = "(call)";

impl Types {
    /// Whether it is the class, or the struct of its fields.
    pub fn is_task(&self, ty: Type) -> bool {
        self.identity(ty).is_some_and(|identity| identity.name == "Task" && identity.owner == TASKS_MODULE)
    }
}
