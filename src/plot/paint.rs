//! Drawing the marks of a plot, in space that is bounded by the pixels and not by the data.

use super::axis::Scale;
use super::color::Color;
use super::header::Swatch;
use super::histogram::Bins;
use super::mark::{Points, Shape, Spans, bar_spacing};
use super::raster::{DENSITY, Raster};
use super::sketch::{Item, Paint, Path, Point, Rect, Sketch};

/// A mark with more dots, or more corners after thinning, is embedded as an image.
pub(super) const MAX_DOTS: usize = 5_000;
const MAX_CORNERS: usize = 12_000;

const LINE: f64 = 1.8;
const REFERENCE: f64 = 1.2;
const BAR_OPACITY: f64 = 0.85;
const BAND_OPACITY: f64 = 0.2;
/// One outlier among a million still gets a bar this tall.
const MIN_BAR: f64 = 1.5;
const GAP: Point = [f64::NAN; 2];

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub color: Color,
    pub dashed: bool,
    pub hollow: bool,
}

impl Style {
    pub fn swatch(self, shape: &Shape) -> Swatch {
        let Self { dashed, hollow, .. } = self;
        match shape {
            Shape::Points(Points::Line, ..) => Swatch::Line { width: LINE, dashed },
            Shape::Points(Points::Scatter | Points::Stems, ..) => Swatch::Dot { hollow },
            Shape::Points(Points::Bars, ..) | Shape::Histogram(_) => {
                Swatch::Area { opacity: BAR_OPACITY }
            }
            Shape::Spans(Spans::Band, ..) | Shape::Limits(..) => {
                Swatch::Area { opacity: BAND_OPACITY }
            }
            Shape::Spans(Spans::Segments, ..) => Swatch::Segment,
            Shape::Highlight(..) => Swatch::Ring,
            _ => Swatch::Line { width: REFERENCE, dashed },
        }
    }
}

pub(super) struct Painter<'a> {
    pub sketch: &'a mut Sketch,
    pub frame: Rect,
    pub x: &'a Scale,
    pub y: &'a Scale,
    /// The length of the longest series of dots, or else of lines. It sets the size of every dot.
    pub crowd: usize,
}

fn is_shown(point: &Point) -> bool {
    point[0].is_finite() && point[1].is_finite()
}

fn pixel_column(point: &Point) -> i64 {
    (point[0] * DENSITY) as i64
}

