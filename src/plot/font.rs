//! The characters, widths, kerning and outlines of the one embedded font, DejaVu Sans.
//!
//! Tables are as in the OpenType specification. Only the forms that this font uses are read, which
//! spares every build a general font library. Lengths are in ems, with y upwards.

use std::sync::LazyLock;

const UNITS_PER_EM: f64 = 2048.0;

pub(super) static FONT: LazyLock<Font> = LazyLock::new(|| Font::new(dejavu::sans::regular()));

pub(super) struct Font {
    /// Runs of characters: the first, the last, and the glyph of the first.
    runs: &'static [[u8; 12]],
    /// An advance and a side bearing. Glyphs past the end advance as the last.
    metrics: &'static [[u8; 4]],
    /// A left glyph, a right glyph and their adjustment, in order.
    pairs: &'static [[u8; 6]],
    starts: &'static [[u8; 4]],
    outlines: &'static [u8],
}

/// The default is the box that stands for a character that the font lacks.
#[derive(Clone, Copy, Default)]
pub(super) struct Glyph(u16);

/// A point of a closed contour, which is either on it or controls a quadratic curve.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub at: [f64; 2],
    pub is_control: bool,
}

struct Reader(&'static [u8]);

impl Reader {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (first, rest) = self.0.split_first_chunk().expect("the embedded font is whole");
        self.0 = rest;
        *first
    }

    fn word(&mut self) -> u16 {
        u16::from_be_bytes(self.take())
    }

    fn ems(&mut self) -> f64 {
        f64::from(self.word() as i16) / UNITS_PER_EM
    }
}

fn word(bytes: &[u8], at: usize) -> usize {
    usize::from(u16::from_be_bytes([bytes[at], bytes[at + 1]]))
}

fn long(bytes: &[u8], at: usize) -> usize {
    word(bytes, at) << 16 | word(bytes, at + 2)
}

impl Font {
    fn new(file: &'static [u8]) -> Self {
        let directory = &file[12..].as_chunks::<16>().0[..word(file, 4)];
        let table = |tag: &[u8]| {
            let entry = directory.iter().find(|entry| entry.starts_with(tag));
            &file[long(entry.expect("the embedded font has this table"), 8)..]
        };
        let (cmap, kern) = (table(b"cmap"), table(b"kern"));
        // The second encoding is all of Unicode, in format 12.
        let unicode = &cmap[long(cmap, 16)..];
        Self {
            runs: &unicode[16..].as_chunks().0[..long(unicode, 12)],
            metrics: &table(b"hmtx").as_chunks().0[..word(table(b"hhea"), 34)],
            pairs: &kern[18..].as_chunks().0[..word(kern, 10)],
            starts: table(b"loca").as_chunks().0,
            outlines: table(b"glyf"),
        }
    }

    pub fn glyph(&self, c: char) -> Option<Glyph> {
        let run = self.runs.get(self.runs.partition_point(|run| long(run, 4) < c as usize))?;
        Some(Glyph((long(run, 8) + (c as usize).checked_sub(long(run, 0))?) as u16))
    }

    pub fn advance(&self, glyph: Glyph) -> f64 {
        Reader(&self.metrics[usize::from(glyph.0).min(self.metrics.len() - 1)]).ems()
    }

    /// What to add to the advance of `left`.
    pub fn kerning(&self, left: Glyph, right: Glyph) -> f64 {
        let key = usize::from(left.0) << 16 | usize::from(right.0);
        let found = self.pairs.binary_search_by_key(&key, |pair| long(pair, 0));
        found.map_or(0.0, |index| Reader(&self.pairs[index][4..]).ems())
    }

    pub fn contours(&self, glyph: Glyph) -> Vec<Vec<Node>> {
        let [start, end] = [0, 1].map(|next| long(&self.starts[usize::from(glyph.0) + next], 0));
        if start == end {
            return Vec::new();
        }
        let mut reader = Reader(&self.outlines[start..end]);
        let count = reader.word() as i16;
        let _bounds = reader.take::<8>();
        if count < 0 { self.composite(reader) } else { simple(reader, count) }
    }

