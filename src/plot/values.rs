//! The numbers that plots accept, and the range that they span.

/// A number, or a reference to one, that can be plotted.
pub trait Number: Copy {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
numbers!(f64, f32, u8, u32, u64, usize, i32, i64, isize);

impl<T: Number> Number for &T {
    fn to_f64(self) -> f64 {
        (*self).to_f64()
    }
}

/// A list of numbers: an ndarray view, a slice, a range or any other iterator.
pub trait Values: IntoIterator<Item: Number> {}

impl<T: IntoIterator<Item: Number>> Values for T {}

pub(super) fn collect(values: impl Values) -> Vec<f64> {
    values.into_iter().map(Number::to_f64).collect()
}

pub(super) fn strings(texts: impl IntoIterator<Item: ToString>) -> Vec<String> {
    texts.into_iter().map(|text| text.to_string()).collect()
}

/// The range of the finite values seen so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub min: f64,
    pub max: f64,
    pub min_positive: f64,
    pub non_positive: usize,
    /// Bars stand on zero, so a linear axis must reach it and needs no margin past it.
    pub grounded: bool,
}

impl Extent {
    pub const EMPTY: Self = Self {
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
        min_positive: f64::INFINITY,
        non_positive: 0,
        grounded: false,
    };

    pub fn of(values: impl Values) -> Self {
        let mut extent = Self::EMPTY;
        extent.extend(values);
        extent
    }

    pub fn extend(&mut self, values: impl Values) {
        for value in values.into_iter().map(Number::to_f64).filter(|value| value.is_finite()) {
            self.min = self.min.min(value);
            self.max = self.max.max(value);
            self.min_positive = self.min_positive.min(if value > 0.0 { value } else { f64::MAX });
            self.non_positive += usize::from(value <= 0.0);
        }
    }

    pub fn width(&self) -> f64 {
        self.max - self.min
    }

    pub fn is_empty(&self) -> bool {
        self.min > self.max
    }
}

/// How far `value` is from `low` to `high`. Halving first keeps ±`f64::MAX` from overflowing.
pub(super) fn fraction(value: f64, low: f64, high: f64) -> f64 {
    (0.5 * value - 0.5 * low) / (0.5 * high - 0.5 * low)
}
