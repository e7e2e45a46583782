//! Compile and run Chasm programs from Rust. Knows nothing of terminals or windows.
//!
//! ```
//! use chasm::{Instance, Options, Settings, Sources};
//!
//! let sources = Sources::from_text("area.chasm", "def area(w :: int, h :: int) :: int do w * h end");
//! let mut instance = Instance::new(chasm::compile(sources, &Options::default())?, Settings::default())?;
//! assert_eq!(instance.call::<_, i64>("area", (2, 3))?, 6);
//! # Ok::<(), chasm::Error>(())
//! ```
//!
//! A script reaches only what the host grants: see [`Settings`]. A [`Session`] evaluates code line by line.

pub mod assist;
mod backend;
mod cache;
mod callback;
mod error;
mod exchange;
pub mod inspect;
mod instance;
#[cfg(all(feature = "jit", not(target_family = "wasm")))]
mod machine_code;
mod program;
mod reload;
mod render;
mod session;
mod sources;
mod tasks;
mod watchdog;
#[cfg(all(feature = "jit", target_family = "wasm"))]
mod web_assembly;

pub use backend::Backend;
pub use cache::Cache;
pub use callback::Callback;
pub use chasm_check::Exposure;
pub use chasm_ir::Optimisation;
pub use chasm_platform::files::replace as replace_file;
pub use chasm_runtime::{
    Arguments, Assets, AtomName, Builtin, DEFAULT_MAX_MEMORY, Host, HostFunction, HostObject, IntoHostFunction, Layer,
    LayerIndex, Output, Owned, Reason, Results, Settings, Stop, builtins, enums, host_object, records,
};
pub use chasm_syntax::Diagnostic;
pub use chasm_syntax::tree::Lifetime;
pub use error::{Error, Report, Stopped};
pub use exchange::Function;
pub use instance::Instance;
pub use program::{Options, Program, check, compile, on_compiler_stack};
pub use reload::{Keep, Moment, Remarks};
pub use render::Color;
pub use session::{Evaluated, Session, Variable};
pub use sources::{SourceFile, Sources};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../tests/refused.md")]
struct Refused;
