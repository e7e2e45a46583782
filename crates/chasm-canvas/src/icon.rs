//! A game's icon, in each size that a system asks for.

use crate::decode::decode;
use crate::image::straight;
use crate::{Image, Rgba};

pub struct Icon(Image);

impl Icon {
    /// From any file that a texture could come from. An error is only the cause.
    pub fn decode(bytes: &[u8]) -> Result<Icon, String> {
        decode(bytes, None).map(Icon)
    }

    /// A square with the whole picture in its middle, row by row and with straight alpha. Each pixel is the average of
    /// what it covers, so pixel art stays sharp as it grows.
    pub fn pixels(&self, side: u32) -> Vec<Rgba> {
        let Image { size, pixels } = &self.0;
        let step = f64::from(size.width.max(size.height)) / f64::from(side);
        // The picture's columns or rows under one of the square's, with how much of that each fills.
        let covered = |index: u32, length: u32| {
            let start = (f64::from(index) - f64::from(side) / 2.0) * step + f64::from(length) / 2.0;
            let share = move |own: f64| ((own + 1.0).min(start + step) - own.max(start)) / step;
            (start as u32..length.min((start + step).ceil() as u32)).map(move |own| (own as usize, share(own.into())))
        };
        let average = |x, y| {
            let mut sum = [0.0; 4];
            for (row, height) in covered(y, size.height) {
                for (column, width) in covered(x, size.width) {
                    let pixel = pixels[row * size.width as usize + column];
                    sum.iter_mut().zip(pixel).for_each(|(sum, channel)| *sum += f64::from(channel) * width * height);
                }
            }
            straight(sum.map(|channel| channel.round() as u8))
        };
        (0..side * side).map(|index| average(index % side, index / side)).collect()
    }

    /// The same as a PNG file.
    pub fn png(&self, side: u32) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, side, side);
        encoder.set_color(png::ColorType::Rgba);
        let written =
            encoder.write_header().and_then(|mut writer| writer.write_image_data(self.pixels(side).as_flattened()));
        written.expect("the pixels fill the square, and memory takes any bytes");
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Size;

    #[test]
    fn a_wide_picture_is_centred_grows_sharply_and_shrinks_without_darkening() {
        let [red, blue, clear] = [[255, 0, 0, 255], [0, 0, 255, 255], [0; 4]];
        let icon = Icon(Image { size: Size { width: 2, height: 1 }, pixels: vec![red, blue] });
        let grown = [[clear; 4], [red, red, blue, blue], [red, red, blue, blue], [clear; 4]].concat();
        assert_eq!(icon.pixels(4), grown);
        assert_eq!(icon.pixels(1), [[128, 0, 128, 128]]);
        assert_eq!(Icon::decode(&icon.png(4)).unwrap().pixels(4), grown);
    }
}
