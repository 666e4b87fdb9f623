//! One column, and its cells as they arrive.

mod meaning;

use std::collections::HashMap;

use ndarray::{ArrayView1, ArrayView2, Axis};

pub(super) use self::meaning::Kind;
use super::cell::{self, Cell, DayOrder, Mark, Value};
use crate::TableFault;

/// The most different texts that a column remembers, and so the most categories.
pub(super) const MAX_LABELS: usize = 1000;

const USUAL_WORDS: usize = 12;

/// A fault, and the row of the table that it is in.
pub(super) type Flaw = (usize, TableFault);

/// The first cell of some sort: its row and its text.
type Example = Option<(usize, String)>;

/// The cells of one variable.
///
/// Every cell takes eight bytes: text is a NaN whose payload is its index among the labels.
/// Faults are only recorded, since they matter only if the column is used.
#[derive(Clone, Debug, Default)]
// Threads fill neighbouring columns, which must not share a cache line.
#[repr(align(128))]
pub(super) struct Column {
    pub name: Option<String>,
    pub position: usize,
    pub values: Vec<f64>,
    pub labels: Vec<String>,
    label_indices: HashMap<String, usize>,
    /// The indices of the first few labels that are words, which then need no second look.
    usual_words: Vec<usize>,
    /// Whether some text did not fit among the labels.
    pub overflowed: bool,
    /// The union of each number's `mark_bit`.
    seen_marks: u8,
    has_infinity: bool,
    blanks: usize,
    numbers: usize,
    moments: usize,
    words: usize,
    first_number: Example,
    first_moment: Example,
    first_word: Example,
    first_error: Option<Flaw>,
    /// For each `Decimal`, the first number that is sure of it and those that are in doubt.
    sure: [Example; 2],
    doubtful: [Doubts; 2],
    /// Why the decimal mark could not be settled.
    mark_flaw: Option<Flaw>,
    day_first: bool,
    month_first: bool,
    doubtful_dates: Doubts,
}

/// The rows whose cells have a second reading.
#[derive(Clone, Debug, Default)]
struct Doubts {
    first: Example,
    bits: Vec<u64>,
}

impl Doubts {
    #[inline]
    fn record(&mut self, row: usize, cell: Cell) {
        remember(&mut self.first, row, cell);
        self.insert(row);
    }

    #[inline]
    fn insert(&mut self, row: usize) {
        if self.bits.len() <= row / 64 {
            self.bits.resize(row / 64 + 1, 0);
        }
        self.bits[row / 64] |= 1 << (row % 64);
    }

    fn reread(&self, values: &mut [f64], second_reading: fn(f64) -> f64) {
        for (chunk, bits) in values.chunks_mut(64).zip(&self.bits) {
            for (_, value) in chunk.iter_mut().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1) {
                *value = second_reading(*value);
            }
        }
    }
}

#[inline]
fn remember(example: &mut Example, row: usize, cell: Cell) {
    #[cold]
    fn excerpt(cell: Cell) -> String {
        cell.text().chars().take(60).collect()
    }
    if example.is_none() {
        *example = Some((row, excerpt(cell)));
    }
}

#[inline]
fn mark_bit(mark: Mark) -> u8 {
    match mark {
        Mark::None => 1,
        Mark::Sure(mark) => 2 << mark as u8,
        Mark::Doubtful(mark) => 8 << mark as u8,
    }
}

const QUIET_NAN: u64 = 0x7FF8 << 48;

fn of_label(index: usize) -> f64 {
    f64::from_bits(QUIET_NAN | (index as u64 + 1))
}

/// The index among its column's labels of the text that a value stands for.
pub(super) fn label_index(value: f64) -> Option<usize> {
    value.is_nan().then(|| (value.to_bits() as u32 as usize).checked_sub(1))?
}

/// Adds rows in blocks that stay in the cache while every column is visited.
pub(super) fn append_rows(columns: &mut [Column], rows: ArrayView2<f64>) {
    for block in rows.axis_chunks_iter(Axis(0), (8192 / columns.len()).max(32)) {
        columns
            .iter_mut()
            .zip(block.columns())
            .for_each(|(column, own)| column.extend_numbers(own));
    }
}

impl Column {
    pub fn new(name: Option<String>, position: usize, capacity: usize) -> Self {
        Self { name, position, values: Vec::with_capacity(capacity), ..Self::default() }
    }

    /// Empty columns side by side. Those past the end of `names` have none.
    pub fn several(count: usize, capacity: usize, names: &[String]) -> Vec<Self> {
        (0..count).map(|index| Self::new(names.get(index).cloned(), index + 1, capacity)).collect()
    }

