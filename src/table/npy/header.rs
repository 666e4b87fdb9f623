//! The header of a `.npy` file: a Python dictionary, as `numpy.lib.format` describes it.

use std::io::Read;

/// Fields within fields, and their shapes, go no deeper in any real file.
const MAX_DEPTH: usize = 16;

pub(super) struct Header {
    /// A type such as `<f8`, or a list of named fields.
    pub descr: Literal,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

pub(super) enum Literal {
    Text(String),
    /// A number, `True` or `False`.
    Word(String),
    /// A list, a tuple, or a dictionary's keys and values in turn.
    List(Vec<Literal>),
}

impl Header {
    /// Reads up to the data.
    pub fn read(file: &mut dyn Read) -> Option<Self> {
        let (mut start, mut length, mut text) = ([0; 8], [0; 4], Vec::new());
        file.read_exact(&mut start).ok()?;
        let version = start.strip_prefix(b"\x93NUMPY")?[0];
        file.read_exact(&mut length[..if version == 1 { 2 } else { 4 }]).ok()?;
        file.take(u32::from_le_bytes(length).into()).read_to_end(&mut text).ok()?;
        let text = match version {
            1 | 2 => encoding_rs::mem::decode_latin1(&text),
            _ => str::from_utf8(&text).ok()?.into(),
        };
        let Literal::List(mut entries) = literal(&mut &*text, 0)? else { return None };
        let mut take = |key: &str| {
            let at = entries.chunks_exact(2).position(|entry| entry[0].text() == Some(key))?;
            entries.drain(2 * at..2 * at + 2).next_back()
        };
        let fortran_order = take("fortran_order")?.word()?.to_lowercase().parse().ok()?;
        // Python 2 wrote long integers as `3L`.
        let size = |size: &Literal| size.word()?.trim_end_matches('L').parse().ok();
        let shape = take("shape")?.list()?.iter().map(size).collect::<Option<_>>()?;
        Some(Self { descr: take("descr")?, fortran_order, shape })
    }
}

impl Literal {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

/// Takes one literal from the start of `rest`.
fn literal(rest: &mut &str, depth: usize) -> Option<Literal> {
    if let Some(inside) = rest.strip_prefix(['(', '[', '{']).filter(|_| depth < MAX_DEPTH) {
        *rest = inside;
        let mut items = Vec::new();
        loop {
            *rest = rest.trim_start_matches([' ', '\n', ',', ':']);
            if let Some(after) = rest.strip_prefix([')', ']', '}']) {
                *rest = after;
                return Some(Literal::List(items));
            }
            items.push(literal(rest, depth + 1)?);
        }
    }
    if rest.starts_with(['\'', '"']) {
        return quoted(rest).map(Literal::Text);
    }
    let word;
    (word, *rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric())?);
    (!word.is_empty()).then(|| Literal::Word(word.into()))
}

/// A string with the escapes that Python's `repr` writes.
fn quoted(rest: &mut &str) -> Option<String> {
    let mut chars = rest.chars();
    let (quote, mut text) = (chars.next()?, String::new());
    loop {
        text.push(match chars.next()? {
            c if c == quote => break,
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                kind @ ('x' | 'u' | 'U') => {
                    let digits = chars.by_ref().take(2 << "xuU".find(kind)?);
                    char::from_u32(u32::from_str_radix(&String::from_iter(digits), 16).ok()?)?
                }
                other => other,
            },
            c => c,
        });
    }
    *rest = chars.as_str();
    Some(text)
}
