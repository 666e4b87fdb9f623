//! Samples and how they are prepared: scaling, division and column names.

pub(crate) mod classes;
#[cfg(feature = "datasets")]
pub mod datasets;
#[cfg(feature = "datasets")]
mod digits;
mod divide;
pub(crate) mod gather;
mod labels;
pub(crate) mod random;
pub(crate) mod samples;
mod scaling;
mod schema;
mod split;

pub use classes::{Classes, ind2vec, vec2ind};
pub use divide::{
    Divide, Ratios, SplitPolicy, divideblock, divideind, divideint, dividerand, dividestratified,
    dividetrain,
};
pub use samples::{Horizon, Samples};
pub(crate) use scaling::Extremes;
pub use scaling::{
    Process, Scaler, Step, Unknown, fixunknowns, mapminmax, mapranges, mapstd, processpca,
    removeconstantrows,
};
pub use schema::{Column, ColumnKind, Schema};
pub use split::{PerSet, Set, Split};
