//! Painting a sketch's pixels.

use tiny_skia::{
    ColorU8, FillRule, FilterQuality, LineCap, LineJoin, PathBuilder, Pixmap, PixmapPaint, Stroke,
    StrokeDash, Transform,
};

use super::typeset::typeset;
use crate::plot::color::Color;
use crate::plot::font::{FONT, Node};
use crate::plot::image::{self, Image};
use crate::plot::raster::DENSITY;
use crate::plot::sketch::{DASHES, Item, Label, Paint, Path, Rect, Sketch, Step};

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
            Item::Path(ref path, paint) => shape(page, lines(path), paint, view),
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
                shape(page, lettering(text, label), Paint::fill(label.color), view);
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

fn lines(path: &Path) -> PathBuilder {
    let mut outline = PathBuilder::new();
    for step in &path.0 {
        match *step {
            Step::Move([x, y]) => outline.move_to(x as f32, y as f32),
            Step::Line([x, y]) => outline.line_to(x as f32, y as f32),
            Step::Close => outline.close(),
        }
    }
    outline
}

fn rounded(Rect { left, top, right, bottom }: Rect, radius: f64) -> PathBuilder {
    let node = |x: f64, y: f64, is_control| Node { at: [x, y], is_control };
    let corners = [
        [node(left, top + radius, false), node(left, top, true), node(left + radius, top, false)],
        [
            node(right - radius, top, false),
            node(right, top, true),
            node(right, top + radius, false),
        ],
    ];
    // The lower corners are the upper ones turned half way round.
    let turned =
        |own: &Node| node(left + right - own.at[0], top + bottom - own.at[1], own.is_control);
    let upper = corners.as_flattened().iter();
    let mut outline = PathBuilder::new();
    add_contour(&mut outline, &Vec::from_iter(upper.clone().copied().chain(upper.map(turned))));
    outline
}

/// The outline of a label whose point is the origin.
fn lettering(text: &str, label: Label) -> PathBuilder {
    let (glyphs, width) = typeset(text);
    let start = -width * label.anchor.share();
    let mut outline = PathBuilder::new();
    for (glyph, pen) in glyphs {
        for mut contour in FONT.contours(glyph) {
            for Node { at: [x, y], .. } in &mut contour {
                (*x, *y) = (label.size * (start + pen + *x), label.baseline() - label.size * *y);
            }
            add_contour(&mut outline, &contour);
        }
    }
    outline
}

/// As in TrueType, the contour passes half way between two control nodes in a row.
fn add_contour(outline: &mut PathBuilder, nodes: &[Node]) {
    let end = |node: Node, next: Node| match (node.is_control, next.is_control) {
        (false, _) => node.at,
        (true, false) => next.at,
        (true, true) => [0, 1].map(|axis| node.at[axis].midpoint(next.at[axis])),
    };
    let [x, y] = end(nodes[nodes.len() - 1], nodes[0]);
    outline.move_to(x as f32, y as f32);
    for (&node, &next) in nodes.iter().zip(nodes.iter().cycle().skip(1)) {
        let [[via_x, via_y], [x, y]] = [node.at, end(node, next)].map(|at| at.map(|at| at as f32));
        if node.is_control { outline.quad_to(via_x, via_y, x, y) } else { outline.line_to(x, y) }
    }
    outline.close();
}

fn picture(page: &mut Pixmap, rect: Rect, image: &Image, view: Transform) {
    let (width, height) = (image.width, image.pixels.len() / image.width);
    let mut source = Pixmap::new(width as u32, height as u32).expect("the size was checked");
    for (pixel, &[red, green, blue, alpha]) in source.pixels_mut().iter_mut().zip(&image.pixels) {
        *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
    }
    let [across, down] = [rect.width() / width as f64, rect.height() / height as f64];
    let view = view.pre_translate(rect.left as f32, rect.top as f32);
    let is_shrunk = across * DENSITY < 0.99;
    let quality = if is_shrunk { FilterQuality::Bilinear } else { FilterQuality::Nearest };
    let paint = PixmapPaint { quality, ..PixmapPaint::default() };
    page.draw_pixmap(
        0,
        0,
        source.as_ref(),
        &paint,
        view.pre_scale(across as f32, down as f32),
        None,
    );
}
