//! The things that a three-dimensional plot can show, as faces and dots.

use ndarray::{Array2, ArrayView2, AsArray, Ix2, s};

use super::axis::Scale;
use super::color::Color;
use super::depth::{Camera, Canvas, Place};
use super::header::Swatch;
use super::paint::MAX_DOTS;
use super::sketch::{Rect, Sketch};
use super::values::{Extent, Number, Values, collect};
use crate::error::PlotError;

/// A plot with a larger surface is embedded as an image.
const MAX_NODES: usize = 3_000;
/// A wireframe keeps at most this many lines each way.
const MAX_WIRES: usize = 50;
/// The share of the colour map that is dark enough for dots and thin lines.
const ON_WHITE: f64 = 0.85;

/// One surface or set of points of a [`Plot3`](super::Plot3), by default coloured by height.
///
/// A NaN or infinite coordinate leaves a hole.
#[derive(Clone, Debug)]
pub struct Mark3 {
    x: Vec<f64>,
    y: Vec<f64>,
    z: Heights,
    name: String,
    color: Option<Color>,
}

#[derive(Clone, Debug)]
enum Heights {
    Surface(Array2<f64>),
    Wireframe(Array2<f64>),
    Scatter(Vec<f64>),
}

impl Mark3 {
    fn of(x: impl Values, y: impl Values, z: Heights) -> Self {
        Self { x: collect(x), y: collect(y), z, name: String::new(), color: None }
    }

    /// A solid surface. As in MATLAB's `surf`, `z` has a row for each `y` and a column for each `x`.
    #[doc(alias = "surf")]
    pub fn surface<'a, T: Number + 'a>(
        x: impl Values,
        y: impl Values,
        z: impl AsArray<'a, T, Ix2>,
    ) -> Self {
        Self::of(x, y, Heights::Surface(z.into().mapv(T::to_f64)))
    }

    /// A [`surface`](Self::surface) as a mesh. A fine grid is thinned, but keeps its spikes.
    #[doc(alias = "mesh")]
    pub fn wireframe<'a, T: Number + 'a>(
        x: impl Values,
        y: impl Values,
        z: impl AsArray<'a, T, Ix2>,
    ) -> Self {
        Self::of(x, y, Heights::Wireframe(z.into().mapv(T::to_f64)))
    }

    /// A dot for each point.
    #[doc(alias = "scatter3")]
    pub fn scatter(x: impl Values, y: impl Values, z: impl Values) -> Self {
        Self::of(x, y, Heights::Scatter(collect(z)))
    }

    /// Lists the mark in the legend.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives the whole mark one colour.
    pub fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    pub(super) fn entry(&self) -> (&str, Swatch, Color) {
        let swatch = match self.z {
            Heights::Surface(_) => Swatch::Area { opacity: 1.0 },
            Heights::Wireframe(_) => Swatch::Line { width: 1.0, dashed: false },
            Heights::Scatter(_) => Swatch::Dot { hollow: false },
        };
        (&self.name, swatch, self.color_at(0.5))
    }

    pub(super) fn measure(&self, extents: &mut [Extent; 3]) -> Result<(), PlotError> {
        let (x, y) = (self.x.len(), self.y.len());
        match &self.z {
            Heights::Scatter(z) => {
                PlotError::check_lengths((y, "y values"), (x, "x values"))?;
                PlotError::check_lengths((z.len(), "z values"), (x, "x values"))?;
                extents[2].extend(z);
            }
            Heights::Surface(z) | Heights::Wireframe(z) => match z.dim() {
                (rows, columns) if (rows, columns) != (y, x) => {
                    return Err(PlotError::Grid { x, y, rows, columns });
                }
                _ if x.min(y) < 2 => return Err(PlotError::ThinGrid { x, y }),
                _ => extents[2].extend(z),
            },
        }
        extents[0].extend(&self.x);
        extents[1].extend(&self.y);
        Ok(())
    }

    /// The height is rounded, as an image of few colours compresses well.
    fn color_at(&self, height: f64) -> Color {
        self.color.unwrap_or_else(|| Color::viridis(f64::from((height * 96.0 + 0.5) as u32) / 96.0))
    }

