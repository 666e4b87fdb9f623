//! Numbers, names and templates, as generated files need them.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        writeln!($text, $($format)*).expect("a string takes any text");
    }};
}
pub(super) use emit;

/// Displays the shortest text that reads back exactly, several times as fast as `{:?}`.
pub(super) struct Exact(pub f64);

impl Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(zmij::Buffer::new().format(self.0))
    }
}

/// How a language writes a number. Each gives the shortest text that reads back exactly.
#[derive(Clone, Copy)]
pub(super) enum Literal {
    Double,
    Float { suffix: &'static str },
}

impl Literal {
    /// The numbers with commas between them, and `line_break` after every fourth.
    pub fn list<'a>(self, values: impl IntoIterator<Item = &'a f64>, line_break: &str) -> String {
        let (mut text, mut digits) = (String::new(), zmij::Buffer::new());
        for (index, &value) in values.into_iter().enumerate() {
            if index > 0 {
                text.extend([",", if index % 4 == 0 { line_break } else { " " }]);
            }
            match self {
                Self::Double => text += digits.format(value),
                Self::Float { suffix } => text.extend([digits.format(value as f32), suffix]),
            }
        }
        text
    }

    /// An array between `brackets`, with rows of `width` as inner arrays if a width is given.
    pub fn array(self, values: &[f64], width: Option<usize>, [open, close]: [char; 2]) -> String {
        let body = match width {
            None if values.len() <= 2 => return format!("{open}{}{close}", self.list(values, "")),
            None => self.list(values, "\n    "),
            Some(width) => {
                let row = |row| format!("{open}{}{close}", self.list(row, "\n     "));
                joined(values.chunks(width).map(row), ",\n    ")
            }
        };
        format!("{open}\n    {body},\n{close}")
    }
}

pub(super) fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}

/// Each of the `lines` behind a comment `marker`.
pub(super) fn commented(lines: &[String], marker: &str) -> String {
    joined(lines.iter().map(|line| format!("{marker} {line}").trim_end().into()), "\n")
}

/// The user's text without anything that could end a line or reorder it on the screen.
pub(super) fn one_line(text: &str) -> String {
    let unsafe_in_line = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(unsafe_in_line, " ")
}

/// `text` as ASCII letters, digits and underscores. `fallback` starts it where no letter does.
pub(super) fn identifier(text: &str, fallback: &str) -> String {
    const LONGEST: usize = 48;
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.collect();
    if !words.first().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_alphabetic())) {
        words.insert(0, fallback);
    }
    words.join("_").chars().take(LONGEST).collect()
}

/// Hands out identifiers that differ from each other, even in one case.
#[derive(Default)]
pub(super) struct Identifiers {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Identifiers {
    pub fn fresh(&mut self, text: &str, fallback: &str) -> String {
        let stem = identifier(text, fallback);
        let (mut name, repeats) =
            (stem.clone(), self.repeats.entry(stem.to_ascii_lowercase()).or_insert(1));
        while !self.taken.insert(name.to_ascii_lowercase()) {
            *repeats += 1;
            name = format!("{stem}_{repeats}");
        }
        name
    }
}

/// Text for an XML element or attribute, on one line.
pub(super) fn xml(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    entities.iter().fold(one_line(text), |text, &(c, entity)| text.replace(c, entity))
}

/// The values for a template. `${key}` stands for a value, which is never itself expanded, and
/// the lines between `@if flag` or `@if !flag` and `@end` are kept on that condition.
#[derive(Default)]
pub(super) struct Template {
    values: HashMap<&'static str, String>,
    flags: HashMap<&'static str, bool>,
}

impl Template {
    pub fn set(&mut self, key: &'static str, value: impl ToString) -> &mut Self {
        self.values.insert(key, value.to_string());
        self
    }

    /// Sets whole lines, which a template gives a line of their own.
    pub fn lines(&mut self, key: &'static str, lines: &str) -> &mut Self {
        self.set(key, lines.trim_end())
    }

    pub fn flag(&mut self, key: &'static str, holds: bool) -> &mut Self {
        self.flags.insert(key, holds);
        self
    }

    pub fn render(&self, template: &str) -> Vec<u8> {
        let (mut text, mut conditions) = (String::new(), Vec::new());
        for mut line in template.lines() {
            if let Some(flag) = line.strip_prefix("@if ") {
                conditions.push(self.flags[flag.trim_start_matches('!')] != flag.starts_with('!'));
            } else if line == "@end" {
                conditions.pop();
            } else if !conditions.contains(&false) {
                while let Some((before, rest)) = line.split_once("${") {
                    let key;
                    (key, line) = rest.split_once('}').expect("our templates close their braces");
                    text.extend([before, &self.values[key]]);
                }
                text.extend([line, "\n"]);
            }
        }
        text.into_bytes()
    }
}
