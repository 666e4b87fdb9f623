//! Layers joined by tapped connections. Every kind of network is one such graph.

mod delays;
mod init;
mod plan;
mod tape;
mod taps;
mod topology;
mod transfer;

pub use delays::Delays;
pub use init::Init;
pub(crate) use init::first_weights;
pub(crate) use plan::{Feed, Plan, PlanLayer, Shape};
pub(crate) use tape::{Engine, Tape};
pub(crate) use taps::Taps;
pub use topology::{Graph, Layer, Link, Loop, Source};
pub(crate) use transfer::SMALLEST_COMPLEMENT;
pub use transfer::Transfer;
