//! The widths and outlines of text in the one embedded font, DejaVu Sans. Lengths are in ems.

use std::sync::LazyLock;

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::{OutlineGlyphCollection, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::{PathBuilder, Point};
use unicode_bidi::{LTR_LEVEL, ParagraphBidiInfo};

const UNITS_PER_EM: f32 = 2048.0;

pub(super) static FONT: LazyLock<Font> = LazyLock::new(|| {
    let bytes = dejavu::sans::regular();
    let font = FontRef::new(bytes).expect("the embedded font is valid");
    Font {
        characters: font.charmap(),
        metrics: font.glyph_metrics(Size::unscaled(), LocationRef::default()),
        outlines: font.outline_glyphs(),
        shaping: harfrust::Font::new(bytes, 0).expect("the embedded font is valid"),
    }
});

pub(super) struct Font {
    characters: Charmap<'static>,
    metrics: GlyphMetrics<'static>,
    outlines: OutlineGlyphCollection<'static>,
    shaping: harfrust::Font,
}

impl Font {
    /// The width of `c` alone, if the font has it.
    pub fn advance(&self, c: char) -> Option<f64> {
        Some(f64::from(self.metrics.advance_width(self.characters.map(c)?)? / UNITS_PER_EM))
    }

    /// One line as the viewer of an SVG sets it, from the origin with y downwards, and its width.
    pub fn outline(&self, text: &str) -> (PathBuilder, f64) {
        if text.is_empty() {
            return Default::default();
        }
        let (mut pen, mut advanced) = (Pen::default(), 0);
        let (levels, runs) =
            ParagraphBidiInfo::new(text, Some(LTR_LEVEL)).visual_runs(0..text.len());
        for run in runs {
            let mut buffer = Buffer::new();
            let leftwards = levels[run.start].is_rtl();
            buffer.push_str(&text[run]);
            buffer.set_direction(if leftwards {
                Direction::RightToLeft
            } else {
                Direction::LeftToRight
            });
            buffer.guess_segment_properties();
            harfrust::shape(&ShaperFont::new(&self.shaping), &mut buffer, ShapeOptions::new())
                .expect("the buffer holds text, and has a direction");
            for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
                pen.origin = [advanced + place.x_offset, place.y_offset].map(|units| units as f32);
                advanced += place.x_advance;
                if let Some(outline) = self.outlines.get(GlyphId::new(glyph.glyph_id)) {
                    outline.draw(Size::unscaled(), &mut pen).expect("the embedded font is valid");
                }
            }
        }
        (pen.path, f64::from(advanced) / f64::from(UNITS_PER_EM))
    }
}

#[derive(Default)]
struct Pen {
    path: PathBuilder,
    origin: [f32; 2],
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> Point {
        Point::from_xy((self.origin[0] + x) / UNITS_PER_EM, -(self.origin[1] + y) / UNITS_PER_EM)
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let to = self.at(x, y);
        self.path.move_to(to.x, to.y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let to = self.at(x, y);
        self.path.line_to(to.x, to.y);
    }

    fn quad_to(&mut self, via_x: f32, via_y: f32, x: f32, y: f32) {
        let (via, to) = (self.at(via_x, via_y), self.at(x, y));
        self.path.quad_to(via.x, via.y, to.x, to.y);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        let (first, second, to) = (self.at(x0, y0), self.at(x1, y1), self.at(x, y));
        self.path.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arabic_is_joined_and_runs_from_the_right() {
        let points = |text| FONT.outline(text).0.finish().unwrap().points().to_vec();
        // Hah and beh, and the forms that they take beside each other.
        assert_eq!(points("حب"), points("\u{fea3}\u{fe90}"));
        assert!(points("حب").starts_with(&points("\u{fe90}")));
    }
}