impl Painter<'_> {
    fn across(&self, x: f64) -> f64 {
        self.frame.left + self.x.place(x) * self.frame.width()
    }

    fn up(&self, y: f64) -> f64 {
        self.frame.bottom - self.y.place(y) * self.frame.height()
    }

    /// The level that bars stand on.
    fn ground(&self) -> f64 {
        if self.y.log {
            self.frame.bottom
        } else {
            self.up(0.0).clamp(self.frame.top, self.frame.bottom)
        }
    }

    fn points(&self, x: &[f64], y: &[f64]) -> Vec<Point> {
        x.iter().zip(y).map(|(&x, &y)| [self.across(x), self.up(y)]).collect()
    }

    pub fn shape(&mut self, shape: &Shape, style: Style) {
        let Rect { left, top, right, bottom } = self.frame;
        match *shape {
            Shape::Points(kind, ref x, ref y) => {
                let points = self.points(x, y);
                match kind {
                    Points::Line => self.line(&points, style),
                    Points::Scatter => self.dots(points, style),
                    Points::Bars => self.bars(&points, bar_spacing(x), style),
                    Points::Stems => {
                        self.stalks(&points, style);
                        self.dots(points, style);
                    }
                }
            }
            Shape::Spans(kind, ref x, [ref from, ref to]) => {
                let spans = self.points(x, from).into_iter().zip(self.points(x, to));
                match kind {
                    Spans::Segments => self.segments(spans, style),
                    Spans::Band => self.band(spans.collect(), style.color),
                }
            }
            Shape::Horizontal(y) => self.reference(&[left, right].map(|x| [x, self.up(y)]), style),
            Shape::Vertical(x) => {
                self.reference(&[top, bottom].map(|y| [self.across(x), y]), style)
            }
            Shape::Sloped { slope, intercept } => self.sloped(slope, intercept, style),
            Shape::Limits(low, high) => {
                let edge = |x: f64| ([x, self.up(low)], [x, self.up(high)]);
                self.band(vec![edge(left), edge(right)], style.color.mix(Color::WHITE, 0.3));
                for y in [low, high] {
                    self.shape(&Shape::Horizontal(y), Style { dashed: true, ..style });
                }
            }
            Shape::Highlight(x, y) => {
                if let Some(at) = Some([self.across(x), self.up(y)]).filter(is_shown) {
                    Swatch::Ring.draw(self.sketch, at, style.color);
                }
            }
            Shape::Histogram(_) => {}
        }
    }

    fn reference(&mut self, points: &[Point], style: Style) {
        self.strokes(points, REFERENCE, style);
    }

    fn sloped(&mut self, slope: f64, intercept: f64, style: Style) {
        let (first, last) = (self.x.value_at(0.0), self.x.value_at(1.0));
        let crossings = [0.0, 1.0].map(|edge| (self.y.value_at(edge) - intercept) / slope);
        let from = self.x.place(first.max(crossings[0].min(crossings[1])));
        let to = self.x.place(last.min(crossings[0].max(crossings[1])));
        // On a log axis the line is a curve.
        let steps = if self.x.log || self.y.log { 200 } else { 1 };
        let point = |step: i32| {
            let x = self.x.value_at(from + (to - from) * f64::from(step) / f64::from(steps));
            [self.across(x), self.up(slope * x + intercept)]
        };
        if from < to {
            self.reference(&(0..=steps).map(point).collect::<Vec<_>>(), style);
        }
    }

    fn line(&mut self, points: &[Point], style: Style) {
        let runs = || points.split(|point| !is_shown(point));
        let is_dot = |run: &&[Point]| run.iter().all(|point| *point == run[0]);
        let mut corners = Vec::new();
        for run in runs().filter(|run| !is_dot(run)) {
            // The first, highest, lowest and last point in a column of pixels light the same pixels
            // as all of them: M4 aggregation (Jugel et al. 2014).
            for column in run.chunk_by(|a, b| pixel_column(a) == pixel_column(b)) {
                let (mut high, mut low) = (0, 0);
                for (index, point) in column.iter().enumerate() {
                    high = if point[1] < column[high][1] { index } else { high };
                    low = if point[1] > column[low][1] { index } else { low };
                }
                let kept = [0, high.min(low), high.max(low), column.len() - 1];
                corners.extend(kept.chunk_by(|a, b| a == b).map(|same| column[same[0]]));
            }
            corners.push(GAP);
        }
        let is_dense = corners.len() as f64 > self.frame.width();
        self.strokes(&corners, if is_dense { 1.1 } else { LINE }, style);
        self.dots(runs().filter(is_dot).filter_map(|run| run.first().copied()).collect(), style);
    }

    /// Joins `corners`, except across those that are not shown.
    fn strokes(&mut self, corners: &[Point], width: f64, style: Style) {
        let runs = corners.split(|point| !is_shown(point)).filter(|run| run.len() > 1);
        if corners.len() > MAX_CORNERS {
            let raster = Raster::over(self.frame);
            return raster.draw_lines(
                self.sketch,
                runs.flat_map(|run| run.windows(2)),
                style.color,
            );
        }
        let mut path = Path::default();
        runs.for_each(|run| path.add(run.iter().copied()));
        self.sketch.stroke(path, style.color, width, style.dashed);
    }

    fn segments(&mut self, spans: impl Iterator<Item = (Point, Point)>, style: Style) {
        // Overlapping neighbours in one column of pixels become one segment.
        let mut corners: Vec<Point> = Vec::new();
        for (from, to) in spans.filter(|(from, to)| is_shown(from) && is_shown(to)) {
            let (high, low) = (from[1].min(to[1]), from[1].max(to[1]));
            match &mut corners[..] {
                [.., a, b, _]
                    if pixel_column(a) == pixel_column(&from) && high <= b[1] && low >= a[1] =>
                {
                    (a[1], b[1]) = (a[1].min(high), b[1].max(low));
                }
                _ => corners.extend([[from[0], high], [from[0], low], GAP]),
            }
        }
        self.strokes(&corners, 1.1, Style { dashed: false, ..style });
    }

    fn stalks(&mut self, tips: &[Point], style: Style) {
        let ground = self.ground();
        self.segments(tips.iter().map(|&tip| ([tip[0], ground], tip)), style);
    }

    fn dots(&mut self, mut points: Vec<Point>, style: Style) {
        points.retain(is_shown);
        // The smaller sets of a crowded plot are drawn like its largest.
        if points.len() > if self.crowd > MAX_DOTS { MAX_DOTS / 10 } else { MAX_DOTS } {
            return Raster::over(self.frame).draw_density(self.sketch, &points, style.color);
        }
        let (radius, opacity) = match self.crowd {
            _ if points.is_empty() => return,
            ..=60 => (3.2, 0.9),
            61..=400 => (2.7, 0.75),
            401..=2000 => (2.1, 0.6),
            _ => (1.6, 0.55),
        };
        let paint = match style.hollow {
            true => Paint::outline(style.color, 1.1),
            false => Paint::tint(style.color, opacity),
        };
        self.sketch.add(Item::Dots(points, radius, paint));
    }

    fn bars(&mut self, tips: &[Point], spacing: f64, style: Style) {
        let last = self.x.value_at(1.0);
        let width =
            0.75 * (self.across(last) - self.across(last - spacing)).min(self.frame.width());
        if width < 1.5 || tips.len() > MAX_DOTS {
            return self.stalks(tips, style);
        }
        let (ground, half) = (self.ground(), width.min(80.0) / 2.0);
        let mut path = Path::default();
        for &[x, y] in tips.iter().filter(|tip| is_shown(tip)) {
            path.add_rect(Rect { left: x - half, top: y, right: x + half, bottom: ground });
        }
        self.sketch.path(path, Paint::tint(style.color, BAR_OPACITY));
    }

    pub fn histogram(&mut self, bins: &Bins, layer: usize, color: Color) {
        let mut path = Path::default();
        for (bin, edges) in bins.edges.windows(2).enumerate() {
            let (mut bottom, mut top, mut below) = (self.ground(), self.ground(), 0);
            for counts in &bins.stacked[..=layer] {
                bottom = top;
                if counts[bin] > below {
                    top = self.up(counts[bin] as f64).min(bottom - MIN_BAR);
                }
                below = counts[bin];
            }
            let (left, right) = (self.across(edges[0]), self.across(edges[1]));
            // Wide bars are set apart, and hair-thin ones widened.
            let inset = if right - left > 4.0 { 0.5 } else { (right - left - 0.75).min(0.0) / 2.0 };
            if top < bottom && left.is_finite() {
                path.add_rect(Rect { left: left + inset, top, right: right - inset, bottom });
            }
        }
        self.sketch.path(path, Paint::tint(color, BAR_OPACITY));
    }

    fn band(&mut self, mut spans: Vec<(Point, Point)>, color: Color) {
        spans.retain(|(from, _)| from[0].is_finite());
        spans.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let envelope = |column: &[(Point, Point)]| {
            let shown = column.iter().filter(|(from, to)| is_shown(from) && is_shown(to));
            let ends = shown.map(|(from, to)| [from[0], from[1].min(to[1]), from[1].max(to[1])]);
            ends.reduce(|a, b| [a[0], a[1].min(b[1]), a[2].max(b[2])])
        };
        let columns = spans.chunk_by(|a, b| pixel_column(&a.0) == pixel_column(&b.0));
        let columns: Vec<_> = columns.map(envelope).collect();
        let mut path = Path::default();
        for run in columns.split(Option::is_none) {
            if let [Some([x, top, bottom])] = *run {
                path.add_rect(Rect { left: x - 1.0, top, right: x + 1.0, bottom });
                continue;
            }
            let upper = run.iter().flatten().map(|&[x, top, _]| [x, top]);
            path.add(upper.chain(run.iter().flatten().rev().map(|&[x, _, bottom]| [x, bottom])));
        }
        self.sketch.path(path, Paint::tint(color, BAND_OPACITY));
    }
}
