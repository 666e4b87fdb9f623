//! An axis: its range, its ticks and their labels.

use super::number::Decimal;
use super::text::{self, LABEL, SMALL};
use super::values::{Extent, fraction};

/// The label and kind of an axis. A string converts to a linear axis with that label.
///
/// An axis always spans all its data.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    label: String,
    log: bool,
    pub(super) integer: bool,
    included: Vec<f64>,
}

impl Axis {
    /// A linear axis.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Makes the axis logarithmic, unless none of its values is positive.
    /// Zero and negative values are left out, and the label says how many.
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Puts ticks on whole numbers only. A histogram's bins then hold whole numbers evenly.
    pub fn integer(self) -> Self {
        Self { integer: true, ..self }
    }

    /// Widens the axis to reach `value`.
    pub fn include(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    pub(super) fn is_log_for(&self, data: Extent) -> bool {
        self.log && data.max > 0.0
    }

    /// The range that shows `data`, with `margin` of its length spare at each end.
    pub(super) fn scale(&self, mut data: Extent, margin: f64) -> Scale {
        let (log, hidden) = (self.is_log_for(data), data.non_positive);
        data.extend(&self.included);
        let (low, high) = match data {
            _ if data.is_empty() => (0.0, 1.0),
            _ if log => (data.min_positive.log10(), data.max.log10()),
            Extent { grounded: true, .. } => (data.min.min(0.0), data.max.max(0.0)),
            _ => (data.min, data.max),
        };
        let spare = match is_constant(low, high) || (log && high - low < 1e-12) {
            true if log || (self.integer && high.abs() < 1e12) => 1.0,
            true => room_around(high),
            false => margin * high - margin * low,
        };
        let on_ground = |end: f64| data.grounded && !log && end == 0.0;
        // Bars on a log axis start at its foot, and the shortest must still show.
        let foot = if log && data.grounded { spare.max(0.3) } else { spare };
        Scale {
            low: if on_ground(low) { low } else { (low - foot).max(f64::MIN) },
            high: if on_ground(high) && low < 0.0 { high } else { (high + spare).min(f64::MAX) },
            log,
            hidden: if log { hidden } else { 0 },
            axis: self.clone(),
        }
    }
}

impl<T: Into<String>> From<T> for Axis {
    fn from(label: T) -> Self {
        Self::new(label)
    }
}

/// Whether two values differ by no more than rounding might explain.
pub(super) fn is_constant(low: f64, high: f64) -> bool {
    high - low <= (1e-13 * low.abs().max(high.abs())).max(1e-300)
}

/// How far to look to either side of a constant.
pub(super) fn room_around(value: f64) -> f64 {
    if value.abs() < 1e-290 { 1.0 } else { 0.1 * value.abs() }
}

/// `value` as it lies along an axis.
pub(super) fn warp(value: f64, log: bool) -> f64 {
    // Otherwise the compiler takes the logarithm of every point on a linear axis too.
    #[inline(never)]
    fn power(value: f64) -> f64 {
        value.log10()
    }
    if log { power(value) } else { value }
}

/// An axis fitted to data. On a log axis, `low` and `high` are powers of ten.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    pub low: f64,
    pub high: f64,
    pub log: bool,
    hidden: usize,
    axis: Axis,
}

/// Places along an axis, from 0 to 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Ticks {
    pub major: Vec<(f64, String)>,
    pub minor: Vec<f64>,
    pub label: String,
}

impl Ticks {
    pub fn widest(&self) -> f64 {
        text::widest(self.major.iter().map(|(_, label)| label), SMALL)
    }
}

/// How the labels of an axis lie: side by side, or one above another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Across,
    Up,
}

impl Scale {
    /// Where `value` lies, from 0 to 1. Not finite if it cannot be shown.
    pub fn place(&self, value: f64) -> f64 {
        fraction(warp(value, self.log), self.low, self.high)
    }

    pub fn value_at(&self, place: f64) -> f64 {
        let value = self.low * (1.0 - place) + self.high * place;
        if self.log { 10f64.powf(value) } else { value }
    }

    /// The finest round ticks whose labels have room on an axis `length` pixels long.
    pub fn ticks(&self, length: f64, direction: Direction) -> Ticks {
        let has_room = |ticks: &Ticks, slack: f64| {
            let needed = match direction {
                Direction::Across => ticks.widest().max(20.0) + 8.0,
                Direction::Up => 1.25 * SMALL,
            };
            ticks.major.windows(2).all(|two| (two[1].0 - two[0].0) * length >= needed + slack)
        };
        let mut choices = if self.log { self.log_choices(length) } else { Vec::new() };
        if !self.log || self.high - self.low < 1.0 {
            choices = self.linear_choices();
        }
        // Long axes are given more air. Wide labels may leave room for only some of the ticks.
        let slack = (length / 16.0).clamp(10.0, 40.0);
        let pick = |(slack, least, stride): (f64, usize, usize)| {
            let thinned = |ticks: &Ticks| Ticks {
                major: ticks.major.iter().step_by(stride).cloned().collect(),
                ..ticks.clone()
            };
            choices
                .iter()
                .map(thinned)
                .find(|ticks| ticks.major.len() >= least && has_room(ticks, slack))
        };
        let wishes = [
            (slack, 3, 1),
            (0.4 * slack, 3, 1),
            (0.0, 3, 2),
            (0.0, 2, 1),
            (0.0, 2, 3),
            (0.0, 1, 1),
        ];
        let mut ticks = wishes.into_iter().find_map(pick).unwrap_or_default();

        let mut note = std::mem::take(&mut ticks.label);
        let name = match self.axis.label.trim() {
            "" if !note.is_empty() => "value",
            name => name,
        };
        if self.hidden > 0 {
            note += &format!(" ({} ≤ 0 not shown)", self.hidden);
        }
        ticks.label = text::fit(name, LABEL, length + 16.0 - text::width(&note, LABEL)) + &note;
        ticks
    }

