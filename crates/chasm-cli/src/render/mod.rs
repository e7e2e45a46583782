//! `chasm render`: a picture of a whole map.

use std::fmt::Display;
use std::path::PathBuf;

use chasm::Assets;
use chasm_map_files::{LoadOptions, Source};
use chasm_map_picture::Options;
use chasm_player::outputs::Inputs;
use clap::Args;

use crate::build::selection::Selection;

#[derive(Args)]
pub struct Render {
    /// A .tmx, .tmj, .json, .world, .ldtk or .csv file
    map: PathBuf,
    /// Where to save the picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Draw the object layers too
    #[arg(long)]
    objects: bool,
    /// The level of an LDtk project or a Tiled world [default: the first]
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// Show animated tiles as they are after this many milliseconds
    #[arg(long, value_name = "MS", default_value_t = 0)]
    time: u32,
}

pub fn render(arguments: &Render) -> Result<(), String> {
    let unwritable = |cause: &dyn Display| format!("cannot write {}: {cause}", arguments.output.display());
    let mut inputs = Inputs::default();
    if arguments.output.is_file() {
        inputs.add(Selection::of_map(&arguments.map).packed.values(), "that is one of the map's own files");
    }
    inputs.check_picture(&arguments.output).map_err(|cause| unwritable(&cause))?;
    let (assets, options) = (Assets::in_folder(""), LoadOptions { level: arguments.level.clone() });
    let source = Source::new(|path| assets.read(path), |folder| assets.list(folder));
    let map = chasm_map_files::load(&arguments.map, &options, &source).map_err(|error| error.to_string())?;
    let options = Options { has_objects: arguments.objects, milliseconds: arguments.time };
    let picture = chasm_map_picture::paint(map, assets.clone(), options);
    let picture = picture.map_err(|cause| format!("cannot render {}: {cause}", arguments.map.display()))?;
    picture.save(&arguments.output).map_err(|error| unwritable(&error))
}
