//! MATLAB-style shallow neural networks, with a fast Levenberg-Marquardt trainer.
//!
//! **Rows are samples**, so data in MATLAB's layout is `x.t()`. Indices count from 0.
//!
//! # Fit a function
//!
//! ```
//! use shallownet::prelude::*;
//!
//! let (x, t) = datasets::bodyfat();
//! let mut net = fitnet([10]).seed(1);
//! let tr = net.train(&x, &t)?;
//! let y = net.sim(&x)?;
//! println!("{net}\n{tr}\nperformance = {}", net.perform(&t, &y)?);
//! # Ok::<(), shallownet::Error>(())
//! ```
//!
//! # Train as MATLAB does
//!
//! ```
//! # use shallownet::prelude::*;
//! # let (x, t) = datasets::simplefit();
//! let mut net = fitnet([10]).trainer(trainbr().epochs(100)).matlab_defaults();
//! let tr = net.train(&x, &t)?;
//! println!("{:?} effective parameters", tr.effective_parameters());
//! # Ok::<(), shallownet::Error>(())
//! ```
//!
//! [`Network`] has every option and method.

pub mod analysis;
pub mod data;
#[cfg(feature = "deep")]
pub mod deep;
mod derivative;
mod error;
#[cfg(feature = "export")]
pub mod export;
mod file;
mod graph;
mod kernel;
#[cfg(feature = "matlab")]
pub mod matlab;
mod model;
#[cfg(feature = "plot")]
pub mod plot;
mod select;
mod setters;
#[cfg(feature = "table")]
pub mod table;
mod train;

#[cfg(feature = "datasets")]
pub use data::datasets;
pub use derivative::Precision;
pub use error::*;
pub use file::write_atomically;
pub use graph::{Delays, Graph, Init, Layer, Link, Loop, Source, Transfer};
pub use model::*;
pub use ndarray;
pub use select::*;
pub use train::*;

/// Everything that a typical program needs.
pub mod prelude {
    pub use ndarray::{Array1, Array2, Axis, array, s};

    pub use crate::analysis::*;
    pub use crate::data::*;
    #[cfg(feature = "export")]
    pub use crate::export::Format;
    pub use crate::model::*;
    #[cfg(feature = "plot")]
    pub use crate::plot::{
        Report, plotconfusion, ploterrcorr, ploterrhist, plotfit, plotinerrcorr, plotperform,
        plotregression, plotresponse, plotroc, plotsearch, plottrainstate, view,
    };
    pub use crate::select::*;
    pub use crate::train::*;
    pub use crate::{Delays, Graph, Init, Layer, Loop, Precision, Source, Transfer};
}

/// The manual's examples run as tests.
#[cfg(all(doctest, feature = "datasets"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/fitting.md")]
#[doc = include_str!("../docs/time-series.md")]
#[doc = include_str!("../docs/classification.md")]
#[doc = include_str!("../docs/trainers.md")]
#[doc = include_str!("../docs/best-model.md")]
struct Manual;