    /// Ticks at multiples of 1, 2 and 5 times a power of ten, from fine to coarse.
    fn linear_choices(&self) -> Vec<Ticks> {
        let (low, high) = (self.value_at(0.0), self.value_at(1.0).min(f64::MAX));
        let finest = (high / 10.0 - low / 10.0).max(1e-305).log10().floor() as i32;
        let finest = if self.axis.integer { finest.max(0) } else { finest };
        let steps =
            (finest..finest + 3).flat_map(|power| [1, 2, 5].map(|step| Decimal(step, power)));
        let ticks = steps.filter(|step| step.value().is_finite()).map(|step| {
            let first = (low / step.value() - 1e-9).ceil() as i64;
            let last = (high / step.value() + 1e-9).floor() as i64;
            self.multiples(step, first, last)
        });
        ticks.filter(|ticks| ticks.major.len() <= 12).collect()
    }

    /// Ticks at `first..=last` times `step`. Where their labels would share many leading digits,
    /// these move to the axis label, as in "time − 10⁹".
    fn multiples(&self, Decimal(step, power): Decimal, first: i64, last: i64) -> Ticks {
        let (from, to) = (first * step, last * step);
        let mut offset = 0;
        if from.abs().min(to.abs()) >= 1_000_000.min(10_000 * (to - from).max(1)) {
            let rounded =
                (0..18).rev().map(|zeros| to.div_euclid(10i64.pow(zeros)) * 10i64.pow(zeros));
            offset = { rounded }.find(|&round| round >= from - 10 * (to - from)).unwrap_or(to);
        }
        let largest = Decimal((from - offset).abs().max((to - offset).abs()), power);
        let tick = |index: i64| {
            let shown = Decimal(index * step - offset, power);
            let label = if largest.is_moderate() { shown.plain() } else { shown.scientific() };
            (self.place(Decimal(index * step, power).value()), label)
        };
        let label = match offset {
            0 => String::new(),
            1.. => format!(" − {}", Decimal(offset, power).shortest()),
            _ => format!(" + {}", Decimal(-offset, power).shortest()),
        };
        let major = (first..=last).map(tick).filter(|(place, _)| place.is_finite()).collect();
        Ticks { major, minor: Vec::new(), label }
    }

    /// Ticks at 1, 2 and 5 in each decade, then at every decade, every second one and so on.
    fn log_choices(&self, length: f64) -> Vec<Ticks> {
        let within = |digits: &[i64], stride: i32| -> Vec<(f64, Decimal)> {
            let powers =
                (self.low.floor() as i32..=self.high.ceil() as i32).filter(|p| p % stride == 0);
            let values =
                powers.flat_map(|power| digits.iter().map(move |&digit| Decimal(digit, power)));
            let place = |at: Decimal| {
                fraction((at.0 as f64).log10() + f64::from(at.1), self.low, self.high)
            };
            values
                .map(|at| (place(at), at))
                .filter(|(at, _)| (-1e-9..=1.0 + 1e-9).contains(at))
                .collect()
        };
        let decade = length / (self.high - self.low);
        let minor = match decade {
            30.0.. => within(&[1, 2, 3, 4, 5, 6, 7, 8, 9], 1),
            5.0.. => within(&[1], 1),
            _ => Vec::new(),
        };
        let mut choices: Vec<_> =
            [1, 2, 3, 5, 10, 20, 50, 100, 200].map(|n| within(&[1], n)).into();
        if choices[0].len() < 3 {
            choices.insert(0, within(&[1, 2, 5], 1));
        }
        let labelled = |ticks: Vec<(f64, Decimal)>| {
            let plain = ticks.iter().all(|(_, value)| (-3..=4).contains(&value.1));
            let label = if plain { Decimal::plain } else { Decimal::scientific };
            Ticks {
                major: ticks.into_iter().map(|(place, value)| (place, label(value))).collect(),
                minor: minor.iter().map(|(place, _)| *place).collect(),
                label: String::new(),
            }
        };
        choices.into_iter().filter(|ticks| ticks.len() <= 16).map(labelled).collect()
    }
}
