//! Reads the rows of a text file, a block at a time.

use std::{
    io::{self, Read},
    ops::Range,
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Decoder;

use super::{
    Input,
    body::Rows,
    bulk::Bulk,
    row::{MAX_TEXT, Row},
    separator,
    split::{Separator, split_row},
};
use crate::{
    Result, TableFault,
    table::{Decimal, cell::Cell, column::Column, origin::Source},
};

const BLOCK: usize = 1 << 16;
const LONGEST_REACH: usize = 1 << 20;

pub(super) struct TextRows<'a> {
    /// Never transposed: errors here are about the file's own lines.
    source: Source,
    input: Decoding<'a>,
    text: String,
    /// Where in `text` the next row starts.
    at: usize,
    separator: Separator,
    next_line: usize,
    bulk: Bulk,
}

struct Decoding<'a> {
    reader: &'a mut dyn Input,
    decoder: Decoder,
    bytes: Vec<u8>,
    /// Whether the end has been read.
    is_last: bool,
}

impl Decoding<'_> {
    /// Decodes up to `wanted` more bytes onto `text`.
    fn append(&mut self, wanted: usize, text: &mut String) -> io::Result<()> {
        self.bytes.clear();
        self.is_last = self.reader.take(wanted as u64).read_to_end(&mut self.bytes)? < wanted;
        let room = self.decoder.max_utf8_buffer_length(self.bytes.len());
        text.reserve(room.expect("a block is far smaller than the address space"));
        // With that much room the whole block is decoded.
        let _ = self.decoder.decode_to_string(&self.bytes, text, self.is_last);
        Ok(())
    }
}

/// A decoder for chardetng's guess, which has what it needs once it has seen a block that is not
/// ASCII. The decoder lets a byte-order mark overrule it.
fn decoder(reader: &mut dyn Input) -> io::Result<Decoder> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut block = Vec::with_capacity(BLOCK);
    loop {
        block.clear();
        let is_last = reader.take(BLOCK as u64).read_to_end(&mut block)? < BLOCK;
        if detector.feed(&block, is_last) || is_last {
            reader.rewind()?;
            return Ok(detector.guess(None, Utf8Detection::Allow).new_decoder());
        }
    }
}

impl<'a> TextRows<'a> {
    pub fn open(
        reader: &'a mut dyn Input,
        source: &Source,
        decimal: Option<Decimal>,
    ) -> Result<Self> {
        let decoder = decoder(reader).map_err(|error| source.unreadable(error))?;
        let mut rows = Self {
            source: Source { transposed: false, ..source.clone() },
            input: Decoding { reader, decoder, bytes: Vec::with_capacity(BLOCK), is_last: false },
            text: String::new(),
            at: 0,
            separator: Separator::None,
            next_line: 1,
            bulk: Bulk::default(),
        };
        rows.read_more(BLOCK)?;
        if let Some(line) = stray_nul(&rows.text) {
            return Err(rows.source.error_at(line, TableFault::Nul));
        }
        if let Some(found) = foreign_format(&rows.text) {
            return Err(source.error(TableFault::NotATable { found }));
        }
        rows.separator = separator::choose(&rows.text, decimal);
        Ok(rows)
    }

    pub fn separator(&self) -> Separator {
        self.separator
    }

    /// Two stray quotes, such as ditto marks, make one cell of all the rows between them.
    fn has_swallowed_a_row(&self, row: &Row) -> bool {
        let mut inner = Row::default();
        let mut is_a_row = |line: &str| {
            split_row(line, self.separator, true, &mut inner).is_some()
                && inner.len() >= row.len().max(2)
                && inner.has_quantity()
        };
        row.cells().any(|cell| match cell {
            Cell::Text(text) => text.split(['\r', '\n']).any(&mut is_a_row),
            _ => false,
        })
    }

