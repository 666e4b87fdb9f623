//! One training loop, and a small file for each algorithm.

mod algorithm;
mod br;
mod conjugate;
mod damping;
mod descent;
mod line_search;
mod lm;
mod minibatch;
mod note;
mod quasi_newton;
pub(crate) mod record;
mod rprop;
pub(crate) mod run;
mod scg;
mod stop;
#[cfg(test)]
mod tests;
mod trainer;
pub(crate) mod update;

pub(crate) use algorithm::Penalty;
pub use br::{Br, Keep, trainbr};
pub use conjugate::{Conjugacy, Conjugate, traincgb, traincgf, traincgp};
pub use damping::Damping;
pub use descent::{Descent, traingd, traingda, traingdm, traingdx};
pub use line_search::LineSearch;
pub use lm::{Lm, trainlm};
pub use minibatch::{Minibatch, trainadam, trainrmsprop, trainsgdm};
pub use note::Note;
pub use quasi_newton::{QuasiNewton, trainbfg, trainlbfgs, trainoss};
pub(crate) use record::figure;
pub use record::{Epoch, Record};
pub use rprop::{Rprop, trainrp};
pub(crate) use run::{Objectives, Observer, Outcome, run};
pub use scg::{Scg, trainscg};
pub use stop::Stop;
pub use trainer::{Defaults, Limits, Method, Trainer};
pub(crate) use update::SampleOrder;
pub use update::{RateSchedule, Shuffle, Solver, UpdateRule};
