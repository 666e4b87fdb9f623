//! One column: its cells as they arrive, and what they turn out to be.

use std::{borrow::Cow, collections::HashMap};

use ndarray::{ArrayView1, ArrayView2, Axis};

use super::{
    Decimal,
    cell::{self, Cell, DayOrder, Mark, Moment, Value},
};
use crate::TableFault;

/// The most different texts that a column remembers, and so the most categories.
pub(super) const MAX_LABELS: usize = 1000;

/// A fault, and the row of the table that it is in.
pub(super) type Flaw = (usize, TableFault);

/// The first cell of some sort: its row and its text.
type Example = Option<(usize, String)>;

/// What most of a column's cells are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Empty,
    Numbers,
    Moments,
    Words,
}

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
                self.label(cell).unwrap_or(f64::NAN)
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
        Some(f64::from_bits(QUIET_NAN | (index as u64 + 1)))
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

    /// Whether it has nothing at all, not even a mark for a missing value.
    pub fn is_blank(&self) -> bool {
        self.blanks >= self.values.len()
    }

    pub fn has_label(&self, text: &str) -> bool {
        self.label_indices.contains_key(text)
    }

    pub fn has_words(&self) -> bool {
        self.words > 0
    }

    /// How many cells are not missing.
    pub fn filled(&self) -> usize {
        match self.kind() {
            Kind::Words if !self.overflowed => {
                self.values.iter().filter(|&&v| !v.is_nan() || label_index(v).is_some()).count()
            }
            _ => self.numbers + self.moments + self.words,
        }
    }

    pub fn kind(&self) -> Kind {
        if self.numbers + self.moments + self.words == 0 {
            if self.first_error.is_some() { Kind::Numbers } else { Kind::Empty }
        } else if self.moments > self.numbers && self.moments >= self.words {
            Kind::Moments
        } else if self.numbers >= self.words || self.is_spoilt_numbers() {
            Kind::Numbers
        } else {
            Kind::Words
        }
    }

    /// Whether a column that is mostly text is still one of measurements, such as `<0.01` or
    /// `12.5 kg`. It must not pass for categories or identifiers.
    fn is_spoilt_numbers(&self) -> bool {
        const FEW: usize = 8;
        let decorated = self.labels.iter().filter(|label| cell::is_decorated_number(label)).count();
        if decorated > FEW && 2 * decorated > self.labels.len() {
            return true;
        }
        let mut distinct = Vec::new();
        self.numbers > FEW
            && self.numbers > self.labels.len()
            && self.values.iter().filter(|value| !value.is_nan()).any(|value| {
                if !distinct.contains(value) {
                    distinct.push(*value);
                }
                distinct.len() > FEW
            })
    }

    /// Whether some number here can only be read with `mark`.
    pub fn is_sure_of(&self, mark: Decimal) -> bool {
        self.sure[mark as usize].is_some()
    }

    /// The first number in which `mark` could also separate thousands.
    pub fn first_doubt(&self, mark: Decimal) -> Option<&(usize, String)> {
        self.doubtful[mark as usize].first.as_ref()
    }

    /// Reads the doubtful numbers with this decimal mark. `given` is whether the user gave it.
    pub fn settle_decimal(&mut self, mark: Option<Decimal>, given: bool) {
        let Some(mark) = mark else {
            let first = self.doubtful.iter().filter_map(|doubts| doubts.first.clone()).min();
            self.mark_flaw = first.map(|(row, found)| (row, TableFault::AmbiguousNumber { found }));
            return;
        };
        let (other, mark) = match mark {
            Decimal::Point => (Decimal::Comma as usize, '.'),
            Decimal::Comma => (Decimal::Point as usize, ','),
        };
        self.doubtful[other].reread(&mut self.values, cell::as_thousands);
        let contrary = self.sure[other].clone().filter(|_| given);
        self.mark_flaw =
            contrary.map(|(row, found)| (row, TableFault::WrongDecimalMark { found, mark }));
    }

    /// The first cell that is no use even as a category.
    pub fn category_flaw(&self) -> Option<Flaw> {
        self.first_error.clone()
    }

    /// The column as finite numbers or, if `is_time`, as seconds. Any NaN is a missing value.
    pub fn numbers(&self, is_time: bool) -> Result<Cow<'_, [f64]>, Flaw> {
        let expected = if is_time { "a date or time" } else { "a number" };
        let stray = if is_time { &self.first_number } else { &self.first_moment };
        let unexpected = [self.first_word.clone(), stray.clone()].map(|cell| {
            cell.map(|(row, found)| (row, TableFault::UnexpectedText { expected, found }))
        });
        let infinite =
            (self.has_infinity.then(|| self.values.iter().position(|v| v.is_infinite())).flatten())
                .map(|row| (row, TableFault::Infinite { found: self.values[row] }));
        let flaws = unexpected.into_iter().chain([
            self.first_error.clone(),
            self.mark_flaw.clone(),
            infinite,
        ]);
        match flaws.flatten().min_by_key(|&(row, _)| row) {
            Some(flaw) => Err(flaw),
            None if is_time => self.seconds().map(Cow::Owned),
            None => Ok(Cow::Borrowed(&self.values)),
        }
    }

    fn seconds(&self) -> Result<Vec<f64>, Flaw> {
        let of_label = |label: &String| Moment::parse(label).map_or(f64::NAN, |m| m.seconds);
        let labelled: Vec<_> = self.labels.iter().map(of_label).collect();
        let mut seconds: Vec<_> =
            self.values.iter().map(|&v| label_index(v).map_or(v, |i| labelled[i])).collect();
        match (self.doubtful_dates.first.clone(), self.day_first, self.month_first) {
            (None, ..) | (_, true, false) => {}
            (_, false, true) => self.doubtful_dates.reread(&mut seconds, cell::swap_day_and_month),
            (Some((row, found)), ..) => return Err((row, TableFault::AmbiguousDate { found })),
        }
        Ok(seconds)
    }
}
