//! Images within a figure, and the PNG encoding.

use super::color::Color;

#[derive(Clone)]
pub(super) struct Image {
    pub width: usize,
    /// Red, green, blue and opacity, row by row.
    pub pixels: Vec<[u8; 4]>,
    /// Whether a viewer should show each pixel as a square, and not blend them.
    pub pixelated: bool,
}

impl Image {
    /// The pixel at each index, counted along the rows, is a colour and an opacity.
    pub fn new(width: usize, height: usize, pixel: impl Fn(usize) -> (Color, u8)) -> Self {
        let bytes = |index| match pixel(index) {
            (_, 0) => [0; 4],
            (Color(red, green, blue), alpha) => [red, green, blue, alpha],
        };
        Self { width, pixels: (0..width * height).map(bytes).collect(), pixelated: false }
    }

    pub fn pixelated(self, pixelated: bool) -> Self {
        Self { pixelated, ..self }
    }
}

/// The PNG file of pixels with three or four channels.
pub(super) fn encode<const CHANNELS: usize>(pixels: &[[u8; CHANNELS]], width: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(if CHANNELS == 3 { png::ColorType::Rgb } else { png::ColorType::Rgba });
    // Flat colours repeat exactly, so predicting a pixel from its neighbours gains nothing.
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_deflate_compression(png::DeflateCompression::Level(4));
    let written =
        encoder.write_header().and_then(|mut png| png.write_image_data(pixels.as_flattened()));
    written.expect("an image that is not empty encodes into memory");
    file
}
