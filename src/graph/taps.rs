//! The lagged columns of a network without feedback, read from one copy of its signals.

use ndarray::Array2;

use super::plan::Feed;
use crate::data::gather::Picked;
use crate::kernel::{Row, padded};

/// Storing the columns themselves would take the size of the data again for every delay.
pub(crate) struct Taps {
    /// A row for each given slot after the constant, and a column for each step.
    pub signals: Array2<f64>,
    /// From [`Plan::on_lagged_columns`](super::Plan::on_lagged_columns).
    pub feeds: Vec<Feed>,
}

impl Taps {
    /// Writes each lagged column at these `steps`, at most a block of them, and zeroes the padding.
    pub fn load(&self, steps: &[usize], out: &mut [Row]) {
        let picked = Picked::new(steps);
        for (feed, row) in self.feeds.iter().zip(out) {
            picked.copy(self.signals.row(feed.slot - 1), feed.delay, row);
            row[steps.len()..padded(steps.len())].fill(0.0);
        }
    }
}
