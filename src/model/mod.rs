//! The public network: a graph with its scaling, weights and settings.

#[cfg(feature = "matlab")]
mod assemble;
mod candidate;
mod classifier;
mod configure;
mod constructors;
mod diagram;
mod ensemble;
mod feeder;
mod file;
mod fitted;
mod jacobian;
mod network;
mod objectives;
mod part;
mod performance;
mod predictor;
mod preparation;
mod relevance;
mod series;
mod settings;
mod simulate;
mod training;
mod warp;
mod weights;
mod write_up;

pub(crate) use candidate::{MOST_RELEVANCE_WEIGHTS, Trained};
pub use classifier::ClassWeights;
pub use constructors::*;
pub use ensemble::*;
pub(crate) use fitted::side_by_side;
pub use network::Network;
pub(crate) use part::Part;
pub use performance::Performance;
pub use predictor::Predictor;
pub(crate) use preparation::FEWEST_TO_DIVIDE;
pub(crate) use relevance::Prior;
pub use series::*;
pub use settings::{DivideBy, ErrorUnits, ScaleOn, Settings};
pub use training::TrainOptions;
pub(crate) use warp::Warp;
