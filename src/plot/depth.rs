//! Projecting faces and dots so that nearer ones hide farther ones.

use super::color::Color;
use super::raster::{DENSITY, Raster};
use super::sketch::{Item, Paint, Path, Point, Rect, Sketch};

/// A point of the unit cube that the three axes span.
pub(super) type Place = [f64; 3];

const AZIMUTH: f64 = 37.5;
const ELEVATION: f64 = 28.0;
/// The height of the box, as a share of its width.
const HEIGHT: f64 = 0.68;

/// An orthographic view of the unit cube that fills a frame.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    origin: Point,
    /// How a step along each axis moves a point right, down and towards the viewer, in pixels.
    steps: [Place; 3],
}

impl Camera {
    pub fn new(frame: Rect) -> Self {
        let ((sin, cos), (lift, level)) =
            (AZIMUTH.to_radians().sin_cos(), ELEVATION.to_radians().sin_cos());
        let (width, height) = (sin + cos, (sin + cos) * lift + HEIGHT * level);
        let view = frame.with_aspect(width / height);
        let steps = [
            [cos, -sin * lift, -sin * level],
            [-sin, -cos * lift, -cos * level],
            [0.0, -HEIGHT * level, HEIGHT * lift],
        ];
        let zoom = view.width() / width;
        Self {
            origin: [view.left + sin * zoom, view.bottom],
            steps: steps.map(|step| step.map(|by| by * zoom)),
        }
    }

    fn project(&self, [x, y, z]: Place) -> (Point, f64) {
        let moved = |i: usize| x * self.steps[0][i] + y * self.steps[1][i] + z * self.steps[2][i];
        ([self.origin[0] + moved(0), self.origin[1] + moved(1)], moved(2))
    }

    pub fn point(&self, place: Place) -> Point {
        self.project(place).0
    }
}

pub(super) struct Canvas {
    camera: Camera,
    target: Target,
}

enum Target {
    /// Items with their nearness, to be painted from far to near.
    Shapes(Vec<(f64, Item)>),
    Pixels(DepthBuffer),
}

impl Canvas {
    /// Draws vectors or, given the frame, an image.
    pub fn new(camera: Camera, image: Option<Rect>) -> Self {
        let target = image.map(Raster::over).map_or(Target::Shapes(Vec::new()), |raster| {
            let pixels = vec![(f32::NEG_INFINITY, Color::WHITE); raster.len()];
            Target::Pixels(DepthBuffer { raster, pixels, disc: (0.0, Vec::new()) })
        });
        Self { camera, target }
    }

    pub fn dot(&mut self, at: Place, radius: f64, color: Color) {
        let (point, nearness) = self.camera.project(at);
        // A dot on a surface should show, so it counts as a little nearer than it is.
        let nearness = nearness + 3.0 * radius;
        match &mut self.target {
            Target::Pixels(buffer) => buffer.dot(point, nearness, radius, color),
            Target::Shapes(shapes) => {
                shapes.push((nearness, Item::Dots(vec![point], radius, Paint::fill(color))));
            }
        }
    }

    pub fn face(&mut self, corners: [Place; 4], fill: Color, edge: Color, width: f64) {
        let corners = corners.map(|corner| self.camera.project(corner));
        match &mut self.target {
            Target::Pixels(buffer) => buffer.face(corners, fill, edge),
            Target::Shapes(shapes) => {
                let outline = Path::through(corners.map(|(point, _)| point)).closed();
                let shape = Item::Path(outline, Paint::outline(edge, width).filled(fill));
                shapes.push((corners.iter().map(|(_, nearness)| nearness / 4.0).sum(), shape));
            }
        }
    }

    pub fn finish(self, sketch: &mut Sketch) {
        match self.target {
            Target::Shapes(mut shapes) => {
                shapes.sort_by(|a, b| a.0.total_cmp(&b.0));
                sketch.items.extend(shapes.into_iter().map(|(_, shape)| shape));
            }
            Target::Pixels(DepthBuffer { raster, pixels, .. }) => raster.draw(sketch, |index| {
                (pixels[index].1, if pixels[index].0.is_finite() { 255 } else { 0 })
            }),
        }
    }
}

struct DepthBuffer {
    raster: Raster,
    /// The nearness and colour of the nearest thing at each pixel.
    pixels: Vec<(f32, Color)>,
    /// The radius of the last dot, and its pixels.
    disc: (f64, Vec<isize>),
}

fn offer(pixel: &mut (f32, Color), nearness: f64, color: Color) {
    if nearness as f32 > pixel.0 {
        *pixel = (nearness as f32, color);
    }
}

impl DepthBuffer {
    fn dot(&mut self, point: Point, nearness: f64, radius: f64, color: Color) {
        if self.disc.0 != radius {
            self.disc = (radius, self.raster.disc(radius * DENSITY));
        }
        let centre = self.raster.index(self.raster.locate(point));
        for &by in &self.disc.1 {
            offer(&mut self.pixels[centre.wrapping_add_signed(by)], nearness, color);
        }
    }

    fn face(&mut self, corners: [(Point, f64); 4], fill: Color, edge: Color) {
        let [a, b, c, d] = corners.map(|(point, nearness)| (self.raster.locate(point), nearness));
        // The edges alone cover a small face, and keep a spike that is thinner than a pixel.
        for (from, to) in [(a, b), (b, c), (c, d), (d, a)] {
            self.raster.trace(from.0, to.0, |index, share| {
                offer(&mut self.pixels[index], from.1 + (to.1 - from.1) * share + 1.0, edge);
            });
        }
        if (a.0[0] - c.0[0]).abs().max((b.0[0] - d.0[0]).abs()) > 1.0 {
            self.triangle([a, b, c], fill);
            self.triangle([a, c, d], fill);
        }
    }

    /// Fills the pixels whose centres are inside, one column at a time.
    fn triangle(&mut self, mut corners: [(Point, f64); 3], color: Color) {
        corners.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let [left, middle, right] = corners;
        let centres = |from: f64, to: f64| {
            ((from + 0.5) as u32..(to + 0.5) as u32).map(|at| f64::from(at) + 0.5)
        };
        for x in centres(left.0[0], right.0[0]) {
            let crossing = |(from, near): (Point, f64), (to, far): (Point, f64)| {
                let share = (x - from[0]) / (to[0] - from[0]);
                (from[1] + (to[1] - from[1]) * share, near + (far - near) * share)
            };
            let long = crossing(left, right);
            let short =
                if x <= middle.0[0] { crossing(left, middle) } else { crossing(middle, right) };
            let slope = (short.1 - long.1) / (short.0 - long.0);
            for y in centres(long.0.min(short.0), long.0.max(short.0)) {
                offer(
                    &mut self.pixels[self.raster.index([x, y])],
                    long.1 + slope * (y - long.0),
                    color,
                );
            }
        }
    }
}
