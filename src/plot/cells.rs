//! A grid of shaded, labelled cells: a heat map or a confusion matrix.

use ndarray::{Array2, AsArray, Ix2};

use super::axis::{Axis, Direction, Scale};
use super::color::Color;
use super::image::Image;
use super::number::short_number;
use super::panel::{Company, Content, Drawing, panel};
use super::raster::DENSITY;
use super::sketch::{Anchor, Item, Label, Path, Rect, Sketch};
use super::text::{self, LABEL, LEADING, SMALL};
use super::values::{Extent, Number, strings};
use crate::error::PlotError;

/// A larger grid is embedded as an image.
const MAX_CELLS: usize = 2_500;
const MAX_SIDE: usize = 1_000_000;
const MAX_NAME: f64 = 110.0;

/// A matrix as cells shaded by value, first row on top, beside a colour bar.
///
/// Cells show their values or texts if all of them have room. A NaN cell is left unshaded.
///
/// ```
/// use shallownet::ndarray::array;
/// use shallownet::plot::{Cells, Figure};
///
/// let counts = array![[48, 3], [2, 47]];
/// let cells = Cells::new(&counts, "Samples")
///     .rows("Predicted", ["no", "yes"])
///     .columns("True", ["no", "yes"]);
/// assert!(Figure::new(cells).to_svg()?.contains(">47<"));
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "heatmap")]
pub struct Cells {
    title: String,
    values: Array2<f64>,
    shading: Axis,
    rows: (String, Vec<String>),
    columns: (String, Vec<String>),
    texts: Option<Vec<String>>,
    tint: Option<Color>,
}

panel!(Cells);

impl Cells {
    /// `shading` is the [`Axis`] of the colour bar, or just its label.
    pub fn new<'a, T: Number + 'a>(
        values: impl AsArray<'a, T, Ix2>,
        shading: impl Into<Axis>,
    ) -> Self {
        let values = values.into().mapv(T::to_f64);
        let numbered = |count: usize| (String::new(), strings(1..=count.min(MAX_SIDE)));
        let (rows, columns) = (numbered(values.nrows()), numbered(values.ncols()));
        Self {
            title: String::new(),
            values,
            shading: shading.into(),
            rows,
            columns,
            texts: None,
            tint: None,
        }
    }

    /// Says what the rows are, and names each. By default they are numbered from 1.
    pub fn rows(self, label: impl Into<String>, names: impl IntoIterator<Item: ToString>) -> Self {
        Self { rows: (label.into(), strings(names)), ..self }
    }

    /// Says what the columns are, and names each. By default they are numbered from 1.
    pub fn columns(
        self,
        label: impl Into<String>,
        names: impl IntoIterator<Item: ToString>,
    ) -> Self {
        Self { columns: (label.into(), strings(names)), ..self }
    }

    /// Shades from nearly white to `color`, in place of viridis.
    pub fn tint(self, color: Color) -> Self {
        Self { tint: Some(color), ..self }
    }

    /// Shows a text in each cell, row by row, in place of its value. `\n` starts a new line.
    pub fn texts(self, texts: impl IntoIterator<Item: ToString>) -> Self {
        Self { texts: Some(strings(texts)), ..self }
    }
}

impl Content for Cells {
    fn prepare(&self) -> Result<Box<dyn Drawing + '_>, PlotError> {
        let (rows, columns) = self.values.dim();
        PlotError::check_count(rows, "rows", MAX_SIDE)?;
        PlotError::check_count(columns, "columns", MAX_SIDE)?;
        PlotError::check_lengths((self.rows.1.len(), "names"), (rows, "rows"))?;
        PlotError::check_lengths((self.columns.1.len(), "names"), (columns, "columns"))?;
        if let Some(texts) = &self.texts {
            PlotError::check_lengths((texts.len(), "texts"), (rows * columns, "cells"))?;
        }
        Ok(Box::new(Prepared {
            cells: self,
            scale: self.shading.scale(Extent::of(&self.values), 0.0),
        }))
    }
}

struct Prepared<'a> {
    cells: &'a Cells,
    scale: Scale,
}

/// The middle and shortened name of as many of the rows or columns along `length` as have room.
fn spread(names: &[String], length: f64, room: f64) -> Vec<(f64, String)> {
    let each = length / names.len() as f64;
    let names = names.iter().enumerate().step_by((SMALL * LEADING / each).ceil() as usize);
    names.map(|(index, name)| ((index as f64 + 0.5) * each, text::fit(name, SMALL, room))).collect()
}

