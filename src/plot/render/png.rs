//! Painting a sketch's pixels.

use tiny_skia::{FillRule, LineCap, LineJoin, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use crate::plot::color::Color;
use crate::plot::font::FONT;
use crate::plot::image::{self, Image};
use crate::plot::raster::DENSITY;
use crate::plot::sketch::{DASHES, Item, Paint, Rect, Sketch, Step};

/// The segments of a line that are stroked together.
const PIECE: usize = 16;

/// The file of a sketch on a white page of this size.
pub(in crate::plot) fn png(sketch: &Sketch, size: [u32; 2]) -> Vec<u8> {
    let [width, height] = size.map(|side| side * DENSITY as u32);
    let mut page = Pixmap::new(width, height).expect("the size was checked");
    page.data_mut().fill(u8::MAX);
    draw(&mut page, &sketch.items, Transform::from_scale(DENSITY as f32, DENSITY as f32));
    let opaque = page.data().as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]);
    image::encode(&opaque.collect::<Vec<_>>(), width as usize)
}

fn draw(page: &mut Pixmap, items: &[Item], view: Transform) {
    for item in items {
        match *item {
            // Round ends hide the joins, and the cost of a stroke grows faster than its length.
            Item::Path(ref path, paint) if paint.fill.is_none() && !paint.dashed => {
                for first in (0..path.0.len() - 1).step_by(PIECE) {
                    let piece = &path.0[first..path.0.len().min(first + PIECE + 1)];
                    shape(page, lines(piece), paint, view);
                }
            }
            Item::Path(ref path, paint) => shape(page, lines(&path.0), paint, view),
            Item::Box(rect, radius, paint) => shape(page, rounded(rect, radius), paint, view),
            Item::Cell(rect, color) => {
                let brush = tiny_skia::Paint { anti_alias: false, ..brush(color, 1.0) };
                if let Some(outline) = rounded(rect, 0.0).finish() {
                    page.fill_path(&outline, &brush, FillRule::Winding, view, None);
                }
            }
            Item::Dots(ref centres, radius, paint) => {
                for &[x, y] in centres {
                    let mut circle = PathBuilder::new();
                    circle.push_circle(x as f32, y as f32, radius as f32);
                    shape(page, circle, paint, view);
                }
            }
            Item::Text(ref text, label) => {
                let [x, y] = label.at.map(|at| at as f32);
                let view = view.pre_translate(x, y).pre_rotate(label.angle as f32);
                let (outline, width) = FONT.outline(text);
                let start = -label.size * width * label.anchor.share();
                let view = view.pre_translate(start as f32, label.baseline() as f32);
                let view = view.pre_scale(label.size as f32, label.size as f32);
                shape(page, outline, Paint::fill(label.color), view);
            }
            Item::Image(rect, ref image) => picture(page, rect, image, view),
            Item::Group { ref items, shift: [x, y], scale } => {
                let view = view.pre_translate(x as f32, y as f32);
                draw(page, items, view.pre_scale(scale as f32, scale as f32));
            }
        }
    }
}

fn brush(Color(red, green, blue): Color, opacity: f64) -> tiny_skia::Paint<'static> {
    let mut brush = tiny_skia::Paint::default();
    brush.set_color_rgba8(red, green, blue, (255.0 * opacity).round() as u8);
    brush
}

fn shape(page: &mut Pixmap, outline: PathBuilder, paint: Paint, view: Transform) {
    let Some(outline) = outline.finish() else { return };
    if let Some(color) = paint.fill {
        page.fill_path(&outline, &brush(color, paint.opacity), FillRule::Winding, view, None);
    }
    if let Some((color, width)) = paint.pen {
        let stroke = Stroke {
            width: width as f32,
            line_cap: if paint.dashed { LineCap::Butt } else { LineCap::Round },
            line_join: LineJoin::Round,
            dash: paint.dashed.then(|| StrokeDash::new(DASHES.into(), 0.0)).flatten(),
            ..Stroke::default()
        };
        page.stroke_path(&outline, &brush(color, 1.0), &stroke, view, None);
    }
}

fn lines(steps: &[Step]) -> PathBuilder {
    let mut outline = PathBuilder::new();
    for step in steps {
        match *step {
            Step::Line([x, y]) if outline.is_empty() => outline.move_to(x as f32, y as f32),
            Step::Move([x, y]) => outline.move_to(x as f32, y as f32),
            Step::Line([x, y]) => outline.line_to(x as f32, y as f32),
            Step::Close => outline.close(),
        }
    }
    outline
}

fn rounded(Rect { left, top, right, bottom }: Rect, radius: f64) -> PathBuilder {
    let [left, top, right, bottom, radius] = [left, top, right, bottom, radius].map(|at| at as f32);
    let mut outline = PathBuilder::new();
    outline.move_to(left, top + radius);
    outline.quad_to(left, top, left + radius, top);
    outline.line_to(right - radius, top);
    outline.quad_to(right, top, right, top + radius);
    outline.line_to(right, bottom - radius);
    outline.quad_to(right, bottom, right - radius, bottom);
    outline.line_to(left + radius, bottom);
    outline.quad_to(left, bottom, left, bottom - radius);
    outline.close();
    outline
}

/// Each pixel of the page takes the mean of the image's pixels that it covers, or the one it lies in.
fn picture(page: &mut Pixmap, rect: Rect, image: &Image, view: Transform) {
    let covered = |[from, to]: [f64; 2], scale: f32, shift: f32, count: usize, limit: u32| {
        let [from, to] = [from, to].map(|at| at * f64::from(scale) + f64::from(shift));
        let each = count as f64 / (to - from);
        let own = move |at: usize| {
            let centre = (at as f64 + 0.5 - from) * each;
            let first = ((centre - (each / 2.0 - 0.5).max(0.0)) as usize).min(count - 1);
            (at, first..count.min(first + (each.round() as usize).max(1)))
        };
        Vec::from_iter((from.round() as usize..(to.round() as usize).min(limit as usize)).map(own))
    };
    let (width, height) = (image.width, image.pixels.len() / image.width);
    let columns = covered([rect.left, rect.right], view.sx, view.tx, width, page.width());
    let rows = covered([rect.top, rect.bottom], view.sy, view.ty, height, page.height());
    let stride = page.width() as usize;
    let pixels = page.data_mut().as_chunks_mut::<4>().0;
    for (y, down) in rows {
        let band = &image.pixels[down.start * width..down.end * width];
        for (x, across) in &columns {
            let count = (across.len() * down.len()) as u64;
            if count == 1 && band[across.start][3] == 0 {
                continue;
            }
            let (pixel, mut sums) = (&mut pixels[y * stride + x], [0; 3]);
            for own in band.chunks(width).flat_map(|row| &row[across.clone()]) {
                let alpha = u64::from(own[3]);
                for channel in 0..3 {
                    sums[channel] +=
                        alpha * u64::from(own[channel]) + (255 - alpha) * u64::from(pixel[channel]);
                }
            }
            for (channel, sum) in pixel.iter_mut().zip(sums) {
                *channel = (if count == 1 { sum } else { sum / count } / 255) as u8;
            }
        }
    }
}
