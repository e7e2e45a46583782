//! The systems that a game is built for.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Target {
    /// A folder with an index.html, for any static host
    Web,
    /// An .exe for 64-bit Windows
    Windows,
    /// An executable for Linux
    Linux,
}

pub const MINGW: &str = "x86_64-pc-windows-gnu";

/// How cargo makes a target's player.
pub struct Recipe {
    pub triple: &'static str,
    pub package: &'static str,
    /// The name of the file that it makes.
    pub file: &'static str,
}

impl Target {
    /// The one that this command runs on, if it runs on any.
    pub fn own() -> Option<Target> {
        Target::from_str(std::env::consts::OS, false).ok()
    }

    /// By how an executable starts.
    pub fn of_player(bytes: &[u8]) -> Option<Target> {
        match bytes {
            [0, b'a', b's', b'm', ..] => Some(Target::Web),
            [b'M', b'Z', ..] => Some(Target::Windows),
            [0x7f, b'E', b'L', b'F', ..] => Some(Target::Linux),
            _ => None,
        }
    }

    /// As a sentence has it.
    pub fn name(self) -> &'static str {
        match self {
            Target::Web => "the web",
            Target::Windows => "Windows",
            Target::Linux => "Linux",
        }
    }

    pub fn recipe(self) -> Result<Recipe, String> {
        let own = (Target::own() == Some(self)).then_some(env!("CHASM_TRIPLE"));
        let desktop = |triple, file| Recipe { triple, package: "chasm-player", file };
        match self {
            Target::Web => {
                Ok(Recipe { triple: "wasm32-unknown-unknown", package: "chasm-web", file: "chasm-web.wasm" })
            }
            Target::Windows => Ok(desktop(own.unwrap_or(MINGW), "chasm-player.exe")),
            Target::Linux => own.map(|triple| desktop(triple, "chasm-player")).ok_or_else(|| {
                "the player for Linux can be built only on Linux. Give one from there with --runtime FILE".into()
            }),
        }
    }
}
