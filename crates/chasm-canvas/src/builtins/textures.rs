use chasm_runtime::library::color::Color;
use chasm_runtime::{Counted, Stop};

use crate::decode::texture_size;
use crate::image::premultiplied;
use crate::texture_loading::cannot_load;
use crate::textures::Reading;
use crate::{Bounds, Canvas, Flips, Image, Point, Rgba, Size, Transform, aseprite};

const WHITE: Rgba = [255; 4];

chasm_runtime::records! {
    /// The frames of an Aseprite file.
    pub struct Aseprite {
        /// It has them all, in rows.
        texture: i64,
        frame_w: i64,
        frame_h: i64,
        /// How long each frame lasts.
        seconds: Vec<f64>,
        tags: Vec<AsepriteTag>,
    }

    /// A named animation in an Aseprite file.
    pub struct AsepriteTag {
        name: String,
        /// In the order of playing, which follows the tag's direction and repeats.
        frames: Vec<i64>,
        /// False if the tag has a number of repeats.
        loops: bool,
    }
}

chasm_runtime::builtins! {
    pub static TEXTURES;

    /// Loads a PNG, JPEG, BMP or GIF file, or the first frame of an Aseprite file, and gives its handle, the same in every run for one path.
    fn load_texture(canvas: &mut Canvas, path: &[u8]) -> Result<Counted<i64>, Stop> {
        canvas.load_texture(&canvas.assets.locate(path), None).map(Counted).map_err(Stop::fault)
    }

    /// Loads all the frames of an Aseprite file as one texture. The module `animation` makes sheets and animations of it.
    fn load_aseprite(canvas: &mut Canvas, path: &[u8]) -> Result<Counted<Aseprite>, Stop> {
        let path = canvas.assets.locate(path);
        let cannot = |cause: String| Stop::fault(cannot_load(&path, &cause));
        let bytes = canvas.assets.read(&path).map_err(|error| cannot(error.to_string()))?;
        let file = aseprite::File::read(&bytes).map_err(cannot)?;
        let tag = |aseprite::Tag { name, frames, loops }| AsepriteTag { name, frames: frames.into_iter().map(i64::from).collect(), loops };
        Ok(Counted(Aseprite {
            texture: canvas.load(&path, Reading::Frames, Some(&bytes)).map_err(Stop::fault)?,
            frame_w: file.size.width.into(),
            frame_h: file.size.height.into(),
            seconds: file.frames.iter().map(|frame| f64::from(frame.milliseconds) / 1000.0).collect(),
            tags: file.tags.into_iter().map(tag).collect(),
        }))
    }

    /// Makes a texture from `w * h` colours, row by row, and gives its handle.
    fn texture_from_colors(canvas: &mut Canvas, w: i64, h: i64, colors: &[i64]) -> Result<Counted<i64>, Stop> {
        let cannot = |cause| Stop::fault(format!("cannot make the texture: {cause}"));
        let size = texture_size(w, h).map_err(cannot)?;
        let pixels = pixels(size, colors).map_err(cannot)?.collect();
        canvas.add_texture(&Image { size, pixels }).map(Counted).map_err(cannot)
    }

    /// Replaces all the pixels of a texture or canvas, row by row. What has been drawn from it stays as it was.
    fn texture_update(canvas: &mut Canvas, texture: i64, colors: &[i64]) -> Result<(), Stop> {
        let [w, h] = [texture_w(canvas, texture), texture_h(canvas, texture)];
        texture_update_part(canvas, texture, 0, 0, w, h, colors)
    }

    /// Replaces the pixels of a rectangle that lies inside it.
    fn texture_update_part(canvas: &mut Canvas, texture: i64, x: i64, y: i64, w: i64, h: i64, colors: &[i64])
        -> Result<(), Stop> as "texture_update"
    {
        let cannot = |cause: String| Stop::fault(format!("cannot update the texture: {cause}"));
        let Size { width, height } = canvas.texture_size(texture).ok_or_else(|| cannot("it is not loaded".into()))?;
        let fits = |start: i64, length: i64, side: u32| start >= 0 && (0..=i64::from(side) - start).contains(&length);
        if !(fits(x, w, width) && fits(y, h, height)) {
            return Err(cannot(format!("{w} x {h} pixels at {x}, {y} do not lie inside its {width} x {height}")));
        }
        let size = Size { width: w as u32, height: h as u32 };
        let pixels = pixels(size, colors).map_err(cannot)?;
        if colors.is_empty() { Ok(()) } else { canvas.update_texture(texture, [x as usize, y as usize], size, pixels) }
    }

    /// Frees a texture. Its handle draws nothing until the same texture is loaded or made again.
    fn unload_texture(canvas: &mut Canvas, texture: i64) -> Counted<()> {
        canvas.unload_texture(texture);
        Counted(())
    }

    /// A texture's width in pixels, or 0 if the handle is not a texture's.
    fn texture_w(canvas: &mut Canvas, texture: i64) -> i64 {
        canvas.texture_size(texture).map_or(0, |size| size.width.into())
    }

    /// A texture's height in pixels, or 0 if the handle is not a texture's.
    fn texture_h(canvas: &mut Canvas, texture: i64) -> i64 {
        canvas.texture_size(texture).map_or(0, |size| size.height.into())
    }

    /// How a texture is scaled: 0, the default, keeps its pixels sharp, and 1 or more blends them.
    fn set_texture_filter(canvas: &mut Canvas, texture: i64, filter: i64) {
        canvas.set_texture_smooth(texture, filter > 0);
    }

    /// A whole texture with its top left at `x`, `y`. The colour multiplies its own, so `:white` leaves it as it is.
    fn draw_texture(canvas: &mut Canvas, texture: i64, x: f64, y: f64, c: Color) -> Result<(), Stop> {
        whole(canvas, texture, [x, y], c.channels())
    }

    /// A whole texture, scaled and turned clockwise about its top left.
    fn draw_texture_ex(canvas: &mut Canvas, texture: i64, x: f64, y: f64, angle: f64, scale: f64, c: Color) -> Result<(), Stop> {
        let Some(picture) = canvas.textures.picture(texture) else { return Ok(()) };
        let placement = Transform::new([x, y], [0.0; 2], angle, [scale.abs(); 2]);
        canvas.draw_list.sprite(picture, picture.size.bounds(), &placement, c.channels())
    }

    /// A whole texture, scaled and turned clockwise about its centre, which lands on `x`, `y`.
    fn draw_texture_centered(canvas: &mut Canvas, texture: i64, x: f64, y: f64, angle: f64, scale: f64, c: Color)
        -> Result<(), Stop>
    {
        let Bounds { right, bottom, .. } = canvas.texture_size(texture).map_or(Bounds::default(), Size::bounds);
        draw_sprite_turned(canvas, texture, 0.0, 0.0, right, bottom, x, y, right / 2.0, bottom / 2.0, angle, scale, c)
    }

    /// The part `sx`, `sy`, `sw`, `sh` of a texture, with its top left at `x`, `y`. A negative `sw` or `sh` flips it.
    fn draw_texture_rect(canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64, c: Color)
        -> Result<(), Stop>
    {
        stretch(canvas, texture, [sx, sy, sw, sh], [x, y, sw, sh], c.channels())
    }

    /// A part of a texture, stretched over the rectangle `x`, `y`, `w`, `h`. A negative `sw` or `sh` flips it.
    fn draw_texture_tiled(
        canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64, w: f64, h: f64, c: Color,
    ) -> Result<(), Stop> {
        stretch(canvas, texture, [sx, sy, sw, sh], [x, y, w, h], c.channels())
    }

    /// The part `sx`, `sy`, `sw`, `sh` of a texture, with its top left at `x`, `y`.
    fn draw_sprite_part(canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64)
        -> Result<(), Stop> as "draw_sprite"
    {
        stretch(canvas, texture, [sx, sy, sw, sh], [x, y, sw, sh], WHITE)
    }

    /// A part of a texture, with its top left at `x`, `y`, multiplied by a colour.
    fn draw_sprite_tinted(canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64, c: Color)
        -> Result<(), Stop> as "draw_sprite"
    {
        draw_texture_rect(canvas, texture, sx, sy, sw, sh, x, y, c)
    }

    /// A part of a texture, with its top left at `x`, `y`, and its left and right swapped if `flip_x`.
    fn draw_sprite_facing(canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64, flip_x: bool)
        -> Result<(), Stop> as "draw_sprite"
    {
        stretch(canvas, texture, [sx, sy, flipped(sw, flip_x), sh], [x, y, sw, sh], WHITE)
    }

    /// A part of a texture, scaled and turned clockwise about its point `origin_x`, `origin_y`, which lands on `x`,
    /// `y`. The origin counts the part's own pixels from its top left.
    fn draw_sprite_turned(
        canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64,
        origin_x: f64, origin_y: f64, angle: f64, scale: f64, c: Color,
    ) -> Result<(), Stop> as "draw_sprite" {
        place(canvas, texture, [sx, sy, sw, sh], Transform::new([x, y], [origin_x, origin_y], angle, [scale; 2]), c)
    }

    /// A part of a texture, flipped within its rectangle, and then scaled and turned clockwise about its point
    /// `origin_x`, `origin_y`, which lands on `x`, `y`.
    fn draw_sprite_in_full(
        canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64,
        origin_x: f64, origin_y: f64, angle: f64, scale_x: f64, scale_y: f64, flip_x: bool, flip_y: bool, c: Color,
    ) -> Result<(), Stop> as "draw_sprite" {
        let placement = Transform::new([x, y], [origin_x, origin_y], angle, [scale_x, scale_y]);
        place(canvas, texture, [sx, sy, flipped(sw, flip_x), flipped(sh, flip_y)], placement, c)
    }

    /// A whole texture with its top left at `x`, `y`.
    fn draw_sprite_whole(canvas: &mut Canvas, texture: i64, x: f64, y: f64) -> Result<(), Stop> as "draw_sprite" {
        whole(canvas, texture, [x, y], WHITE)
    }

    /// A part of a texture as a panel over the rectangle `x`, `y`, `w`, `h`. Its corners, `border` pixels square, keep
    /// their size, and its edges and middle stretch.
    fn draw_nine_slice(
        canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64, w: f64, h: f64,
        border: f64, c: Color,
    ) -> Result<(), Stop> {
        draw_uneven_nine_slice(canvas, texture, sx, sy, sw, sh, x, y, w, h, border, border, border, border, c)
    }

    /// The same with a width for each border.
    fn draw_uneven_nine_slice(
        canvas: &mut Canvas, texture: i64, sx: f64, sy: f64, sw: f64, sh: f64, x: f64, y: f64, w: f64, h: f64,
        left: f64, top: f64, right: f64, bottom: f64, c: Color,
    ) -> Result<(), Stop> as "draw_nine_slice" {
        let Some(picture) = canvas.textures.picture(texture) else { return Ok(()) };
        let (source, flips) = source_of([sx, sy, sw, sh]);
        let places = [source, Bounds::new(x, y, w, h)];
        canvas.draw_list.nine_slice(picture, places, [left, top, right, bottom], flips, c.channels())
    }
}

