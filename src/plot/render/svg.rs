//! Writing SVG. It has no ids, classes or style sheet, so any number can share a page.

use std::fmt::{self, Display, Formatter};

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;

use crate::plot::sketch::{DASHES, Item, Paint, Path, Rect, Sketch, Step};
use crate::plot::{image, text};

/// One `<svg>` element: a sketch on a white page of this size.
pub(in crate::plot) fn svg(sketch: &Sketch, [width, height]: [u32; 2], title: &str) -> String {
    // The fallback fonts are narrower than the one that was measured.
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
         aria-label=\"{}\" font-family=\"DejaVu Sans,Helvetica,Arial,sans-serif\" \
         stroke-linejoin=\"round\">\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#ffffff\"/>{}</svg>\n",
        escape(title),
        Markup(&sketch.items[..])
    )
}

pub(in crate::plot) fn escape(text: &str) -> String {
    let text = text::clean(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A part of a sketch, displayed as elements or attributes.
struct Markup<T>(T);

/// A length, written to a hundredth of a pixel.
struct Px(f64);

impl Display for Px {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Whole numbers are written several times as fast as floats.
        let hundredths = (self.0 * 100.0).round() as i64;
        let (whole, part) = (hundredths.unsigned_abs() / 100, hundredths.unsigned_abs() % 100);
        if hundredths < 0 {
            f.write_str("-")?;
        }
        match (part / 10, part % 10) {
            (0, 0) => write!(f, "{whole}"),
            (tenths, 0) => write!(f, "{whole}.{tenths}"),
            (0, _) => write!(f, "{whole}.0{part}"),
            _ => write!(f, "{whole}.{part}"),
        }
    }
}

impl Display for Markup<&[Item]> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|item| element(f, item))
    }
}

fn element(f: &mut Formatter<'_>, item: &Item) -> fmt::Result {
    match *item {
        Item::Path(ref path, paint) => {
            let is_solid_line = paint.fill.is_none() && !paint.dashed;
            let ends = if is_solid_line { r#" stroke-linecap="round""# } else { "" };
            write!(f, r#"<path d="{}" {}{ends}/>"#, Markup(path), Markup(paint))
        }
        Item::Box(rect, radius, paint) => {
            write!(f, r#"<rect {} rx="{radius}" {}/>"#, Markup(rect), Markup(paint))
        }
        Item::Cell(rect, color) => {
            write!(f, r#"<rect {} fill="{color}" shape-rendering="crispEdges"/>"#, Markup(rect))
        }
        Item::Dots(ref centres, radius, paint) => {
            write!(f, "<g {}>", Markup(paint))?;
            for &[x, y] in centres {
                write!(f, r#"<circle cx="{}" cy="{}" r="{}"/>"#, Px(x), Px(y), Px(radius))?;
            }
            f.write_str("</g>")
        }
        Item::Text(ref text, label) => {
            let anchor = ["start", "middle", "end"][label.anchor as usize];
            let ([x, y], size, color) = (label.at.map(Px), label.size, label.color);
            // Editors disagree about `dominant-baseline`, so the baseline is placed here.
            let baseline = Px(y.0 + label.baseline());
            write!(f, r#"<text x="{x}" y="{baseline}" font-size="{size}" "#)?;
            write!(f, r#"text-anchor="{anchor}" fill="{color}""#)?;
            if label.angle != 0.0 {
                write!(f, r#" transform="rotate({} {x} {y})""#, Px(label.angle))?;
            }
            write!(f, ">{}</text>", escape(text))
        }
        Item::Image(rect, ref image) => {
            write!(f, r#"<image {} preserveAspectRatio="none" "#, Markup(rect))?;
            if image.pixelated {
                // Browsers obey the style, editors the attribute.
                f.write_str(
                    r#"image-rendering="optimizeSpeed" style="image-rendering:pixelated" "#,
                )?;
            }
            let png = image::encode(&image.pixels, image.width);
            let data = Base64Display::new(&png, &STANDARD);
            write!(f, r#"xlink:href="data:image/png;base64,{data}"/>"#)
        }
        Item::Group { ref items, shift, scale } => {
            let ([x, y], body) = (shift.map(Px), Markup(&items[..]));
            write!(f, r#"<g transform="translate({x} {y}) scale({scale:.4})">{body}</g>"#)
        }
    }
}

impl Display for Markup<&Path> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.0.iter().try_for_each(|step| match *step {
            Step::Move([x, y]) => write!(f, "M{},{}", Px(x), Px(y)),
            Step::Line([x, y]) => write!(f, " {},{}", Px(x), Px(y)),
            Step::Close => f.write_str("Z"),
        })
    }
}

impl Display for Markup<Rect> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rect = self.0;
        let [x, y, width, height] = [rect.left, rect.top, rect.width(), rect.height()].map(Px);
        write!(f, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

impl Display for Markup<Paint> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Paint { fill, opacity, pen, dashed } = self.0;
        match fill {
            Some(color) if opacity < 1.0 => write!(f, r#"fill="{color}" fill-opacity="{opacity}""#),
            Some(color) => write!(f, r#"fill="{color}""#),
            None => f.write_str(r#"fill="none""#),
        }?;
        if let Some((color, width)) = pen {
            write!(f, r#" stroke="{color}" stroke-width="{}""#, Px(width))?;
        }
        if dashed {
            write!(f, r#" stroke-dasharray="{} {}""#, DASHES[0], DASHES[1])?;
        }
        Ok(())
    }
}
