//! What one version of a program leaves for compiling the next.

use std::cell::RefCell;

use crate::sources::Trees;

/// With one in its [`Options`](crate::Options), a reload parses and optimises only what an edit has reached. That takes
/// about as much memory as the program does.
#[derive(Default)]
pub struct Cache {
    pub(crate) trees: RefCell<Trees>,
    pub(crate) functions: RefCell<chasm_ir::Cache>,
}

impl Cache {
    /// How many of the latest program's functions did not have to be optimised again.
    pub fn reused_functions(&self) -> usize {
        self.functions.borrow().reused()
    }
}