fn pixels(size: Size, colors: &[i64]) -> Result<impl Iterator<Item = Rgba>, String> {
    if colors.len() != size.area() {
        return Err(format!(
            "{} x {} pixels need {} colours, not {}",
            size.width,
            size.height,
            size.area(),
            colors.len()
        ));
    }
    Ok(colors.iter().map(|&color| premultiplied(Color::from(color).channels())))
}

/// A source rectangle as scripts give it: x, y, width and height, with a negative side for a flip.
type Part = [f64; 4];

#[inline(always)]
fn whole(canvas: &mut Canvas, texture: i64, top_left: Point, tint: Rgba) -> Result<(), Stop> {
    let Some(picture) = canvas.textures.picture(texture) else { return Ok(()) };
    let source = picture.size.bounds();
    canvas.draw_list.image(picture, source, source.moved(top_left), Flips::default(), tint)
}

#[inline(always)]
fn stretch(canvas: &mut Canvas, texture: i64, part: Part, [x, y, w, h]: [f64; 4], tint: Rgba) -> Result<(), Stop> {
    let Some(picture) = canvas.textures.picture(texture) else { return Ok(()) };
    let (source, flips) = source_of(part);
    canvas.draw_list.image(picture, source, Bounds::new(x, y, w.abs(), h.abs()), flips, tint)
}

#[inline(always)]
fn place(canvas: &mut Canvas, texture: i64, part: Part, mut placement: Transform, tint: Color) -> Result<(), Stop> {
    if placement.is_upright() {
        let ([x, y], [w, h]) = (placement.origin, [part[2] * placement.x_axis[0], part[3] * placement.y_axis[1]]);
        return stretch(canvas, texture, part, [x, y, w, h], tint.channels());
    }
    let Some(picture) = canvas.textures.picture(texture) else { return Ok(()) };
    let (source, flips) = source_of(part);
    if flips.x | flips.y {
        let middle = [source.width() / 2.0, source.height() / 2.0];
        placement =
            Transform::new(middle, middle, 0.0, [flipped(1.0, flips.x), flipped(1.0, flips.y)]).then(&placement);
    }
    canvas.draw_list.sprite(picture, source, &placement, tint.channels())
}

#[inline(always)]
fn source_of([x, y, width, height]: Part) -> (Bounds, Flips) {
    (Bounds::new(x, y, width.abs(), height.abs()), Flips { diagonal: false, x: width < 0.0, y: height < 0.0 })
}

#[inline]
fn flipped(side: f64, flip: bool) -> f64 {
    if flip { -side } else { side }
}
