//! The title and legend. They stand above the axes, where they can cover no data.

use super::color::Color;
use super::sketch::{Anchor, Item, Label, Paint, Path, Point, Rect, Sketch};
use super::text::{self, LEADING, SMALL};

const SWATCH: f64 = 20.0;
const SWATCH_GAP: f64 = 5.0;
const ENTRY_GAP: f64 = 14.0;
const ROW: f64 = 18.0;
const MAX_ROWS: usize = 4;
const MAX_NAME: f64 = 220.0;

/// How a mark looks in the legend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Swatch {
    Line { width: f64, dashed: bool },
    Dot { hollow: bool },
    Area { opacity: f64 },
    Segment,
    Ring,
}

impl Swatch {
    pub fn draw(self, sketch: &mut Sketch, at @ [x, y]: Point, color: Color) {
        let dot = |radius, paint| Item::Dots(vec![at], radius, paint);
        let ring = Paint::outline(color, 1.5);
        match self {
            Self::Line { width, dashed } => {
                let ends = [[x - SWATCH / 2.0, y], [x + SWATCH / 2.0, y]];
                sketch.stroke(Path::through(ends), color, width, dashed);
            }
            Self::Dot { hollow: false } => sketch.add(dot(3.5, Paint::fill(color))),
            Self::Dot { hollow: true } => sketch.add(dot(3.2, ring)),
            Self::Ring => sketch.add(dot(6.5, ring)),
            Self::Area { opacity } => {
                sketch.add(Item::Box(
                    Rect::around(at, 16.0, 10.0),
                    1.5,
                    Paint::tint(color, opacity),
                ));
            }
            Self::Segment => {
                sketch.stroke(Path::through([[x, y - 5.0], [x, y + 5.0]]), color, 1.2, false)
            }
        }
    }
}

/// A name in the legend, with the swatches of all the marks that bear it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    name: String,
    swatches: Vec<(Swatch, Color)>,
}

pub(super) fn legend<'a>(marks: impl Iterator<Item = (&'a str, Swatch, Color)>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (name, swatch, color) in marks.filter(|(name, ..)| !name.is_empty()) {
        match entries.iter_mut().find(|entry| entry.name == name) {
            Some(entry) => entry.swatches.push((swatch, color)),
            None => entries.push(Entry { name: name.into(), swatches: vec![(swatch, color)] }),
        }
    }
    entries
}

fn row_width(row: &[Entry]) -> f64 {
    let each = |entry: &Entry| SWATCH + SWATCH_GAP + text::width(&entry.name, SMALL) + ENTRY_GAP;
    row.iter().map(each).sum::<f64>() - ENTRY_GAP
}

pub(super) struct Header {
    lines: Vec<String>,
    size: f64,
    rows: Vec<Vec<Entry>>,
}

impl Header {
    pub fn new(title: &str, size: f64, mut legend: Vec<Entry>, room: f64) -> Self {
        for entry in &mut legend {
            entry.name = text::fit(&entry.name, SMALL, MAX_NAME.min(room - SWATCH - SWATCH_GAP));
        }
        let mut rows = Vec::new();
        let mut rest = &legend[..];
        while !rest.is_empty() && rows.len() < MAX_ROWS {
            let count = 1 + (2..=rest.len()).take_while(|&n| row_width(&rest[..n]) <= room).count();
            // Rows of even length look better than one entry left over.
            let (row, others) = rest.split_at(rest.len().div_ceil(rest.len().div_ceil(count)));
            rows.push(row.to_vec());
            rest = others;
        }
        if !rest.is_empty() {
            rows.push(vec![Entry {
                name: format!("and {} more", rest.len()),
                swatches: Vec::new(),
            }]);
        }
        Self { lines: text::wrap(title, size, room), size, rows }
    }

    pub fn height(&self) -> f64 {
        let height = self.lines.len() as f64 * self.size * LEADING + self.rows.len() as f64 * ROW;
        if height > 0.0 { (height + 8.0).ceil() } else { 0.0 }
    }

    /// Draws from the top of `room`, as nearly centred on `centre` as it allows.
    pub fn draw(&self, sketch: &mut Sketch, room: Rect, centre: f64) {
        let centred =
            |width: f64| centre.min(room.right - width / 2.0).max(room.left + width / 2.0);
        let mut y = room.top;
        for line in &self.lines {
            let at = [centred(text::widest(&self.lines, self.size)), y + self.size * 0.6];
            sketch.text(Label::new(line, at, self.size, Anchor::Middle));
            y += self.size * LEADING;
        }
        y += ROW / 2.0 + 2.0;
        for row in &self.rows {
            let mut x = centred(row_width(row)) - row_width(row) / 2.0;
            for entry in row {
                for (swatch, color) in &entry.swatches {
                    swatch.draw(sketch, [x + SWATCH / 2.0, y], *color);
                }
                x += SWATCH + SWATCH_GAP;
                sketch.text(Label::new(&entry.name, [x, y], SMALL, Anchor::Start));
                x += text::width(&entry.name, SMALL) + ENTRY_GAP;
            }
            y += ROW;
        }
    }
}