impl Prepared<'_> {
    fn shade(&self, place: f64) -> Color {
        match self.cells.tint {
            _ if !place.is_finite() => Color::GRID,
            Some(tint) => Color::WHITE.mix(tint, 0.04 + 0.96 * place.clamp(0.0, 1.0)),
            None => Color::viridis(place),
        }
    }

    fn draw_color_bar(&self, sketch: &mut Sketch, frame: Rect) {
        let bar = Rect::new([frame.right + 14.0, frame.top], 12.0, frame.height());
        let shades = Image::new(1, 256, |row| (self.shade(1.0 - row as f64 / 255.0), 255));
        sketch.add(Item::Image(bar, shades.pixelated(true)));
        let ticks = self.scale.ticks(bar.height(), Direction::Up);
        let mut marks = Path::default();
        for (place, label) in &ticks.major {
            let y = bar.bottom - place * bar.height();
            marks.add([[bar.right, y], [bar.right + 3.0, y]]);
            sketch.text(Label::new(label, [bar.right + 6.0, y], SMALL, Anchor::Start));
        }
        sketch.stroke(marks, Color::GREY, 0.9, false);
        let at = [bar.right + ticks.widest() + 20.0, bar.centre()[1]];
        sketch.text(Label::new(&ticks.label, at, LABEL, Anchor::Middle).turned(-90.0));
    }

    /// Where several cells share a pixel, it shows the one farthest from the mean.
    fn draw_image(&self, sketch: &mut Sketch, frame: Rect) {
        let places = self.cells.values.mapv(|value| self.scale.place(value));
        let shown = || places.iter().filter(|place| place.is_finite());
        let mean = shown().sum::<f64>() / shown().count() as f64;
        let (rows, columns) = places.dim();
        let height = rows.min((frame.height() * DENSITY) as usize);
        let width = columns.min((frame.width() * DENSITY) as usize);
        let mut pixels = vec![f64::NAN; width * height];
        for ((row, column), &place) in places.indexed_iter().filter(|(_, place)| place.is_finite())
        {
            let pixel = &mut pixels[row * height / rows * width + column * width / columns];
            if pixel.is_nan() || (place - mean).abs() > (*pixel - mean).abs() {
                *pixel = place;
            }
        }
        let image = Image::new(width, height, |index| (self.shade(pixels[index]), 255));
        sketch.add(Item::Image(frame, image.pixelated(true)));
    }
}

impl Drawing for Prepared<'_> {
    fn size(&self, company: Company) -> [f64; 2] {
        let (rows, columns) = self.cells.values.dim();
        let most = if company == Company::Alone && rows.max(columns) <= 20 { 600.0 } else { 400.0 };
        let side = |count: usize, each: f64| (count as f64 * each).clamp(200.0, most);
        let names =
            |names: &[String]| text::widest(names.iter().take(MAX_CELLS), SMALL).min(MAX_NAME);
        let (width, below) = (side(columns, 72.0), names(&self.cells.columns.1));
        let upright = if below > width / columns as f64 - 4.0 { below } else { 0.0 };
        [width + names(&self.cells.rows.1) + 120.0, side(rows, 54.0) + 50.0 + upright]
    }

    fn draw_axes(&self, sketch: &mut Sketch, frame: Rect, _: f64) {
        let [middle_x, middle_y] = frame.centre();
        let (label, names) = &self.cells.rows;
        let names = spread(names, frame.height(), MAX_NAME);
        for (y, name) in &names {
            sketch.text(Label::new(name, [frame.left - 6.0, frame.top + y], SMALL, Anchor::End));
        }
        let x = frame.left - text::widest(names.iter().map(|(_, name)| name), SMALL) - 20.0;
        let label = text::fit(label, LABEL, frame.height());
        sketch.text(Label::new(&label, [x, middle_y], LABEL, Anchor::Middle).turned(-90.0));

        let (label, names) = &self.cells.columns;
        let room = frame.width() / names.len() as f64 - 4.0;
        let names = spread(names, frame.width(), MAX_NAME.max(room));
        let widest = text::widest(names.iter().map(|(_, name)| name), SMALL);
        let upright = widest > room;
        for (x, name) in &names {
            sketch.text(match upright {
                true => Label::new(name, [frame.left + x, frame.bottom + 6.0], SMALL, Anchor::End)
                    .turned(-90.0),
                false => {
                    Label::new(name, [frame.left + x, frame.bottom + 12.0], SMALL, Anchor::Middle)
                }
            });
        }
        let y = frame.bottom + 20.0 + if upright { widest } else { SMALL };
        sketch.text(Label::new(
            &text::fit(label, LABEL, frame.width()),
            [middle_x, y],
            LABEL,
            Anchor::Middle,
        ));
        self.draw_color_bar(sketch, frame);
    }

    fn draw_data(&self, sketch: &mut Sketch, frame: Rect) {
        let values = &self.cells.values;
        if values.len() > MAX_CELLS {
            return self.draw_image(sketch, frame);
        }
        let (width, height) =
            (frame.width() / values.ncols() as f64, frame.height() / values.nrows() as f64);
        let number =
            |value: &f64| if value.is_nan() { String::new() } else { short_number(*value) };
        let texts = self.cells.texts.clone().unwrap_or_else(|| values.iter().map(number).collect());
        let lines = texts.iter().map(|text| text.lines().count()).max().unwrap_or(0) as f64;
        let widest = text::widest(texts.iter().flat_map(|text| text.lines()).map(text::clean), 1.0);
        let size = SMALL.min((width - 5.0) / widest).min((height - 2.0) / (lines * LEADING));
        let size = (size * 2.0).floor() / 2.0;

        for (((row, column), &value), text) in values.indexed_iter().zip(&texts) {
            let corner = [frame.left + column as f64 * width, frame.top + row as f64 * height];
            let (cell, fill) =
                (Rect::new(corner, width, height), self.shade(self.scale.place(value)));
            let gap = if width.min(height) > 12.0 { 0.6 } else { 0.0 };
            sketch.add(Item::Cell(cell.grown(-gap), fill));
            let [x, y] = cell.centre();
            let first = y - (text.lines().count() as f64 - 1.0) * size * LEADING / 2.0;
            for (index, line) in text.lines().enumerate().filter(|_| size >= 7.0) {
                let at = [x, first + index as f64 * size * LEADING];
                sketch.text(Label::new(line, at, size, Anchor::Middle).colored(fill.contrast()));
            }
        }
    }
}
