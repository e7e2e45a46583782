//! `chasm doc`: the reference in a terminal.

use chasm_reference::Reference;

use crate::{Failed, fail, options, print};

pub fn doc(words: &[String]) -> Result<(), Failed> {
    print(&reference().describe(&words.join(" ")).map_err(|message| fail(&message))?);
    if words.is_empty() {
        print("\n`chasm doc NAME` describes a name, and `chasm doc TOPIC` all of a topic or module.\n");
    }
    Ok(())
}

pub fn reference() -> Reference {
    Reference::new(options().builtins.iter().map(|builtin| &builtin.signature))
}
