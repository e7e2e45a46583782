//! What a bare player does with the file that it is given.

use std::ffi::OsString;
use std::path::Path;

use chasm::{Assets, Optimisation};
use chasm_platform::files::File;

use crate::archive::Archive;
use crate::built::{open_built, parse_flags};
use crate::file_names::has_extension;
use crate::outputs::Inputs;
use crate::{Failed, Identity, Launch, compile, fail};

/// The first word names a file with a packed game, or a script, which is how a player is tested. The flags follow.
pub fn open_file(mut words: Vec<OsString>) -> Result<Launch, Failed> {
    if words.is_empty() {
        return Err(fail("this player has no game in it. Pack one with: chasm build --runtime THIS_FILE -o GAME"));
    }
    let file = words.remove(0);
    let file = Path::new(&file);
    if has_extension(file, &["chasm"]) {
        return open_script(file, words);
    }
    let opened = File::open(file).map_err(|error| fail(&format!("cannot read {}: {error}", file.display())))?;
    let archive = Archive::open(opened).transpose();
    open_built(archive.ok_or_else(|| fail(&format!("{} has no game in it", file.display())))?, file, words)
}

fn open_script(file: &Path, mut words: Vec<OsString>) -> Result<Launch, Failed> {
    let is_plain = words.extract_if(.., |word| word == "--no-optimise").count() > 0;
    let flags = parse_flags(file, words)?;
    let program = compile(file, if is_plain { Optimisation::None } else { Optimisation::Full }, flags.backend.into())?;
    let identity = Identity::of_script(file);
    Launch::new(program, identity, |_| Inputs::default(), Assets::in_folder(file.parent().unwrap_or(file)), flags)
}
