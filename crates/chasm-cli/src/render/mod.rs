//! `chasm render`: a picture of a whole map. What is drawn where comes from `Tilemap::draw_layer`, as in a game.

mod painter;
mod picture;
mod shapes;

use std::path::PathBuf;

use chasm::Assets;
use chasm_map_files::LoadOptions;
use chasm_tilemap::view::{DrawError, View, WHITE};
use chasm_tilemap::{Rgba, Tilemap};
use clap::Args;

use painter::PicturePainter;
use picture::Picture;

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
    let (assets, options) = (Assets::in_folder(""), LoadOptions { level: arguments.level.clone() });
    let map = chasm_map_files::load(&arguments.map, &options, &|path| assets.read(path));
    let picture = paint(map.map_err(|error| error.to_string())?, assets, arguments);
    let picture = picture.map_err(|cause| format!("cannot render {}: {cause}", arguments.map.display()))?;
    picture.save(&arguments.output).map_err(|error| format!("cannot write {}: {error}", arguments.output.display()))
}

fn paint(mut map: Tilemap, assets: Assets, arguments: &Render) -> Result<Picture, String> {
    let area = map.picture_frame();
    // Tiled moves on to the next frame only when a frame's time has been exceeded.
    let milliseconds = arguments.time.saturating_sub(1).into();
    let view = View { area, milliseconds, has_parallax: false, most_cells: usize::MAX };
    // Tiled tints the images, and applies the opacity only as it blends them. The painter must keep the two apart.
    let tints: Vec<Rgba> = map.layers.iter_mut().map(|layer| std::mem::replace(&mut layer.tint, WHITE)).collect();
    let mut painter = PicturePainter::new(&map, assets, area)?;
    for (index, layer) in map.layers.iter().enumerate() {
        if layer.visible && (arguments.objects || !layer.holds_things()) {
            painter.layer_tint = tints[index];
            let drawn = map.draw_layer(index, view, &mut painter);
            drawn.map_err(|(DrawError::Tile(cause) | DrawError::Painter(cause))| cause)?;
            shapes::outline_all(&mut painter.picture, &map, layer, area.min)?;
        }
    }
    Ok(painter.picture)
}
