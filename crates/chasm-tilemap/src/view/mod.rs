//! Where each tile is drawn, and which are in view.

/// What a script has said about how a map looks.
#[derive(Clone, Debug, Default)]
pub struct Look {}

impl Look {
    /// Roughly how many bytes this holds.
    pub fn memory(&self) -> usize {
        0
    }
}
