//! Running the `chasm` binary as a user would.

#![allow(dead_code, reason = "each test file uses its own part")]

pub mod running;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The flags of each way to execute a program. Every one must behave the same.
pub const BACK_ENDS: &[&[&str]] = &[
    &["--backend", "vm"],
    &["--backend", "vm", "--no-optimise"],
    #[cfg(feature = "jit")]
    &["--backend", "jit"],
    #[cfg(feature = "jit")]
    &["--backend", "jit", "--no-optimise"],
];

#[derive(Debug, PartialEq)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Finished {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Finished { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// A folder to run in, without a display. Its `data` stands in for the user's data folder.
pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Workspace {
        Workspace(tempfile::tempdir().unwrap())
    }

    /// One that holds `main.chasm`.
    pub fn with_main(source: &str) -> Workspace {
        let workspace = Workspace::new();
        workspace.write("main.chasm", source);
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_of(Path::new(env!("CARGO_BIN_EXE_chasm")), arguments)
    }

    pub fn command_of(&self, executable: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(executable);
        command
            .args(arguments)
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .env("XDG_DATA_HOME", self.path("data"))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn chasm(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    /// Requires a clean end, and gives the output.
    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let finished = self.chasm(arguments);
        assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""), "{arguments:?}");
        finished.stdout
    }

    /// Requires exit code 1, with this in the errors, and gives those.
    #[track_caller]
    pub fn refuse(&self, arguments: &[&str], message: &str) -> String {
        let finished = self.chasm(arguments);
        assert!(finished.code == Some(1) && finished.stderr.contains(message), "{arguments:?}: {finished:?}");
        finished.stderr
    }

    /// Those of a screenshot, row by row.
    pub fn pixels(&self, name: &str) -> Vec<[u8; 3]> {
        let file = std::io::Cursor::new(std::fs::read(self.path(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        bytes.as_chunks().0.to_vec()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into()
    }

    /// Runs `main.chasm` on every back end, and requires a clean end with this output.
    #[track_caller]
    pub fn assert_prints(&self, flags: &[&str], expected: &str) {
        for back_end in BACK_ENDS {
            let finished = self.chasm(&[&["run", "main.chasm", "--debug-heap"], *back_end, flags].concat());
            assert_eq!(
                finished,
                Finished { code: Some(0), stdout: expected.into(), stderr: String::new() },
                "{back_end:?}"
            );
        }
    }
}

/// The files with this extension directly in a folder, in order.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = paths.filter(|path| path.extension().unwrap_or_default() == extension).collect();
    files.sort();
    files
}
