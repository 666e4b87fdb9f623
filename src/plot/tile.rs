//! Small images in a grid.

use ndarray::{Array4, AsArray, Ix4};

use super::color::Color;
use super::image::Image;
use super::panel::{Company, Content, Drawing, panel};
use super::sketch::{Anchor, Item, Label, Rect, Sketch};
use super::text::{self, LEADING, SMALL};
use super::values::{Extent, Number, fraction, strings};
use crate::error::PlotError;

const MAX_IMAGES: usize = 1_024;
const MAX_SIDE: usize = 8_192;

/// Images in a nearly square grid, row by row.
///
/// Black is 0 and white is 1. Values outside that range widen it, for all the images alike.
/// A NaN pixel is left blank.
#[derive(Clone, Debug)]
#[doc(alias = "imtile")]
pub struct Tile {
    title: String,
    images: Array4<f64>,
    captions: Option<Vec<String>>,
}

panel!(Tile);

impl Tile {
    /// `images` is samples × height × width × channels, with one channel (grey) or three (RGB).
    pub fn new<'a, T: Number + 'a>(images: impl AsArray<'a, T, Ix4>) -> Self {
        Self { title: String::new(), images: images.into().mapv(T::to_f64), captions: None }
    }

    /// Writes a caption under each image.
    pub fn captions(self, captions: impl IntoIterator<Item: ToString>) -> Self {
        Self { captions: Some(strings(captions)), ..self }
    }

    fn columns_and_rows(&self) -> (usize, usize) {
        let count = self.images.dim().0;
        let columns = (count as f64).sqrt().ceil() as usize;
        (columns, count.div_ceil(columns))
    }

    fn caption_height(&self) -> f64 {
        if self.captions.is_some() { SMALL * LEADING + 3.0 } else { 0.0 }
    }
}

impl Content for Tile {
    fn prepare(&self) -> Result<Box<dyn Drawing + '_>, PlotError> {
        let (count, height, width, channels) = self.images.dim();
        if channels != 1 && channels != 3 {
            return Err(PlotError::Channels { channels });
        }
        PlotError::check_count(count, "images", MAX_IMAGES)?;
        PlotError::check_count(height, "rows of an image", MAX_SIDE)?;
        PlotError::check_count(width, "columns of an image", MAX_SIDE)?;
        if let Some(captions) = &self.captions {
            PlotError::check_lengths((captions.len(), "captions"), (count, "images"))?;
        }
        Ok(Box::new(self))
    }
}

impl Drawing for &Tile {
    fn size(&self, company: Company) -> [f64; 2] {
        let ((columns, rows), (_, height, width, _)) = (self.columns_and_rows(), self.images.dim());
        let side = if company == Company::Alone { 460.0 } else { 300.0 };
        let shape = ((rows * height) as f64 / (columns * width) as f64).clamp(0.25, 1.5);
        [side, side * shape + rows as f64 * self.caption_height()]
    }

    fn draw_data(&self, sketch: &mut Sketch, frame: Rect) {
        let ((columns, rows), (_, height, width, channels)) =
            (self.columns_and_rows(), self.images.dim());
        let (across, down) = (frame.width() / columns as f64, frame.height() / rows as f64);
        let caption = if down > 2.0 * self.caption_height() { self.caption_height() } else { 0.0 };
        let gap = (0.1 * across.min(down)).min(3.0);
        let zoom = ((across - gap) / width as f64).min((down - gap - caption) / height as f64);
        let (shown_width, shown_height) = (zoom * width as f64, zoom * height as f64);
        // Square images stay close together, unless their captions need the width.
        let across = if caption > 0.0 { across } else { shown_width + gap };
        let down = shown_height + gap + caption;

        let range = Extent::of(self.images.iter().chain(&[0.0, 1.0]));
        for (index, image) in self.images.outer_iter().enumerate() {
            let pixel = |at: usize| {
                let values =
                    [0, 1, 2].map(|channel| image[[at / width, at % width, channel % channels]]);
                let [r, g, b] =
                    values.map(|value| (255.0 * fraction(value, range.min, range.max) + 0.5) as u8);
                (Color(r, g, b), if values.iter().any(|value| value.is_nan()) { 0 } else { 255 })
            };
            let x = frame.centre()[0]
                + ((index % columns) as f64 - (columns - 1) as f64 / 2.0) * across;
            let y = frame.top + (index / columns) as f64 * down;
            let place = Rect::new([x - shown_width / 2.0, y], shown_width, shown_height);
            sketch.add(Item::Image(place, Image::new(width, height, pixel).pixelated(zoom >= 1.0)));
            if let Some(captions) = self.captions.as_ref().filter(|_| caption > 0.0) {
                let text = text::fit(&captions[index], SMALL, across - gap);
                sketch.text(Label::new(
                    &text,
                    [x, place.bottom + caption / 2.0],
                    SMALL,
                    Anchor::Middle,
                ));
            }
        }
    }
}
