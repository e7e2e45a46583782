//! Choosing one level of an LDtk project or a Tiled world.

use crate::error::{Outcome, quoted};

const MOST_LISTED: usize = 40;

/// The position of the level with this name, in which the world or folder may be left out. Without a name it is 0.
pub fn find_level(names: &[String], wanted: Option<&str>) -> Outcome<usize> {
    if names.is_empty() {
        return Err("the project has no levels".into());
    }
    let Some(wanted) = wanted else { return Ok(0) };
    let by_last_part = || names.iter().position(|name| name.rsplit(['/', '\\']).next() == Some(wanted));
    names.iter().position(|name| name == wanted).or_else(by_last_part).ok_or_else(|| {
        let listed: Vec<_> = names.iter().take(MOST_LISTED).map(|name| quoted(name)).collect();
        let more = if names.len() > MOST_LISTED { ", ..." } else { "" };
        format!("there is no level {}; the levels are {}{more}", quoted(wanted), listed.join(", "))
    })
}
