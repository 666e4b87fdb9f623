//! Images for marks with too many parts to be written one by one. Axes and text stay vectors.

use super::color::Color;
use super::image::Image;
use super::sketch::{Item, Point, Rect, Sketch};

/// Image pixels along one pixel of the figure, in embedded images and in a PNG.
pub(super) const DENSITY: f64 = 2.0;

/// Spare figure pixels around the frame, so that no dot or line on its edge is cut.
const BLEED: f64 = 6.0;

/// The grid of image pixels over a frame.
#[derive(Clone, Copy)]
pub(super) struct Raster {
    rect: Rect,
    width: usize,
    height: usize,
}

impl Raster {
    pub fn over(frame: Rect) -> Self {
        let rect = Rect::new([frame.left, frame.top], frame.width().ceil(), frame.height().ceil());
        let rect = rect.grown(BLEED);
        Self {
            rect,
            width: (rect.width() * DENSITY) as usize,
            height: (rect.height() * DENSITY) as usize,
        }
    }

    pub fn len(self) -> usize {
        self.width * self.height
    }

    /// The column and row of a point of the figure, kept far enough inside for a dot to fit.
    pub fn locate(self, [x, y]: Point) -> Point {
        let inside =
            |at: f64, count: usize| (at * DENSITY).clamp(BLEED, count as f64 - BLEED - 1.0);
        [inside(x - self.rect.left, self.width), inside(y - self.rect.top, self.height)]
    }

    pub fn index(self, [column, row]: Point) -> usize {
        row as u32 as usize * self.width + column as u32 as usize
    }

    /// What to add to an index to reach each pixel within `radius` image pixels, at most `BLEED`.
    pub fn disc(self, radius: f64) -> Vec<isize> {
        let reach = radius as isize;
        let square =
            (-reach..=reach).flat_map(|row| (-reach..=reach).map(move |column| (column, row)));
        let disc = square
            .filter(|(column, row)| ((column * column + row * row) as f64) <= radius * radius);
        disc.map(|(column, row)| row * self.width as isize + column).collect()
    }

    /// Visits each pixel between two located points, with the share of the way gone.
    pub fn trace(self, from: Point, to: Point, mut visit: impl FnMut(usize, f64)) {
        let change = [to[0] - from[0], to[1] - from[1]];
        let steps = change[0].abs().max(change[1].abs()) as u32 + 1;
        // In 32.32 fixed point, as a line through unsorted points has half a billion steps.
        let fixed = |value: f64| (value * 2f64.powi(32)) as i64;
        let stride = 1.0 / f64::from(steps);
        let ([mut column, mut row], [right, down]) =
            (from.map(fixed), change.map(|by| fixed(by * stride)));
        for step in 0..=steps {
            visit(
                (row >> 32) as usize * self.width + (column >> 32) as usize,
                f64::from(step) * stride,
            );
            (column, row) = (column + right, row + down);
        }
    }

    pub fn draw(self, sketch: &mut Sketch, pixel: impl Fn(usize) -> (Color, u8)) {
        sketch.add(Item::Image(self.rect, Image::new(self.width, self.height, pixel)));
    }

    pub fn draw_lines<'a>(
        self,
        sketch: &mut Sketch,
        lines: impl Iterator<Item = &'a [Point]>,
        color: Color,
    ) {
        let mut lit = vec![false; self.len() + self.width + 1];
        for ends in lines {
            self.trace(self.locate(ends[0]), self.locate(ends[1]), |index, _| lit[index] = true);
        }
        let pen = [0, 1, self.width, self.width + 1];
        self.draw(sketch, |index| {
            (color, if pen.iter().any(|by| lit[index + by]) { 255 } else { 0 })
        });
    }

    /// Dots that darken with the logarithm of how many overlap. A lone dot stays plain to see.
    pub fn draw_density(self, sketch: &mut Sketch, points: &[Point], color: Color) {
        let mut centres = vec![0u32; self.len()];
        points.iter().for_each(|&point| centres[self.index(self.locate(point))] += 1);
        let (mut counts, disc) = (vec![0u32; self.len()], self.disc(2.6));
        for (index, &count) in centres.iter().enumerate().filter(|(_, count)| **count > 0) {
            disc.iter().for_each(|&by| counts[index.wrapping_add_signed(by)] += count);
        }
        // One shade for each doubling: few shades compress well.
        let deepest = counts.iter().max().map_or(0, |most| most.ilog2()).max(4);
        let shade = |level: u32| {
            let depth = f64::from(level) / f64::from(deepest);
            (
                color.mix(Color::INK, (depth - 0.5).max(0.0)),
                (130.0 + 200.0 * depth).min(255.0) as u8,
            )
        };
        let shades: Vec<_> = (0..=deepest).map(shade).collect();
        self.draw(sketch, |index| {
            counts[index].checked_ilog2().map_or((color, 0), |n| shades[n as usize])
        });
    }
}