    fn draw(&self, canvas: &mut Canvas, scales: &[Scale; 3]) {
        let place = |row: usize, column: usize, z: f64| {
            [scales[0].place(self.x[column]), scales[1].place(self.y[row]), scales[2].place(z)]
        };
        let height = |face: &[Place; 4]| face.iter().map(|corner| corner[2]).sum::<f64>() / 4.0;
        match &self.z {
            Heights::Scatter(z) => {
                let radius = if z.len() > 1000 { 1.6 } else { 2.4 };
                for at in
                    z.iter().enumerate().map(|(index, &z)| place(index, index, z)).filter(is_shown)
                {
                    canvas.dot(at, radius, self.color_at(ON_WHITE * at[2]));
                }
            }
            Heights::Surface(z) => faces(
                z.dim(),
                |row, column| place(row, column, z[[row, column]]),
                |face| {
                    let fill = self.color_at(height(&face)).mix(Color::INK, shadow(&face));
                    let edge = if z.len() > MAX_NODES { fill } else { fill.mix(Color::INK, 0.18) };
                    canvas.face(face, fill, edge, 0.5);
                },
            ),
            Heights::Wireframe(z) => {
                let kept = thin(z.mapv(|z| scales[2].place(z)).view());
                let node = |row, column| {
                    let (row, column) = kept[[row, column]];
                    place(row, column, z[[row, column]])
                };
                faces(kept.dim(), node, |face| {
                    canvas.face(face, Color::WHITE, self.color_at(ON_WHITE * height(&face)), 0.8);
                });
            }
        }
    }
}

pub(super) fn draw(sketch: &mut Sketch, frame: Rect, marks: &[Mark3], scales: &[Scale; 3]) {
    let is_large = marks.iter().any(|mark| match &mark.z {
        Heights::Surface(z) => z.len() > MAX_NODES,
        Heights::Wireframe(_) => false,
        Heights::Scatter(z) => z.len() > MAX_DOTS,
    });
    let mut canvas = Canvas::new(Camera::new(frame), is_large.then_some(frame));
    marks.iter().for_each(|mark| mark.draw(&mut canvas, scales));
    canvas.finish(sketch);
}

fn is_shown(place: &Place) -> bool {
    place.iter().all(|at| at.is_finite())
}

/// Visits the four corners of each whole face of a grid.
fn faces(
    (rows, columns): (usize, usize),
    node: impl Fn(usize, usize) -> Place,
    mut visit: impl FnMut([Place; 4]),
) {
    let nodes = |row: usize| (0..columns).map(|column| node(row, column)).collect::<Vec<_>>();
    let mut near = nodes(0);
    for far in (1..rows).map(nodes) {
        let row = near.windows(2).zip(far.windows(2)).map(|(a, b)| [a[0], a[1], b[1], b[0]]);
        row.filter(|face| face.iter().all(is_shown)).for_each(&mut visit);
        near = far;
    }
}

/// How much to darken a face that is turned from a light above the viewer's left shoulder.
fn shadow([a, b, c, d]: &[Place; 4]) -> f64 {
    const LIGHT: Place = [-0.6, -0.1, 0.794];
    let (u, v) = ([0, 1, 2].map(|i| c[i] - a[i]), [0, 1, 2].map(|i| d[i] - b[i]));
    let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
    let dot = |a: Place, b: Place| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let facing = (normal[2].signum() * dot(normal, LIGHT) / dot(normal, normal).sqrt()).max(0.0);
    f64::from(((1.0 - facing) * 16.0) as u32) / 16.0 * 0.3
}

/// The row and column of each node of a thinned grid of `heights` from 0 to 1.
///
/// The nodes are evenly spread, but one moves to a nearby point that stands well above or below
/// all its neighbours.
fn thin(heights: ArrayView2<f64>) -> Array2<(usize, usize)> {
    const WELL_CLEAR: f64 = 0.02;
    let (rows, columns) = heights.dim();
    let shape = (rows.min(MAX_WIRES), columns.min(MAX_WIRES));
    let rescale =
        |index: usize, from: usize, to: usize| (index * (to - 1) + (from - 1) / 2) / (from - 1);
    let mut kept = Array2::from_shape_fn(shape, |(row, column)| {
        (rescale(row, shape.0, rows), rescale(column, shape.1, columns))
    });
    let around = |index: usize, count: usize| index.saturating_sub(1)..count.min(index + 2);
    let usual = Array2::from_shape_fn(shape, |(row, column)| {
        let neighbours = kept.slice(s![around(row, shape.0), around(column, shape.1)]);
        Extent::of(neighbours.iter().map(|&node| heights[node]))
    });
    let mut clearest = Array2::from_elem(shape, WELL_CLEAR);
    for (point @ (row, column), height) in heights.indexed_iter().filter(|(_, z)| z.is_finite()) {
        let node = (rescale(row, rows, shape.0), rescale(column, columns, shape.1));
        let clear = (height - usual[node].max).max(usual[node].min - height);
        if clear > clearest[node] {
            (clearest[node], kept[node]) = (clear, point);
        }
    }
    kept
}
