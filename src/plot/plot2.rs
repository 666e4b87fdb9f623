//! A plot with an x and a y axis.

use super::axis::{Axis, Direction, Scale, Ticks};
use super::color::Color;
use super::header::{Entry, legend};
use super::histogram::Bins;
use super::mark::{Mark, Points, Shape, Spans};
use super::paint::{Painter, Style};
use super::panel::{Company, Content, Drawing, panel};
use super::sketch::{Anchor, Label, Path, Rect, Sketch};
use super::text::{LABEL, SMALL};
use super::values::Extent;
use crate::error::PlotError;

const MAX_BINS: usize = 10_000;
const MARGIN: f64 = 0.04;

/// Marks on a pair of axes, drawn in the order they were added.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    marks: Vec<Mark>,
    equal_axes: bool,
    bins: usize,
}

panel!(Plot);

impl Plot {
    /// An empty plot. Each axis is an [`Axis`] or just its label.
    pub fn new(x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        let (x, y) = (x.into(), y.into());
        Self { title: String::new(), x, y, marks: Vec::new(), equal_axes: false, bins: 20 }
    }

    /// Adds a mark.
    pub fn mark(self, mark: Mark) -> Self {
        self.marks([mark])
    }

    /// Adds any number of marks, or an `Option` of one.
    pub fn marks(mut self, marks: impl IntoIterator<Item = Mark>) -> Self {
        self.marks.extend(marks);
        self
    }

    /// Gives both axes the same range, and the plot a square frame.
    pub fn equal_axes(self) -> Self {
        Self { equal_axes: true, ..self }
    }

    /// Sets the number of bins of the histograms. The default is 20.
    pub fn bins(self, bins: usize) -> Self {
        Self { bins, ..self }
    }

    fn styles(&self) -> Vec<Style> {
        let mut series: Vec<&str> = Vec::new();
        let mut styles = Vec::new();
        for mark in &self.marks {
            let known = series.iter().position(|name| !name.is_empty() && *name == mark.name);
            let index = known.unwrap_or(series.len());
            let color = mark.color.unwrap_or_else(|| match mark.shape {
                Shape::Spans(Spans::Band, ..) => Color::series(index),
                Shape::Points(..) | Shape::Histogram(_) => {
                    series.extend(known.is_none().then_some(&mark.name[..]));
                    Color::series(index)
                }
                Shape::Highlight(..) => Color::INK,
                _ => Color::GREY,
            });
            // When the colours come round again, dashes and rings tell the series apart.
            let repeated = color == Color::series(index) && (index / Color::SERIES_COUNT) % 2 == 1;
            styles.push(Style {
                color: if mark.faint { color.mix(Color::WHITE, 0.62) } else { color },
                dashed: mark.dashed || repeated,
                hollow: mark.hollow || repeated,
            });
        }
        styles
    }
}

impl Content for Plot {
    fn prepare(&self) -> Result<Box<dyn Drawing + '_>, PlotError> {
        PlotError::check_count(self.bins, "bins", MAX_BINS)?;
        let (mut across, mut up) = (Extent::EMPTY, Extent::EMPTY);
        let mut histograms = Vec::new();
        for mark in &self.marks {
            mark.shape.measure(&mut across, &mut up)?;
            if let Shape::Histogram(values) = &mark.shape {
                histograms.push(&values[..]);
            }
        }
        let bins = Bins::count(&histograms, &self.x, self.bins);
        let mut y = self.y.clone();
        if let Some(bins) = &bins {
            across.extend(&bins.edges);
            up.extend(bins.stacked.iter().flatten().filter(|&&count| count > 0));
            up.grounded = true;
            y.integer = true;
        }
        let is_empty = across.is_empty() || up.is_empty();
        if self.equal_axes {
            let mut both = across;
            both.extend([up.min, up.max, up.min_positive.min(up.max)]);
            across = Extent { non_positive: across.non_positive, ..both };
            up = Extent { non_positive: up.non_positive, ..both };
        }
        let (mut x, mut y) = (self.x.scale(across, MARGIN), y.scale(up, MARGIN));
        if self.equal_axes && x.log == y.log {
            (x.low, x.high) = (x.low.min(y.low), x.high.max(y.high));
            (y.low, y.high) = (x.low, x.high);
        }
        Ok(Box::new(Prepared { plot: self, styles: self.styles(), x, y, bins, is_empty }))
    }
}

