//! A figure: panels laid out in a grid, and written as SVG or PNG.

use std::path::Path;

use super::header::Header;
use super::panel::{Company, Drawing, Panel};
use super::render;
use super::sketch::{Rect, Sketch};
use super::text::{self, HEADING, TITLE};
use crate::error::{PlotError, Result};

const MAX_PIXELS: u64 = 25_000_000;
const MAX_PANELS: usize = 200;
const BORDER: f64 = 12.0;
const GAP: f64 = 20.0;
const MIN_FRAME: f64 = 30.0;

/// One or more panels under an optional title, ready to be drawn.
///
/// ```
/// use shallownet::plot::{Figure, Mark, Plot};
///
/// let (t, y) = ([1.0, 2.0, 3.0], [1.1, 1.9, 3.2]);
/// let errors = t.iter().zip(y).map(|(t, y)| t - y);
/// let figure = Figure::row([
///     Plot::new("Target", "Output").equal_axes().mark(Mark::scatter(t, y)),
///     Plot::new("Error", "Samples").mark(Mark::histogram(errors)),
/// ]);
/// assert!(figure.title("Fit").to_png()?.starts_with(b"\x89PNG"));
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Figure {
    panels: Vec<Panel>,
    columns: usize,
    title: String,
    size: Option<[u32; 2]>,
}

impl Figure {
    /// One panel.
    pub fn new(panel: impl Into<Panel>) -> Self {
        Self::column([panel])
    }

    /// Panels side by side.
    pub fn row(panels: impl IntoIterator<Item: Into<Panel>>) -> Self {
        Self::grid(usize::MAX, panels)
    }

    /// Panels one above another.
    pub fn column(panels: impl IntoIterator<Item: Into<Panel>>) -> Self {
        Self::grid(1, panels)
    }

    /// Panels in rows of at most `columns`. Neighbouring axes line up, and a legend that is the
    /// same in every panel is drawn once.
    pub fn grid(columns: usize, panels: impl IntoIterator<Item: Into<Panel>>) -> Self {
        let panels: Vec<Panel> = panels.into_iter().map(Into::into).collect();
        Self { columns: columns.min(panels.len()), panels, title: String::new(), size: None }
    }

