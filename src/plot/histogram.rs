//! Counting values into bins that several series share.

use super::axis::{Axis, is_constant, room_around, warp};
use super::values::{Extent, fraction};

pub(super) struct Bins {
    pub edges: Vec<f64>,
    /// For each series and bin, the count of that series and all before it.
    pub stacked: Vec<Vec<usize>>,
}

impl Bins {
    /// Bins of equal width on `axis`. Each holds its left edge, and the last its right edge too.
    pub fn count(series: &[&[f64]], axis: &Axis, mut count: usize) -> Option<Self> {
        let data = Extent::of(series.iter().copied().flatten());
        if data.is_empty() {
            return None;
        }
        let log = axis.is_log_for(data);
        let warp = |value: f64| warp(value, log);
        let (mut low, mut high) =
            (warp(if log { data.min_positive } else { data.min }), warp(data.max));
        if axis.integer && !log && low.abs().max(high.abs()) < 1e12 {
            let whole_numbers = high.round() - low.round() + 1.0;
            let width = (whole_numbers / count as f64).ceil();
            count = (whole_numbers / width).ceil() as usize;
            low = low.round() - 0.5;
            high = low + width * count as f64;
        } else if is_constant(low, high) {
            let room = room_around(high);
            // An odd count puts the value in the middle of a bin.
            (low, high, count) =
                ((low - room).max(f64::MIN), (high + room).min(f64::MAX), count | 1);
        }

        let edge = |index: usize| {
            let share = index as f64 / count as f64;
            low * (1.0 - share) + high * share
        };
        let edges: Vec<_> = (0..=count).map(edge).collect();
        let mut counts = vec![0; count];
        let stack = |values: &&[f64]| {
            for value in values.iter().map(|&value| warp(value)).filter(|value| value.is_finite()) {
                // The nudge keeps a round value on an edge, such as 0.3, out of the bin below.
                let bin = (fraction(value, low, high) * count as f64 + 1e-9) as usize;
                counts[bin.min(count - 1)] += 1;
            }
            counts.clone()
        };
        let unwarp = |edge: f64| if log { 10f64.powf(edge).min(f64::MAX) } else { edge };
        let stacked = series.iter().map(stack).collect();
        Some(Self { edges: edges.into_iter().map(unwarp).collect(), stacked })
    }
}
