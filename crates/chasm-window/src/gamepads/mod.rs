//! Finds gamepads, and reports them with raylib's numbers. Each takes the lowest number that is free.

#[cfg(target_os = "linux")]
mod layout;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

pub use system::Gamepads;

const DPAD_UP: usize = 1;
const DPAD_RIGHT: usize = 2;
const DPAD_DOWN: usize = 3;
const DPAD_LEFT: usize = 4;
const NORTH: usize = 5;
const EAST: usize = 6;
const SOUTH: usize = 7;
const WEST: usize = 8;
const LEFT_BUMPER: usize = 9;
const LEFT_TRIGGER: usize = 10;
const RIGHT_BUMPER: usize = 11;
const RIGHT_TRIGGER: usize = 12;
const SELECT: usize = 13;
const HOME: usize = 14;
const START: usize = 15;
const LEFT_STICK: usize = 16;
const RIGHT_STICK: usize = 17;

const LEFT_X: usize = 0;
const LEFT_Y: usize = 1;
const RIGHT_X: usize = 2;
const RIGHT_Y: usize = 3;
const LEFT_TRIGGER_AXIS: usize = 4;
const RIGHT_TRIGGER_AXIS: usize = 5;
