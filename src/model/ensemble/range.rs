//! Inputs outside the training range.

use super::Ensemble;
use crate::data::Samples;
use crate::data::samples::{check_columns, check_values};
use crate::error::Result;
use crate::model::Network;

/// # Extrapolation
impl Ensemble {
    /// The lowest and highest value of each input that any member was trained on, where known.
    pub fn input_ranges(&self) -> Result<Vec<Option<[f64; 2]>>> {
        let own = |net: &Network| -> Result<Vec<_>> {
            Ok(net.input_scalers()?.iter().flat_map(|scaler| scaler.ranges()).copied().collect())
        };
        let mut ranges = own(self.first())?;
        for net in &self.members[1..] {
            for (range, own) in ranges.iter_mut().zip(own(net)?) {
                *range = range.zip(own).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]);
            }
        }
        Ok(ranges)
    }

    /// Whether each row of `x` has an input outside its [range in training](Self::input_ranges).
    /// There the model extrapolates, and neither its output nor its interval can be trusted.
    pub fn outside_range(&self, x: impl Samples) -> Result<Vec<bool>> {
        let (x, ranges) = (x.samples(), self.input_ranges()?);
        check_columns("inputs", x, ranges.len())?;
        check_values("inputs", x)?;
        let outside = |(&value, range): (&f64, &Option<[f64; 2]>)| {
            range.is_some_and(|[low, high]| value < low || value > high)
        };
        Ok(x.rows().into_iter().map(|row| row.iter().zip(&ranges).any(outside)).collect())
    }
}
