//! What Chasm asks of the system that it runs on. The crates of a shipped game get the time, threads, chance and files
//! only from here, so this is what a port replaces. Knows nothing of scripts or games.

pub mod clock;
pub mod files;
pub mod random;
pub mod threads;
