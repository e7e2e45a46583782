//! Compile and run Chasm programs from Rust. Knows nothing of terminals or windows.
//!
//! ```
//! use chasm::{Instance, Options, Settings, Sources};
//!
//! let source = r#"
//!     extern fn roll(sides: int) -> int
//!     @gold :: persistent = 0
//!     def loot(chests :: int) :: int do
//!       for i in 0..chests do @gold += roll(6) end
//!       @gold
//!     end"#;
//! let options = Options::default().function("roll", |sides: i64| sides / 2);
//! let program = chasm::compile(Sources::from_text("loot.chasm", source), &options)?;
//! let mut instance = Instance::new(program, Settings::default())?;
//! assert_eq!(instance.call::<_, i64>("loot", (2,))?, 6);
//!
//! instance.reload(Sources::from_text("loot.chasm", &source.replace("(6)", "(20)")), chasm::Keep::Persistent)?;
//! instance.call::<_, i64>("loot", (1,))?;
//! assert_eq!(instance.get::<i64>("@gold")?, 16);
//! # Ok::<(), chasm::Error>(())
//! ```
//!
//! A script reaches only what the host grants: see [`Settings`]. A [`Session`] evaluates code line by line.

pub mod assist;
mod backend;
mod error;
mod exchange;
mod instance;
mod program;
mod reload;
mod render;
mod session;
mod sources;
mod watchdog;

pub use backend::Backend;
pub use chasm_check::Exposure;
pub use chasm_ir::Optimisation;
pub use chasm_runtime::library::replace_file;
pub use chasm_runtime::{
    Arguments, Assets, AtomName, Builtin, DEFAULT_MAX_MEMORY, Host, HostFunction, IntoHostFunction, Output, Owned,
    Reason, Results, Settings, Stop, builtins, records,
};
pub use chasm_syntax::Diagnostic;
pub use chasm_syntax::tree::Lifetime;
pub use error::{Error, Report, Stopped};
pub use exchange::Function;
pub use instance::Instance;
pub use program::{Options, Program, check, compile};
pub use reload::{Keep, Remarks};
pub use render::Color;
pub use session::{Evaluated, Session, Variable};
pub use sources::{SourceFile, Sources};
