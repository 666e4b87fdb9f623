//! Measuring and shortening text in the one embedded font.

use super::font::FONT;

/// Font sizes in pixels.
pub(super) const SMALL: f64 = 11.5;
pub(super) const LABEL: f64 = 12.5;
pub(super) const TITLE: f64 = 13.5;
pub(super) const HEADING: f64 = 15.5;

/// The distance between lines, as a multiple of the font size.
pub(super) const LEADING: f64 = 1.35;

/// No label has room for more characters than this from either end of a text.
const END_CHARS: usize = 200;

/// A character that the font lacks comes from the viewer's fonts, where most are one em wide.
fn advance(c: char, size: f64) -> f64 {
    size * FONT.advance(c).unwrap_or(1.0)
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    text.chars().map(|c| advance(c, size)).sum()
}

pub(super) fn widest(texts: impl IntoIterator<Item: AsRef<str>>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

/// One line with single spaces, and no character that XML forbids.
pub(super) fn clean(text: &str) -> String {
    let blank =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.split(blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `text` cut to `room` pixels. The middle goes, as long names often differ only at the end.
pub(super) fn fit(text: &str, size: f64, room: f64) -> String {
    let text = clean(text);
    if text.chars().nth(2 * END_CHARS).is_none() && width(&text, size) <= room {
        return text;
    }
    let room = room - advance('…', size);
    let bytes_within = |chars: &mut dyn Iterator<Item = char>, mut room: f64| -> usize {
        let fits = |c: &char| {
            room -= advance(*c, size);
            room >= 0.0
        };
        chars.take(END_CHARS).take_while(fits).map(char::len_utf8).sum()
    };
    let (head, rest) = text.split_at(bytes_within(&mut text.chars(), 0.6 * room));
    let tail = rest.len() - bytes_within(&mut rest.chars().rev(), room - width(head, size));
    format!("{}…{}", head.trim_end(), rest[tail..].trim_start())
}

/// `text` in at most two lines of `room` pixels, broken at the space nearest its middle.
pub(super) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let text = clean(text);
    let spaces = text.match_indices(' ').map(|(at, _)| at);
    let lines = match spaces.min_by_key(|at| at.abs_diff(text.len() / 2)) {
        Some(at) if width(&text, size) > room => vec![&text[..at], &text[at..]],
        _ => vec![&text[..]],
    };
    lines.into_iter().filter(|line| !line.is_empty()).map(|line| fit(line, size, room)).collect()
}