    pub fn extend_numbers(&mut self, numbers: ArrayView1<f64>) {
        let first = self.values.len();
        self.values.extend((0..numbers.len()).map(|row| numbers[row]));
        let added = &mut self.values[first..];
        self.numbers += added.len();
        if added.iter().fold(true, |all, value| all & value.is_finite()) {
            return;
        }
        self.has_infinity |= added.iter().any(|value| value.is_infinite());
        // A NaN from a file may carry any payload.
        for value in added.iter_mut().filter(|value| value.is_nan()) {
            *value = f64::NAN;
            self.numbers -= 1;
        }
    }

    pub fn push(&mut self, cell: Cell) {
        let plain =
            if let Cell::Text(text) = cell { cell::plain_number(text.as_bytes()) } else { None };
        let value = match plain {
            Some((number, mark)) => self.count_number(number, mark, cell),
            None => self.count_other(cell),
        };
        self.values.push(value);
    }

    /// Adds a finite number without its text, unless that is needed as the first of its sort.
    #[inline(always)]
    pub fn push_familiar(&mut self, number: f64, mark: Mark) -> bool {
        if self.seen_marks & mark_bit(mark) == 0 {
            return false;
        }
        if let Mark::Doubtful(mark) = mark {
            self.doubtful[mark as usize].insert(self.values.len());
        }
        self.numbers += 1;
        self.values.push(number);
        true
    }

    #[inline]
    fn count_number(&mut self, number: f64, mark: Mark, cell: Cell) -> f64 {
        let row = self.values.len();
        self.numbers += 1;
        self.seen_marks |= mark_bit(mark);
        self.has_infinity |= number.is_infinite();
        remember(&mut self.first_number, row, cell);
        match mark {
            Mark::None => {}
            Mark::Sure(mark) => remember(&mut self.sure[mark as usize], row, cell),
            Mark::Doubtful(mark) => self.doubtful[mark as usize].record(row, cell),
        }
        number
    }

    #[inline(never)]
    fn count_other(&mut self, cell: Cell) -> f64 {
        let row = self.values.len();
        let is_cell = |&&index: &&usize| cell == Cell::Text(&self.labels[index]);
        if let Some(&index) = self.usual_words.iter().find(is_cell).filter(|_| !self.overflowed) {
            self.words += 1;
            return of_label(index);
        }
        match cell.value() {
            Value::Missing => {
                self.blanks += usize::from(cell.is_empty());
                f64::NAN
            }
            Value::Number(number, mark) => self.count_number(number, mark, cell),
            Value::Placeholder => self.label(cell).unwrap_or(f64::NAN),
            Value::Word => {
                self.words += 1;
                remember(&mut self.first_word, row, cell);
                let value = self.label(cell).unwrap_or(f64::NAN);
                if self.usual_words.len() < USUAL_WORDS {
                    self.usual_words.extend(label_index(value));
                }
                value
            }
            Value::Moment(moment) => {
                self.moments += 1;
                remember(&mut self.first_moment, row, cell);
                match moment.order {
                    DayOrder::Plain => {}
                    DayOrder::DayFirst => self.day_first = true,
                    DayOrder::MonthFirst => self.month_first = true,
                    DayOrder::Doubtful => self.doubtful_dates.record(row, cell),
                }
                // The text is kept while there is room, as `1:10` may be a category.
                self.label(cell).unwrap_or(moment.seconds)
            }
            Value::Error => {
                self.first_error.get_or_insert_with(|| match cell {
                    Cell::Uncalculated => (row, TableFault::UncalculatedFormula),
                    _ => (row, TableFault::ErrorCell { found: cell.text() }),
                });
                f64::NAN
            }
        }
    }

    fn label(&mut self, cell: Cell) -> Option<f64> {
        let (Cell::Text(text), false) = (cell, self.overflowed) else { return None };
        let index = match self.label_indices.get(text) {
            Some(&index) => index,
            None if self.labels.len() == MAX_LABELS => {
                self.overflowed = true;
                return None;
            }
            None => {
                self.label_indices.insert(text.to_owned(), self.labels.len());
                self.labels.push(text.to_owned());
                self.labels.len() - 1
            }
        };
        Some(of_label(index))
    }

    /// Takes off the last row, which holds at most a total and its label.
    pub fn pop(&mut self) {
        let Some(value) = self.values.pop() else { return };
        let row = self.values.len();
        if self.first_word.take_if(|(first, _)| *first == row).is_some() {
            self.words = 0;
        } else if !value.is_nan() {
            self.numbers = self.numbers.saturating_sub(1);
        }
    }
}