struct Prepared<'a> {
    plot: &'a Plot,
    styles: Vec<Style>,
    x: Scale,
    y: Scale,
    bins: Option<Bins>,
    is_empty: bool,
}

impl Prepared<'_> {
    fn shaped(&self, frame: Rect) -> Rect {
        if self.plot.equal_axes { frame.with_aspect(1.0) } else { frame }
    }
}

impl Drawing for Prepared<'_> {
    fn size(&self, company: Company) -> [f64; 2] {
        match (self.plot.equal_axes, company) {
            (true, Company::Alone) => [440.0, 430.0],
            (true, _) => [340.0, 330.0],
            (false, Company::Alone) => [616.0, 360.0],
            (false, Company::Stacked) => [616.0, 170.0],
            (false, Company::Beside) => [340.0, 250.0],
        }
    }

    fn legend(&self) -> Vec<Entry> {
        let marks = self.plot.marks.iter().zip(&self.styles);
        legend(marks.map(|(mark, style)| (&mark.name[..], style.swatch(&mark.shape), style.color)))
    }

    fn draw_axes(&self, sketch: &mut Sketch, offered: Rect, gutter: f64) {
        let frame = self.shaped(offered);
        let x = self.x.ticks(frame.width(), Direction::Across);
        let like_x = if self.plot.equal_axes { Direction::Across } else { Direction::Up };
        let y = self.y.ticks(frame.height(), like_x);
        let Rect { left, top, right, bottom } = frame;
        let (across, up) = (|at| left + at * frame.width(), |at| bottom - at * frame.height());

        let mut grid = Path::default();
        let mut axes = Path::through([[left, top], [left, bottom], [right, bottom]]);
        for (at, label) in &x.major {
            grid.add([[across(*at), top], [across(*at), bottom]]);
            sketch.text(Label::new(label, [across(*at), bottom + 14.0], SMALL, Anchor::Middle));
        }
        for (at, label) in &y.major {
            grid.add([[left, up(*at)], [right, up(*at)]]);
            sketch.text(Label::new(label, [left - 8.0, up(*at)], SMALL, Anchor::End));
        }
        for (at, length) in tick_marks(&x) {
            axes.add([[across(at), bottom], [across(at), bottom + length]]);
        }
        for (at, length) in tick_marks(&y) {
            axes.add([[left - length, up(at)], [left, up(at)]]);
        }
        sketch.stroke(grid, Color::GRID, 0.8, false);
        sketch.stroke(axes, Color::GREY, 0.9, false);

        let [middle_x, middle_y] = frame.centre();
        sketch.text(Label::new(&x.label, [middle_x, bottom + 34.0], LABEL, Anchor::Middle));
        let reach = (y.widest() + 22.0).max(gutter - 0.6 * LABEL);
        sketch.text(
            Label::new(&y.label, [left - reach, middle_y], LABEL, Anchor::Middle).turned(-90.0),
        );
    }

    fn draw_data(&self, sketch: &mut Sketch, frame: Rect) {
        let frame = self.shaped(frame);
        if self.is_empty {
            sketch.text(
                Label::new("no data", frame.centre(), LABEL, Anchor::Middle).colored(Color::GREY),
            );
        }
        let longest = |lines: bool| {
            let lengths = self.plot.marks.iter().filter_map(|mark| match &mark.shape {
                Shape::Points(kind, x, _) if (*kind == Points::Line) == lines => Some(x.len()),
                _ => None,
            });
            lengths.max()
        };
        let crowd = longest(false).or(longest(true)).unwrap_or(0);
        let mut painter = Painter { sketch, frame, x: &self.x, y: &self.y, crowd };
        let mut layer = 0;
        for (mark, &style) in self.plot.marks.iter().zip(&self.styles) {
            if let (Shape::Histogram(_), Some(bins)) = (&mark.shape, &self.bins) {
                painter.histogram(bins, layer, style.color);
                layer += 1;
            } else {
                painter.shape(&mark.shape, style);
            }
        }
    }
}

/// The place and length of each tick mark.
fn tick_marks(ticks: &Ticks) -> impl Iterator<Item = (f64, f64)> {
    let major = ticks.major.iter().map(|(at, _)| (*at, 4.0));
    major.chain(ticks.minor.iter().map(|at| (*at, 2.0)))
}
