//! What Chasm asks of the system that it runs on. Knows nothing of scripts or games.

pub mod files;
