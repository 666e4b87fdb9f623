//! Convolutional networks for images, in single precision: MATLAB's layers and `trainnet`.
//!
//! Images are samples × height × width × channels, and features are samples × features.
//!
//! ```
//! use shallownet::datasets::rotated_digits;
//! use shallownet::deep::*;
//!
//! let digits = rotated_digits(200, 1);
//! let net = dlnetwork([
//!     image_input_layer([28, 28, 1]),
//!     convolution2d_layer(3, 8).padding(Padding::Same),
//!     batch_normalization_layer(),
//!     relu_layer(),
//!     max_pooling2d_layer(2).stride(2),
//!     fully_connected_layer(1),
//! ])?;
//! let options = training_options(Solver::Adam).max_epochs(3).seed(1);
//! let (net, info) = trainnet(&digits.images, &digits.angles, &net, Loss::Mse, options)?;
//! let rmse = testnet(&net, &digits.images, &digits.angles, Metric::Rmse)?;
//! println!("{net}\n{info}\nRMSE = {rmse}");
//! # Ok::<(), shallownet::Error>(())
//! ```

mod batch;
mod compute;
mod cost;
mod file;
pub(crate) mod forward;
mod info;
pub(crate) mod layer;
mod loss;
pub(crate) mod network;
mod observations;
mod options;
pub(crate) mod plan;
mod predict;
mod predictor;
pub(crate) mod state;
mod train;

pub use info::{TrainingInfo, Validation};
pub use layer::*;
pub use loss::{Loss, Metric};
pub use network::{DeepNetwork, dlnetwork};
pub use observations::training_partitions;
pub use options::{TrainingOptions, training_options};
pub use predict::{minibatchpredict, predict, testnet};
pub use train::trainnet;

pub use crate::train::{Epoch, RateSchedule, Shuffle, Solver, Stop};

#[cfg(all(doctest, feature = "datasets", feature = "plot"))]
#[doc = include_str!("../../docs/images.md")]
struct Manual;
