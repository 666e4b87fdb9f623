//! The work behind the `shallownet` command, free of any terminal: nothing here prints.
//!
//! [`FitSettings`] describe a run. [`Tables`] are its files, and a [`Job`] is its network and
//! samples, ready to train. [`test()`] and [`predict()`] run a model on other tables.
//!
//! ```
//! use std::ops::ControlFlow;
//! use shallownet_cli::{DataSettings, FitSettings, Job, Tables};
//!
//! let data = DataSettings { sources: vec!["bodyfat".into()], ..DataSettings::default() };
//! let settings = FitSettings { data, hidden: Some(vec![5]), seed: Some(1), ..Default::default() };
//! let job = Job::new(&settings, &Tables::read(&settings.data)?, None)?;
//! let fit = job.train(|_epoch| ControlFlow::Continue(()))?;
//! assert_eq!(fit.summary().weights, 76);
//! # Ok::<(), shallownet_cli::Error>(())
//! ```

mod auto;
mod bundled;
mod classes;
mod csv;
mod data;
mod error;
mod fit;
mod network;
mod options;
mod predict;
mod range;
mod report;
mod settings;
mod summary;
mod tables;
mod test;
mod view;

pub use auto::{AutoSummary, Found};
pub use bundled::bundled_names;
pub use data::Data;
pub use error::{Error, Result};
pub use fit::{Fit, Job};
pub use options::{trainer_named, trainer_names};
pub use predict::{Predictions, predict, with_loop};
pub use settings::{DataSettings, Division, FitSettings, Kind, PredictSettings};
pub use summary::{FitSummary, OutputSummary, SetSummary, TestSummary, figure};
pub use tables::Tables;
pub use test::{Test, test};
pub use view::view;
