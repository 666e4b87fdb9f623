//! Dates and times written as text.

const DAY: f64 = 86_400.0;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A date, a time of day, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::table) struct Moment {
    /// Since the start of 1970, or since midnight if there is no date.
    pub seconds: f64,
    pub order: DayOrder,
}

/// What a date's spelling says about the order of day and month in its column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::table) enum DayOrder {
    /// Nothing, and it needs nothing: `2024-01-02`.
    Plain,
    DayFirst,
    MonthFirst,
    /// It was read day first, but could be either: `01/02/2024`.
    Doubtful,
}

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        Self::of_logger(text.as_bytes()).or_else(|| Self::of_any_form(text))
    }

    /// `2024-01-31 08:15:00`, which long files have on every row.
    fn of_logger(text: &[u8]) -> Option<Self> {
        let text: &[u8; 19] = text.try_into().ok()?;
        let two = |at: usize| {
            let [tens, units] = [text[at], text[at + 1]].map(|byte| byte.wrapping_sub(b'0'));
            (tens < 10 && units < 10).then(|| i64::from(10 * tens + units))
        };
        let (year, month, day) = (100 * two(0)? + two(2)?, two(5)?, two(8)?);
        let (hours, minutes, seconds) = (two(11)?, two(14)?, two(17)?);
        let is_valid =
            matches!([4, 7, 10, 13, 16].map(|at| text[at]), [b'-', b'-', b' ' | b'T', b':', b':'])
                && matches!(
                    (year, month, day, minutes, seconds),
                    (1000..3000, 1..=12, 1..=31, ..60, ..60)
                );
        let seconds =
            ((days_since_1970(year, month, day) * 24 + hours) * 60 + minutes) * 60 + seconds;
        is_valid.then_some(Self { seconds: seconds as f64, order: DayOrder::Plain })
    }

    fn of_any_form(text: &str) -> Option<Self> {
        let mut scanner = Scanner(text.as_bytes());
        let (days, order) = scanner.attempt(Scanner::date).unwrap_or((0, DayOrder::Plain));
        let has_date = scanner.0.len() < text.len();
        let time = if has_date && scanner.0.is_empty() {
            0.0
        } else {
            if has_date {
                scanner.skip(b" T,_");
            }
            scanner.time()?
        };
        scanner.0.is_empty().then_some(Self { seconds: days as f64 * DAY + time, order })
    }
}

/// The month-first reading of a [`DayOrder::Doubtful`] date.
pub(in crate::table) fn swap_day_and_month(seconds: f64) -> f64 {
    let days = (seconds / DAY).floor() as i64;
    let mut year = 1971 + (days as f64 / 365.2425).floor() as i64;
    while days_since_1970(year, 1, 1) > days {
        year -= 1;
    }
    let month = (1..=12).rfind(|&month| days_since_1970(year, month, 1) <= days).unwrap_or(1);
    let day = days - days_since_1970(year, month, 1) + 1;
    seconds + (days_since_1970(year, day, month) - days) as f64 * DAY
}

/// In the Gregorian calendar. Years start in March here, which puts the leap day last.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}