    /// The number of rows of panels, and of columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.panels.len().div_ceil(self.columns.max(1)), self.columns]
    }

    /// The same panels in rows of at most `columns`.
    ///
    /// ```
    /// use shallownet::plot::{Figure, Plot};
    ///
    /// let square = Figure::grid(2, vec![Plot::new("x", "y"); 4]);
    /// assert_eq!(square.columns(5).shape(), [1, 4]);
    /// ```
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: columns.min(self.panels.len()), ..self }
    }

    /// Sets the title over all the panels.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the size in pixels, 96 to the inch. Text keeps its size. The default suits the panels.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// One `<svg>` element, fit to be a file or to stand beside others in an HTML page.
    pub fn to_svg(&self) -> Result<String> {
        let (sketch, size) = self.draw()?;
        let name = if self.title.is_empty() { &self.panels[0].title } else { &self.title };
        Ok(render::svg(&sketch, size, &text::fit(name, TITLE, 2000.0)))
    }

    /// The bytes of a PNG file, with twice the figure's pixels each way.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let (sketch, size) = self.draw()?;
        Ok(render::png(&sketch, size))
    }

    /// Writes an `.svg` or `.png` file, as the name says. On failure an old file is untouched.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let bytes = match path.extension().unwrap_or_default() {
            kind if kind.eq_ignore_ascii_case("svg") => self.to_svg()?.into_bytes(),
            kind if kind.eq_ignore_ascii_case("png") => self.to_png()?,
            _ => return Err(PlotError::Format { path: path.to_owned() }.into()),
        };
        crate::write_atomically(path, &bytes)
    }

    /// The figure, with its width and height.
    fn draw(&self) -> Result<(Sketch, [u32; 2]), PlotError> {
        PlotError::check_count(self.panels.len(), "panels", MAX_PANELS)?;
        PlotError::check_count(self.columns, "columns", MAX_PANELS)?;
        let drawings = self.panels.iter().map(|panel| panel.content.prepare());
        let drawings = drawings.collect::<Result<Vec<_>, _>>()?;
        let (columns, rows) = (self.columns, drawings.len().div_ceil(self.columns));
        let company = match (columns, rows) {
            (1, 1) => Company::Alone,
            (1, _) => Company::Stacked,
            _ => Company::Beside,
        };
        let wanted =
            |side: usize| drawings.iter().map(|d| d.size(company)[side]).fold(MIN_FRAME, f64::max);
        let total = |each: f64, count: usize| (each + GAP) * count as f64 - GAP + 2.0 * BORDER;

        let width = self.size.map_or(total(wanted(0), columns).ceil() as u32, |size| size[0]);
        let inner_width = f64::from(width) - 2.0 * BORDER;
        let mut legends: Vec<_> = drawings.iter().map(|drawing| drawing.legend()).collect();
        let mut shared = Vec::new();
        if legends.len() > 1 && legends.iter().all(|legend| *legend == legends[0]) {
            shared = legends.iter_mut().map(std::mem::take).fold(shared, |_, legend| legend);
        }
        let heading = Header::new(&self.title, HEADING, shared, inner_width);
        let room = (inner_width + GAP) / columns as f64 - GAP;
        let header = |(panel, legend): (&Panel, _)| Header::new(&panel.title, TITLE, legend, room);
        let headers: Vec<_> = self.panels.iter().zip(legends).map(header).collect();
        let tallest = |row: &[Header]| row.iter().map(Header::height).fold(0.0, f64::max);
        let header_heights: Vec<_> = headers.chunks(columns).map(tallest).collect();

        let text_height = heading.height() + header_heights.iter().sum::<f64>();
        let natural_height = (total(wanted(1), rows) + text_height).ceil() as u32;
        let height = self.size.map_or(natural_height, |size| size[1]);
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(PlotError::TooLarge { width, height, limit: MAX_PIXELS });
        }
        let page = Rect::new([BORDER; 2], inner_width, f64::from(height) - 2.0 * BORDER);
        let row_height = (page.height() - text_height + GAP) / rows as f64 - GAP;
        let cell = |index: usize| {
            let (row, column) = (index / columns, index % columns);
            let above = heading.height() + header_heights[..=row].iter().sum::<f64>();
            let corner = [column as f64 * (room + GAP), above + row as f64 * (row_height + GAP)];
            Rect::new(corner.map(|at| BORDER + at), room, row_height)
        };
        let cells: Vec<_> = (0..drawings.len()).map(cell).collect();
        let frames =
            frames(&drawings, &cells, columns).ok_or(PlotError::TooSmall { width, height })?;

        let mut sketch = Sketch::default();
        heading.draw(&mut sketch, page, frames[0].left.midpoint(frames[columns - 1].right));
        for (index, drawing) in drawings.iter().enumerate() {
            let (cell, frame) = (cells[index], frames[index]);
            let above = Rect { top: cell.top - headers[index].height(), ..cell };
            headers[index].draw(&mut sketch, above, frame.centre()[0]);
            drawing.draw_axes(&mut sketch, frame, frame.left - cell.left);
            drawing.draw_data(&mut sketch, frame);
        }
        Ok((sketch, [width, height]))
    }
}

/// The largest frames whose axes stay inside `cells`, lined up in rows and columns.
///
/// Ticks depend on the frame and the frame on their labels, so the frames shrink until all fits.
fn frames(drawings: &[Box<dyn Drawing + '_>], cells: &[Rect], columns: usize) -> Option<Vec<Rect>> {
    let mut frames = cells.to_vec();
    loop {
        if frames.iter().any(|frame| frame.width().min(frame.height()) < MIN_FRAME) {
            return None;
        }
        let tried = frames.clone();
        for (index, drawing) in drawings.iter().enumerate() {
            let (cell, frame) = (cells[index], tried[index]);
            let mut trial = Sketch::default();
            drawing.draw_axes(&mut trial, frame, 0.0);
            let used = trial.bounds_with(frame);
            for other in frames.iter_mut().skip(index % columns).step_by(columns) {
                other.left = other.left.max((cell.left + (frame.left - used.left)).ceil());
                other.right = other.right.min((cell.right - (used.right - frame.right)).floor());
            }
            for other in frames.iter_mut().skip(index - index % columns).take(columns) {
                other.top = other.top.max((cell.top + (frame.top - used.top)).ceil());
                other.bottom =
                    other.bottom.min((cell.bottom - (used.bottom - frame.bottom)).floor());
            }
        }
        if frames == tried {
            return Some(frames);
        }
    }
}
