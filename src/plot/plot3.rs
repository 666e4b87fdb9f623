//! A plot with three axes, seen from MATLAB's default angle.

use super::axis::{Axis, Direction, Scale};
use super::color::Color;
use super::depth::Camera;
use super::header::{Entry, legend};
use super::panel::{Company, Content, Drawing, panel};
use super::scene::{self, Mark3};
use super::sketch::{Anchor, Label, Paint, Path, Rect, Sketch};
use super::text::{LABEL, SMALL};
use super::values::Extent;
use crate::error::PlotError;

/// Surfaces, wireframes and points in three dimensions. Nearer parts hide farther ones.
///
/// ```
/// use shallownet::ndarray::Array2;
/// use shallownet::plot::{Figure, Mark3, Plot3};
///
/// let z = Array2::from_shape_fn((3, 4), |(row, column)| (row * column) as f64);
/// let plot = Plot3::new("x", "y", "z").mark(Mark3::surface(0..4, 0..3, &z));
/// Figure::new(plot).to_svg()?;
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plot3 {
    title: String,
    axes: [Axis; 3],
    marks: Vec<Mark3>,
}

panel!(Plot3);

impl Plot3 {
    /// An empty plot. Each axis is an [`Axis`] or just its label.
    pub fn new(x: impl Into<Axis>, y: impl Into<Axis>, z: impl Into<Axis>) -> Self {
        Self { title: String::new(), axes: [x.into(), y.into(), z.into()], marks: Vec::new() }
    }

    /// Adds a mark.
    pub fn mark(mut self, mark: Mark3) -> Self {
        self.marks.push(mark);
        self
    }
}

impl Content for Plot3 {
    fn prepare(&self) -> Result<Box<dyn Drawing + '_>, PlotError> {
        let mut extents = [Extent::EMPTY; 3];
        self.marks.iter().try_for_each(|mark| mark.measure(&mut extents))?;
        let scales = [0, 1, 2].map(|axis| self.axes[axis].scale(extents[axis], 0.03));
        Ok(Box::new(Prepared { marks: &self.marks, scales }))
    }
}

struct Prepared<'a> {
    marks: &'a [Mark3],
    scales: [Scale; 3],
}

/// The point of the unit cube that is `place` along `axis` from `corner`.
fn along(mut corner: [f64; 3], axis: usize, place: f64) -> [f64; 3] {
    corner[axis] = place;
    corner
}

impl Drawing for Prepared<'_> {
    fn size(&self, company: Company) -> [f64; 2] {
        if company == Company::Alone { [580.0, 450.0] } else { [420.0, 330.0] }
    }

    fn legend(&self) -> Vec<Entry> {
        legend(self.marks.iter().map(Mark3::entry))
    }

    fn draw_axes(&self, sketch: &mut Sketch, frame: Rect, _: f64) {
        let camera = Camera::new(frame);
        // The floor and the two back walls meet at this corner.
        let far = [1.0, 1.0, 0.0];
        for (first, second) in [(0, 1), (0, 2), (1, 2)] {
            let corners = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)];
            let pane = corners.map(|(a, b)| camera.point(along(along(far, first, a), second, b)));
            sketch.path(Path::through(pane), Paint::outline(Color::GRID, 1.0).filled(Color::PANE));
        }
        // Each axis runs along an outer edge of the panes, and its ticks point outwards.
        let edges =
            [([0.0; 3], [0.62, 0.78]), ([0.0; 3], [-0.8, 0.6]), ([0.0, 1.0, 0.0], [-1.0, 0.0])];
        for (axis, (corner, out)) in edges.into_iter().enumerate() {
            let on_edge = |place: f64, away: f64| {
                let [x, y] = camera.point(along(corner, axis, place));
                [x + away * out[0], y + away * out[1]]
            };
            let (start, end) = (on_edge(0.0, 0.0), on_edge(1.0, 0.0));
            let (run, rise) = (end[0] - start[0], end[1] - start[1]);
            let direction = if axis == 2 { Direction::Up } else { Direction::Across };
            let ticks = self.scales[axis].ticks(run.hypot(rise), direction);

            let (mut grid, mut line) = (Path::default(), Path::through([start, end]));
            for (place, text) in &ticks.major {
                let bend = along(far, axis, *place);
                let [a, b] = [1, 2]
                    .map(|by| (axis + by) % 3)
                    .map(|other| along(bend, other, 1.0 - far[other]));
                grid.add([a, bend, b].map(|point| camera.point(point)));
                line.add([on_edge(*place, 0.0), on_edge(*place, 4.0)]);
                let anchor = if axis == 0 { Anchor::Start } else { Anchor::End };
                let [x, y] = on_edge(*place, 7.0);
                let label = Label::new(text, [x, y + 5.0 * out[1]], SMALL, anchor);
                // Labels of two axes can meet at a corner.
                if !sketch.labels.iter().any(|other| other.overlaps(label.bounds())) {
                    sketch.text(label);
                }
            }
            sketch.stroke(grid, Color::GRID.mix(Color::GREY, 0.08), 0.8, false);
            sketch.stroke(line, Color::GREY, 0.9, false);

            let angle = if axis == 2 { -90f64.to_radians() } else { (rise / run).atan() };
            let away = 22.0 + ticks.widest() * angle.sin().abs() + 12.0 * angle.cos();
            let side = if axis == 2 { -away } else { away };
            let [x, y] = on_edge(0.5, 0.0);
            let at = [x - side * angle.sin(), y + side * angle.cos()];
            sketch.text(
                Label::new(&ticks.label, at, LABEL, Anchor::Middle).turned(angle.to_degrees()),
            );
        }
    }

    fn draw_data(&self, sketch: &mut Sketch, frame: Rect) {
        scene::draw(sketch, frame, self.marks, &self.scales);
    }
}
