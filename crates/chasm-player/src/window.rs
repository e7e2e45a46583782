//! What a debugger asks of the window, in a build that has none.

pub fn allow_stops() {}

pub fn attend() -> bool {
    true
}
