//! Placing the glyphs of one line of text, as the viewer of an SVG does.

use std::sync::LazyLock;

use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::plot::font::{FONT, Glyph};

/// Each glyph from left to right with its start, and the whole width, in ems.
pub(super) fn typeset(text: &str) -> (Vec<(Glyph, f64)>, f64) {
    let (mut glyphs, mut pen) = (Vec::new(), 0.0);
    for c in left_to_right(&joined(text.nfc().collect())) {
        let glyph = FONT.glyph(c).unwrap_or_default();
        pen += glyphs.last().map_or(0.0, |&(left, _)| FONT.kerning(left, glyph));
        glyphs.push((glyph, pen));
        pen += FONT.advance(glyph);
    }
    (glyphs, pen)
}

/// Unicode's bidirectional algorithm: Hebrew and Arabic are reversed, and their brackets mirrored.
fn left_to_right(text: &str) -> Vec<char> {
    const BRACKETS: [char; 8] = ['(', ')', '[', ']', '{', '}', '<', '>'];
    let mirrored = |c| BRACKETS.iter().position(|&b| b == c).map_or(c, |at| BRACKETS[at ^ 1]);
    let (levels, runs) =
        ParagraphBidiInfo::new(text, Some(unicode_bidi::LTR_LEVEL)).visual_runs(0..text.len());
    let mut shown = Vec::new();
    for run in runs {
        match levels[run.start].is_rtl() {
            true => shown.extend(text[run].chars().rev().map(mirrored)),
            false => shown.extend(text[run].chars()),
        }
    }
    shown
}

/// Each Arabic letter with its presentation forms, which Unicode lists in this order: alone, joined
/// to the letter before, and for most also joined to the letter after, and to both.
static FORMS: LazyLock<Vec<(char, Vec<char>)>> = LazyLock::new(|| {
    let all: Vec<char> = ('\u{fb52}'..='\u{fbb1}')
        .chain('\u{fbfc}'..='\u{fbff}')
        .chain('\u{fe80}'..='\u{fef4}')
        .collect();
    let letter = |form: char| std::iter::once(form).nfkc().next().unwrap_or(form);
    let groups = all.chunk_by(|&a, &b| letter(a) == letter(b));
    groups.map(|forms| (letter(forms[0]), forms.to_vec())).collect()
});

/// Gives each Arabic letter the form that meets its neighbours.
fn joined(mut text: Vec<char>) -> String {
    let forms = |c: char| match c {
        '\u{600}'..='\u{6ff}' => FORMS.iter().find(|own| own.0 == c).map_or(&[][..], |own| &own.1),
        _ => &[],
    };
    let letters = text.iter().enumerate().filter(|(_, c)| !is_combining_mark(**c));
    let letters: Vec<_> = letters.map(|(at, &c)| (at, forms(c))).collect();
    let mut before = false;
    for (index, &(at, own)) in letters.iter().enumerate() {
        let after = own.len() == 4 && letters.get(index + 1).is_some_and(|next| next.1.len() > 1);
        text[at] = *own.get(usize::from(before) + 2 * usize::from(after)).unwrap_or(&text[at]);
        before = after;
    }
    String::from_iter(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arabic_is_joined_and_runs_from_the_right() {
        // "Heat (2)": initial hah, final reh, then alef, reh and teh marbuta, each alone.
        let shown = left_to_right(&joined("T حرارة (2)".chars().collect()));
        assert_eq!(String::from_iter(shown), "T (2) \u{fe93}\u{fead}\u{fe8d}\u{feae}\u{fea3}");
    }
}
