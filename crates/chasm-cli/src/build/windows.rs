//! What Windows reads from an executable itself: its name, its icon, and whether it gets a console.

use std::error::Error;

use chasm_canvas::Icon;
use editpe::constants::{
    CODE_PAGE_ID_EN_US, IMAGE_SUBSYSTEM_WINDOWS_CUI, IMAGE_SUBSYSTEM_WINDOWS_GUI, LANGUAGE_ID_EN_US,
    VS_FILE_DESCRIPTION, VS_PRODUCT_NAME,
};
use editpe::types::VersionU16;
use editpe::{Image, ResourceError, ToIcon, VersionInfo, VersionStringTable};

/// Those that Explorer shows.
const ICON_SIDES: [u32; 5] = [256, 64, 48, 32, 16];

/// In characters. The resource that holds it has a 16-bit length.
const MAX_TITLE_LENGTH: usize = 256;

/// A script keeps its console, which is all that it has to show.
pub fn dressed(player: Vec<u8>, title: &str, icon: Option<&Icon>, is_game: bool) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut image = Image::parse(player)?;
    let mut resources = image.resource_directory().cloned().unwrap_or_default();
    resources.set_version_info(&version_information(title))?;
    if let Some(icon) = icon {
        resources.set_main_icon(Sizes(icon))?;
    }
    image.set_resource_directory(resources)?;
    image.set_subsystem(if is_game { IMAGE_SUBSYSTEM_WINDOWS_GUI } else { IMAGE_SUBSYSTEM_WINDOWS_CUI });
    Ok(image.data().into())
}

fn version_information(title: &str) -> VersionInfo {
    let title: String = title.chars().filter(|character| !character.is_control()).take(MAX_TITLE_LENGTH).collect();
    let strings = [VS_FILE_DESCRIPTION, VS_PRODUCT_NAME].map(|name| (name.to_owned(), title.clone()));
    let key = format!("{LANGUAGE_ID_EN_US:04x}{CODE_PAGE_ID_EN_US:04x}");
    VersionInfo {
        strings: vec![VersionStringTable { key, strings: strings.into_iter().collect() }],
        vars: vec![VersionU16 { major: LANGUAGE_ID_EN_US, minor: CODE_PAGE_ID_EN_US }],
        ..VersionInfo::default()
    }
}

struct Sizes<'a>(&'a Icon);

impl ToIcon for Sizes<'_> {
    /// Each has its entry of the icon's directory in front: the sides, in which 0 stands for 256, no palette, one plane
    /// and 32 bits a pixel. editpe fills in the length and the id.
    fn icons(&self) -> Result<Vec<Vec<u8>>, ResourceError> {
        let entry = |side: u32| [side as u8, side as u8, 0, 0, 1, 0, 32, 0, 0, 0, 0, 0, 0, 0];
        Ok(ICON_SIDES.map(|side| [&entry(side)[..], &self.0.png(side)].concat()).into())
    }
}
