//! What a finished column turns out to hold.

use std::borrow::Cow;

use super::{Column, Flaw, label_index};
use crate::TableFault;
use crate::table::Decimal;
use crate::table::cell::{self, Moment};

/// What most of a column's cells are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::table) enum Kind {
    Empty,
    Numbers,
    Moments,
    Words,
}

impl Column {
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
        let seconds_of = |label: &String| Moment::parse(label).map_or(f64::NAN, |m| m.seconds);
        let labelled: Vec<_> = self.labels.iter().map(seconds_of).collect();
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
