//! Scores and statistics: plain functions of arrays.

mod confusion;
mod correlation;
mod lagged_sums;
mod linear;
mod roc;
mod scores;

pub use confusion::{Confusion, confusion};
pub use correlation::{
    Correlogram, Normalization, autocorrelation, crosscorrelation, nncorr, partial_autocorrelation,
};
pub use linear::{LinearModel, linear_regression};
pub use roc::{Roc, roc};
pub(crate) use scores::scores_of_rows;
pub use scores::{OutputScores, Regression, Scores, SeriesScores, gsubtract, regression, scores};
