//! Help with writing Chasm, for editors and consoles: what names mean, and what could be typed next.
//!
//! A [`Draft`] and the functions on one file's text recurse as deep as its code nests: see [`on_compiler_stack`].

pub use chasm_assist::*;
use chasm_check::Past;

use crate::{Options, Sources, on_compiler_stack};

/// Finds what each name means, in a program with errors too. Files that `sources` has parsed are not parsed again.
pub fn analyse(sources: &mut Sources, options: &Options) -> Analysis {
    analyse_after(sources, options, None)
}

pub(crate) fn analyse_after(sources: &mut Sources, options: &Options, past: Option<Past>) -> Analysis {
    on_compiler_stack(|| {
        sources.parse_all(None);
        let texts = sources.files().map(|file| file.text.into()).collect();
        options.in_environment(past, |environment| Analysis::new(&sources.modules(), texts, environment))
    })
}
