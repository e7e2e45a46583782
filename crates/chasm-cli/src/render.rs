//! `chasm render`: a picture of a whole map.

use std::path::PathBuf;

use chasm::{Assets, Reason};
use chasm_canvas::{Canvas, Image, Size, rasteriser};
use chasm_formats::LoadOptions;
use chasm_game::tilemap::drawing::CanvasPainter;
use chasm_tilemap::Content;
use chasm_tilemap::view::{DrawError, View};
use clap::Args;

#[derive(Args)]
pub struct Render {
    /// A .tmx, .tmj, .json, .ldtk or .csv file
    map: PathBuf,
    /// Where to save the picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Draw the object layers too
    #[arg(long)]
    objects: bool,
    /// The level of an LDtk project [default: the first]
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// Show animated tiles as they are after this many milliseconds
    #[arg(long, value_name = "MS", default_value_t = 0)]
    time: u32,
}

pub fn render(arguments: &Render) -> Result<(), String> {
    let assets = Assets::in_folder("");
    let options = LoadOptions { level: arguments.level.clone() };
    let map =
        chasm_formats::load(&arguments.map, &options, &|path| assets.read(path)).map_err(|error| error.to_string())?;
    let in_map = |cause: String| format!("cannot render {}: {cause}", arguments.map.display());
    let area = map.picture_frame();
    let [width, height] = area.size().map(|side| side as u32);
    let mut canvas = Canvas::offscreen(Size { width, height }, assets).map_err(in_map)?;
    let mut image = Image::transparent(Size { width, height });
    // Tiled moves on to the next frame only when a frame's time has been exceeded.
    let milliseconds = arguments.time.saturating_sub(1).into();
    let view = View { area, milliseconds, has_parallax: false, most_cells: usize::MAX };
    for (index, layer) in map.layers.iter().enumerate() {
        if layer.visible && (arguments.objects || !matches!(layer.content, Content::Objects { .. })) {
            canvas.begin_frame();
            map.draw_layer(index, view, &mut CanvasPainter::new(&mut canvas, &map, area.min)).map_err(|error| {
                match error {
                    DrawError::Tile(cause) => in_map(cause),
                    DrawError::Painter(stop) => match *stop.0 {
                        Reason::Fault(cause) => in_map(cause),
                        other => in_map(format!("{other:?}")),
                    },
                }
            })?;
            rasteriser::paint_onto(&mut image, canvas.draw_list(), canvas.textures());
        }
    }
    image.save(&arguments.output).map_err(|error| format!("cannot write {}: {error}", arguments.output.display()))
}