/// The text that is left to read.
#[derive(Clone, Copy)]
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    /// Runs `read`, and stays in place if it fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|b| wanted(b)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, bytes: &[u8]) {
        self.take(|byte| bytes.contains(byte));
    }

    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| bytes.contains(first))?;
        self.0 = rest;
        Some(*first)
    }

    /// A number and how many digits it has.
    fn number(&mut self) -> Option<(i64, usize)> {
        let digits = self.take(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        (1..=12).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    fn month_name(&mut self) -> Option<i64> {
        let word = self.take(u8::is_ascii_alphabetic);
        let abbreviates = |name: &&str| {
            name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        (word.len() >= 3).then(|| MONTHS.iter().position(abbreviates))?.map(|i| i as i64 + 1)
    }

    fn date(&mut self) -> Option<(i64, DayOrder)> {
        let (year, month, day, order) =
            self.attempt(Self::date_in_digits).or_else(|| self.date_with_month_name())?;
        let year = match year {
            (year @ 0..70, 2) => year + 2000,
            (year, 2) => year + 1900,
            (year @ 1000..3000, 4) => year,
            _ => return None,
        };
        let valid = (1..=12).contains(&month) && (1..=31).contains(&day);
        valid.then(|| (days_since_1970(year, month, day), order))
    }

    fn date_in_digits(&mut self) -> Option<((i64, usize), i64, i64, DayOrder)> {
        let first = self.number()?;
        let separator = self.one_of(b"-/.")?;
        let second = self.number().filter(|&(_, digits)| digits <= 2)?.0;
        if self.0.is_empty() && separator != b'.' && first.1 == 4 {
            return Some((first, second, 1, DayOrder::Plain));
        }
        self.one_of(&[separator])?;
        let third = self.number()?;
        Some(match first {
            (_, 4) => (first, second, third.0, DayOrder::Plain),
            (day, _) if separator == b'.' || day == second => (third, second, day, DayOrder::Plain),
            (day @ 13.., _) => (third, second, day, DayOrder::DayFirst),
            (month, _) if second > 12 => (third, month, second, DayOrder::MonthFirst),
            (day, _) => (third, second, day, DayOrder::Doubtful),
        })
    }

    /// `31 Jan 2024`, `31-Jan-24`, `January 31, 2024` or `Jan 2024`.
    fn date_with_month_name(&mut self) -> Option<((i64, usize), i64, i64, DayOrder)> {
        const BETWEEN: &[u8] = b" -/.,";
        let day = self.attempt(Self::number);
        self.skip(BETWEEN);
        let month = self.month_name()?;
        self.skip(BETWEEN);
        let next = self.number()?;
        let (year, day) = match day {
            Some((day, _)) => (next, day),
            None if self.0.is_empty() => (next, 1),
            None => {
                self.skip(BETWEEN);
                (self.number()?, next.0)
            }
        };
        Some((year, month, day, DayOrder::Plain))
    }

    /// Seconds since midnight, in UTC if an offset is given. A duration may pass 24 hours.
    fn time(&mut self) -> Option<f64> {
        let mut hours = self.number()?.0;
        let minutes = self.sixtieths()?;
        let mut seconds = self.attempt(Self::sixtieths).unwrap_or(0) as f64;
        if self.one_of(b".,").is_some() {
            let (fraction, digits) = self.number()?;
            seconds += fraction as f64 / 10_f64.powi(digits as i32);
        }
        self.skip(b" ");
        match self.take(u8::is_ascii_alphabetic) {
            b"AM" | b"am" => hours %= 12,
            b"PM" | b"pm" => hours = hours % 12 + 12,
            b"" | b"Z" | b"UTC" | [_, _, b'T'] | [_, _, _, b'T'] => {}
            _ => return None,
        }
        let offset = self.attempt(Self::offset_minutes).unwrap_or(0);
        Some(((hours * 60 + minutes - offset) * 60) as f64 + seconds)
    }

    fn sixtieths(&mut self) -> Option<i64> {
        self.one_of(b":")?;
        self.number().filter(|&(value, digits)| digits == 2 && value <= 60).map(|(value, _)| value)
    }

    fn offset_minutes(&mut self) -> Option<i64> {
        let sign = if self.one_of(b"+-")? == b'-' { -1 } else { 1 };
        Some(match self.number()? {
            (both, 4) => sign * (both / 100 * 60 + both % 100),
            (hours, _) => sign * (hours * 60 + self.attempt(Self::sixtieths).unwrap_or(0)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_agrees_with_the_general_reading() {
        let sample = *b"2024-02-29 08:15:59";
        assert_eq!(Moment::of_logger(&sample).unwrap().seconds, 1_709_194_559.0);
        for (at, byte) in (0..19).flat_map(|at| (b' '..=b'Z').map(move |byte| (at, byte))) {
            let mut text = sample;
            text[at] = byte;
            let text = str::from_utf8(&text).unwrap();
            assert_eq!(Moment::parse(text), Moment::of_any_form(text), "{text}");
        }
    }
}
