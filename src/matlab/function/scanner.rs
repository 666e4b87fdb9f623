//! The characters of MATLAB source: blanks, comments, continuations, names, numbers and strings.

use crate::MatlabError;
use crate::matlab::Result;

pub(super) struct Scanner<'a> {
    /// What is left to read. Every line ends in `\n`.
    pub(super) rest: &'a str,
    pub(super) line: usize,
    /// Whether blanks were passed since the last token; in brackets they separate elements.
    pub(super) spaced: bool,
    at_line_start: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let mut scanner = Self { rest: source, line: 1, spaced: false, at_line_start: true };
        scanner.skip_blanks();
        scanner
    }

    pub(super) fn error(&self, cause: impl Into<String>) -> MatlabError {
        MatlabError::Statement { line: self.line, cause: cause.into() }
    }

    pub(super) fn unexpected(&self) -> MatlabError {
        match self.rest.chars().next() {
            None => self.error("the file ends in the middle of a statement"),
            Some('\n') => self.error("the line ends in the middle of a statement"),
            Some(c) => self.error(format!("unexpected `{c}`")),
        }
    }

    fn this_line(&self) -> &'a str {
        self.rest.split('\n').next().unwrap_or_default()
    }

    fn next_line(&mut self) {
        self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        self.line += 1;
    }

    fn skip_blanks(&mut self) {
        let before = self.rest.len();
        loop {
            // Code copied from a web page has no-break spaces.
            self.rest = self.rest.trim_start_matches([' ', '\t', '\u{a0}']);
            if self.rest.starts_with("...") {
                self.next_line();
                self.at_line_start = true;
            } else if self.rest.starts_with('%') {
                self.skip_comment();
            } else {
                self.spaced = self.rest.len() < before;
                return;
            }
        }
    }

    /// `%{` and `%}`, each alone on its line, enclose a block comment, and they nest.
    fn skip_comment(&mut self) {
        let mut depth = usize::from(self.at_line_start && self.this_line().trim() == "%{");
        while depth > 0 && !self.rest.is_empty() {
            self.next_line();
            match self.this_line().trim() {
                "%{" => depth += 1,
                "%}" => depth -= 1,
                _ => {}
            }
        }
        self.rest = &self.rest[self.this_line().len()..];
    }

    fn take(&mut self, length: usize) -> &'a str {
        let token;
        (token, self.rest) = self.rest.split_at(length);
        self.at_line_start = token == "\n";
        self.line += usize::from(self.at_line_start);
        self.skip_blanks();
        token
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest.starts_with(token);
        if found {
            self.take(token.len());
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// The letters, digits and underscores that come next.
    pub(super) fn peek_word(&self) -> &'a str {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        &self.rest[..end.unwrap_or(self.rest.len())]
    }

    pub(super) fn first_word(mut self) -> &'a str {
        while self.eat("\n") {}
        self.peek_word()
    }

    pub(super) fn word(&mut self) -> &'a str {
        self.take(self.peek_word().len())
    }

    pub(super) fn number(&mut self) -> Result<Option<f64>> {
        let bytes = self.rest.as_bytes();
        if !matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
            return Ok(None);
        }
        let mut end = 1;
        loop {
            match (bytes[end - 1], &bytes[end..]) {
                // The point of `2./x` or `2...` belongs to what follows.
                (_, [b'.', b'*' | b'/' | b'^' | b'\'', ..]) => break,
                (_, [b'.', b'.', b'.', ..]) => break,
                (b'e' | b'E', [b'+' | b'-', ..]) | (_, [b'.', ..]) => end += 1,
                (_, [next, ..]) if next.is_ascii_alphanumeric() => end += 1,
                _ => break,
            }
        }
        let number = self.rest[..end].parse().map_err(|_| self.error("a number is malformed"))?;
        self.take(end);
        Ok(Some(number))
    }

    /// Text in single quotes, in which a doubled quote stands for one.
    pub(super) fn text(&mut self) -> Result<String> {
        let mut end = 0;
        while self.rest[end..].starts_with('\'') {
            let inside = &self.rest[end + 1..];
            let close =
                inside.find(['\'', '\n']).filter(|&close| inside[close..].starts_with('\''));
            end += close.ok_or_else(|| self.error("a quote is not closed"))? + 2;
        }
        Ok(self.take(end)[1..end - 1].replace("''", "'"))
    }
}