    fn read_more(&mut self, at_least: usize) -> Result<()> {
        if self.input.is_last {
            return Err(self.error(TableFault::UnclosedQuote));
        }
        self.text.drain(..self.at);
        self.at = 0;
        if self.text.len() > MAX_TEXT / 8 {
            let what = "the number of bytes in this row";
            return Err(self.error(TableFault::TooLarge { what, limit: MAX_TEXT / 8 }));
        }
        // Doubling keeps the cost of a very long row linear.
        let wanted = BLOCK.max(at_least).max(self.text.len());
        self.input.append(wanted, &mut self.text).map_err(|error| self.source.unreadable(error))
    }

    fn error(&self, fault: TableFault) -> crate::Error {
        self.source.error_at(self.next_line, fault)
    }
}

impl Rows for TextRows<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.empty_above = 0;
        while !self.input.is_last || self.at < self.text.len() {
            let text = &self.text[self.at..];
            let Some(extent) = split_row(text, self.separator, self.input.is_last, row) else {
                self.read_more(BLOCK)?;
                continue;
            };
            if extent.lines > 1 && self.has_swallowed_a_row(row) {
                return Err(self.error(TableFault::UnclosedQuote));
            }
            row.line = self.next_line;
            self.at += extent.bytes;
            self.next_line += extent.lines;
            if row.filled().next().is_some() {
                return Ok(true);
            }
            row.empty_above += 1;
        }
        Ok(false)
    }

    fn next_in_bulk(&mut self, columns: &mut [Column]) -> Result<Range<usize>> {
        let first = self.next_line;
        // The reach grows only while all goes well, so little is parsed in vain.
        let mut reach = 256;
        let mut ahead = String::new();
        loop {
            if !self.input.is_last && self.text.len() - self.at < reach / 2 {
                self.read_more(reach)?;
            }
            // The last line in the buffer may be incomplete.
            let whole = self.text.trim_end_matches('\r').as_bytes();
            let last = whole[..whole.len().min(self.at + reach)]
                .iter()
                .skip(self.at)
                .rposition(|b| b"\n\r".contains(b));
            let range = self.at..last.map_or(self.at + 1, |last| self.at + last);
            let reads_ahead = reach == LONGEST_REACH
                && !self.input.is_last
                && self.text.len() - self.at < reach + BLOCK;
            let parse = || self.bulk.read(&self.text, range, self.separator, columns);
            let taken = if reads_ahead {
                ahead.clear();
                let (taken, read) =
                    rayon::join(parse, || self.input.append(reach - BLOCK, &mut ahead));
                read.map_err(|error| self.source.unreadable(error))?;
                self.text.drain(..taken.end);
                self.text.push_str(&ahead);
                self.at = 0;
                taken
            } else {
                let taken = { parse }();
                self.at = taken.end;
                taken
            };
            self.next_line += taken.rows;
            if taken.stopped || taken.rows == 0 && self.input.is_last {
                return Ok(first..self.next_line);
            }
            if taken.rows == 0 {
                self.read_more(reach)?;
            }
            reach = LONGEST_REACH.min(2 * reach);
        }
    }
}

/// The line of a NUL that follows lines of plain text, as a logger leaves when its power fails.
fn stray_nul(text: &str) -> Option<usize> {
    let before = &text[..text.find('\0')?];
    let is_plain = !before.contains(|c: char| c.is_control() && !c.is_whitespace());
    let breaks = before.matches('\n').count().max(before.matches('\r').count());
    (is_plain && breaks > 0 && foreign_format(before).is_none()).then_some(breaks + 1)
}

/// What else people hand over as a table.
fn foreign_format(text: &str) -> Option<&'static str> {
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(9).collect();
    let starts_with = |marks: &[&str]| marks.iter().any(|m| start.to_lowercase().starts_with(m));
    if text.contains('\0') || start.starts_with("%PDF") {
        Some("binary data")
    } else if starts_with(&["<?xml", "<html", "<!doctype", "<table", "<meta"]) {
        Some("HTML or XML")
    } else if starts_with(&["{\"", "[{", "[["]) {
        Some("JSON")
    } else {
        None
    }
}
