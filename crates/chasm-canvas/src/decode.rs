//! Reads PNG, JPEG, BMP, GIF and Aseprite files. A file's contents say which it is, not its name.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::{ImageDecoder, ImageResult};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::image::premultiplied;
use crate::{Image, Size, aseprite};

/// The longest side that GPUs take.
const MAX_SIDE: i64 = 16384;

const MAX_PIXELS: i64 = 8192 * 8192;

/// Pixels of the colour `transparent` become transparent.
pub fn decode(bytes: &[u8], transparent: Option<[u8; 3]>) -> Result<Image, String> {
    let (mut image, channels) = match bytes {
        // Its first bytes are its length, which could look like anything.
        _ if aseprite::is_aseprite(bytes) && !bytes.starts_with(&[0xff, 0xd8, 0xff]) => {
            let mut image = aseprite::File::read(bytes)?.paint(1)?;
            let keyed = transparent.map(|[red, green, blue]| [red, green, blue, 255]);
            image.pixels.iter_mut().filter(|pixel| Some(**pixel) == keyed).for_each(|pixel| *pixel = [0; 4]);
            return Ok(image);
        }
        [0x89, b'P', b'N', b'G', ..] => png(bytes)?,
        [0xff, 0xd8, ..] => jpeg(bytes)?,
        [b'B', b'M', ..] => bitmap("BMP", BmpDecoder::new(Cursor::new(bytes)))?,
        [b'G', b'I', b'F', b'8', ..] => bitmap("GIF", GifDecoder::new(bytes))?,
        _ => return Err("it is not a PNG, JPEG, BMP, GIF or Aseprite image".to_owned()),
    };
    // Backwards, because the decoder's pixels are packed at the start of the same memory.
    for index in (0..image.pixels.len()).rev() {
        let pixel @ [red, green, blue, _] = match image.pixels.as_flattened()[index * channels..][..channels] {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            [red, green, blue] => [red, green, blue, 255],
            [gray, alpha] => [gray, gray, gray, alpha],
            ref gray => [gray[0], gray[0], gray[0], 255],
        };
        image.pixels[index] = if transparent == Some([red, green, blue]) { [0; 4] } else { premultiplied(pixel) };
    }
    Ok(image)
}

pub fn texture_size(width: i64, height: i64) -> Result<Size, String> {
    if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) && width * height <= MAX_PIXELS {
        return Ok(Size { width: width as u32, height: height as u32 });
    }
    Err(format!(
        "it is {width} x {height} pixels, but a side must be 1 to {MAX_SIDE}, and the area at most that of 8192 x 8192"
    ))
}

/// Also gives the bytes in each of the decoder's pixels.
fn png(bytes: &[u8]) -> Result<(Image, usize), String> {
    let damaged = |error| match error {
        png::DecodingError::IoError(_) => "the PNG image is cut short".to_owned(),
        _ => format!("the PNG image is damaged ({error})"),
    };
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let mut image = Image::transparent(texture_size(width.into(), height.into())?);
    let frame = decoder.read_info().and_then(|mut reader| reader.next_frame(image.pixels.as_flattened_mut()));
    Ok((image, frame.map_err(damaged)?.color_type.samples()))
}

fn jpeg(bytes: &[u8]) -> Result<(Image, usize), String> {
    let damaged = |error| format!("the JPEG image is damaged ({})", format!("{error}").trim().trim_matches('"'));
    // Strictness notices a file that is cut short, but also refuses the harmless quirks of some whole ones.
    let options = DecoderOptions::default().set_strict_mode(!bytes.ends_with(&[0xff, 0xd9]));
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut image = Image::transparent(texture_size(width as i64, height as i64)?);
    decoder.decode_into(image.pixels.as_flattened_mut()).map_err(damaged)?;
    Ok((image, decoder.output_colorspace().map_or(3, |space| space.num_components())))
}

/// Of an animation, the first frame.
fn bitmap<'a>(format: &str, decoder: ImageResult<impl ImageDecoder<'a>>) -> Result<(Image, usize), String> {
    let damaged = |error| format!("the {format} image is damaged ({error})");
    let mut decoder = decoder.map_err(damaged)?;
    let ((width, height), channels) = (decoder.dimensions(), decoder.color_type().bytes_per_pixel().into());
    let mut image = Image::transparent(texture_size(width.into(), height.into())?);
    // A GIF's frame can claim to be larger than its picture.
    decoder.set_limits(image::io::Limits::default()).map_err(damaged)?;
    let length = image.pixels.len() * channels;
    decoder.read_image(&mut image.pixels.as_flattened_mut()[..length]).map_err(damaged)?;
    Ok((image, channels))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bmp_and_gif_are_read_and_no_damage_panics() {
        // Each is orange, but for its first pixel.
        let pictures: [(&[u8], _); 3] = [
            (include_bytes!("tests/images/true_color.bmp"), [0, 0, 255, 255]),
            (include_bytes!("tests/images/palette.bmp"), [0, 0, 255, 255]),
            (include_bytes!("tests/images/transparent.gif"), [0; 4]),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for (whole, first) in pictures {
            let image = decode(whole, None).unwrap();
            assert_eq!((image.size, image.pixels[0]), (Size { width: 19, height: 9 }, first));
            assert!(image.pixels[1..].iter().all(|&pixel| pixel == [200, 100, 50, 255]));
            assert!(decode(&whole[..whole.len() / 2], None).is_err());
            for _ in 0..300 {
                let mut bytes = whole.to_vec();
                bytes[random.usize(..whole.len().min(60))] = random.u8(..);
                _ = decode(&bytes, None);
            }
        }
    }
}
