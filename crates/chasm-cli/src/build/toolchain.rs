//! The tools that build a player, and the commands that install them.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::target::MINGW;

/// For each package manager, how it installs a C compiler for Windows.
const MINGW_INSTALLERS: [(&str, &str); 5] = [
    ("apt-get", "sudo apt-get install gcc-mingw-w64-x86-64"),
    ("dnf", "sudo dnf install mingw64-gcc"),
    ("pacman", "sudo pacman -S mingw-w64-gcc"),
    ("zypper", "sudo zypper install mingw64-cross-gcc"),
    ("brew", "brew install mingw-w64"),
];

const RUST_INSTALLER: &str = match cfg!(windows) {
    true => "winget install Rustlang.Rustup",
    false => "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh",
};

pub struct Toolchain {
    /// The folder of its commands. An empty one leaves them to `PATH`.
    commands: PathBuf,
}

impl Toolchain {
    /// The usual one, or else one that has been put into the cache because that cannot get the target. An error gives
    /// the commands that install all that is missing.
    pub fn find(triple: &str, cache: &Path) -> Result<Toolchain, String> {
        let candidates = [PathBuf::new(), cache.join("toolchain/bin")].map(|commands| Toolchain { commands });
        let found = candidates.into_iter().find(|toolchain| toolchain.has(triple));
        let mut missing = Vec::new();
        if found.is_none() {
            missing.extend((!is_installed("rustup")).then(|| RUST_INSTALLER.into()));
            missing.push(format!("rustup target add {triple}"));
        }
        if triple == MINGW && !cfg!(windows) && !is_installed("x86_64-w64-mingw32-gcc") {
            let known = MINGW_INSTALLERS.into_iter().find(|(manager, _)| is_installed(manager));
            missing.push(known.unwrap_or(MINGW_INSTALLERS[0]).1.into());
        }
        let advice = || format!("some tools are missing. Install them with:\n    {}", missing.join("\n    "));
        found.filter(|_| missing.is_empty()).ok_or_else(advice)
    }

    pub fn cargo(&self) -> Command {
        let mut command = Command::new(self.commands.join("cargo"));
        command.env("RUSTC", self.commands.join("rustc"));
        command
    }

    fn has(&self, triple: &str) -> bool {
        let mut question = Command::new(self.commands.join("rustc"));
        let Ok(answer) = question.args(["--print", "target-libdir", "--target", triple]).output() else { return false };
        let mut libraries =
            fs::read_dir(String::from_utf8_lossy(&answer.stdout).trim()).into_iter().flatten().flatten();
        libraries.any(|library| library.file_name().as_encoded_bytes().starts_with(b"libstd-"))
    }
}

fn is_installed(command: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| folder.join([command, EXE_SUFFIX].concat()).is_file())
}