    /// Other glyphs, each shifted. This font scales none of them.
    fn composite(&self, mut reader: Reader) -> Vec<Vec<Node>> {
        const WORDS: u16 = 0x01;
        const MORE: u16 = 0x20;
        let mut contours = Vec::new();
        loop {
            let (flags, part) = (reader.word(), Glyph(reader.word()));
            let shift = match flags & WORDS {
                0 => reader.take().map(|byte| f64::from(byte as i8) / UNITS_PER_EM),
                _ => [reader.ems(), reader.ems()],
            };
            let mut own = self.contours(part);
            for node in own.iter_mut().flatten() {
                node.at = [node.at[0] + shift[0], node.at[1] + shift[1]];
            }
            contours.append(&mut own);
            if flags & MORE == 0 {
                return contours;
            }
        }
    }
}

/// The last node of each contour, the hints, a flag for each node, then all steps in x and in y.
fn simple(mut reader: Reader, contours: i16) -> Vec<Vec<Node>> {
    const ON_CURVE: u8 = 0x01;
    const SHORT: [u8; 2] = [0x02, 0x04];
    const REPEATED: u8 = 0x08;
    const SAME_OR_POSITIVE: [u8; 2] = [0x10, 0x20];
    let mut ends = vec![0];
    ends.extend((0..contours).map(|_| usize::from(reader.word()) + 1));
    let hints = usize::from(reader.word());
    reader.0 = &reader.0[hints..];
    let mut flags = Vec::new();
    while flags.len() < ends[ends.len() - 1] {
        let [flag] = reader.take();
        let [repeats] = if flag & REPEATED == 0 { [0] } else { reader.take() };
        flags.resize(flags.len() + 1 + usize::from(repeats), flag);
    }
    let node = |flag: &u8| Node { at: [0.0; 2], is_control: flag & ON_CURVE == 0 };
    let mut nodes: Vec<_> = flags.iter().map(node).collect();
    for axis in 0..2 {
        let mut at = 0.0;
        for (node, flag) in nodes.iter_mut().zip(&flags) {
            at += match (flag & SHORT[axis] != 0, flag & SAME_OR_POSITIVE[axis] != 0) {
                (true, true) => f64::from(reader.take::<1>()[0]) / UNITS_PER_EM,
                (true, false) => -f64::from(reader.take::<1>()[0]) / UNITS_PER_EM,
                (false, true) => 0.0,
                (false, false) => reader.ems(),
            };
            node.at[axis] = at;
        }
    }
    ends.windows(2).map(|ends| nodes[ends[0]..ends[1]].to_vec()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_as_a_font_library_reads_it() {
        let face = ttf_parser::Face::parse(dejavu::sans::regular(), 0).unwrap();
        let kern = face.tables().kern.unwrap().subtables.into_iter().next().unwrap();
        let after = face.glyph_index('A').unwrap();
        let units = |ems: f64| (ems * UNITS_PER_EM) as i16;
        for c in '\0'..'\u{20000}' {
            let (glyph, id) =
                (FONT.glyph(c).unwrap_or_default(), face.glyph_index(c).unwrap_or_default());
            assert_eq!(glyph.0, id.0, "{c:?}");
            if glyph.0 == 0 && c != '\0' {
                continue;
            }
            assert_eq!(Some(units(FONT.advance(glyph)) as u16), face.glyph_hor_advance(id));
            let kerning = kern.glyphs_kerning(id, after).unwrap_or(0);
            assert_eq!(units(FONT.kerning(glyph, Glyph(after.0))), kerning);

            let contours = FONT.contours(glyph);
            let nodes = contours.iter().flatten();
            let [x, y] = [0, 1].map(|axis| nodes.clone().map(move |node| units(node.at[axis])));
            let found = [x.clone().min(), y.clone().min(), x.max(), y.max()];
            let expected =
                face.glyph_bounding_box(id).map(|b| [b.x_min, b.y_min, b.x_max, b.y_max]);
            assert_eq!(found, expected.map_or([None; 4], |bounds| bounds.map(Some)), "{c:?}");
        }
    }
}
