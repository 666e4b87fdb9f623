//! The choice of algorithm, and the limits that all algorithms share.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, Point};
use super::br::{Br, BrState, Keep};
use super::conjugate::Conjugate;
use super::damping::DampedSteps;
use super::descent::{Descent, DescentState};
use super::line_search::Searches;
use super::lm::{Lm, LmState};
use super::minibatch::{Minibatch, MinibatchState};
use super::quasi_newton::QuasiNewton;
use super::record::Epoch;
use super::rprop::{Rprop, RpropState};
use super::run::Objectives;
use super::scg::{Scg, ScgState};
use super::stop::Stop;
use crate::error::{Error, Result, require};
use crate::setters::setters;

/// Whose value an option takes when it is not set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Defaults {
    /// This library's.
    #[default]
    Shallownet,
    /// MATLAB's.
    Matlab,
}

impl Defaults {
    pub(crate) fn pick<T>(self, ours: T, matlab: T) -> T {
        if self == Self::Matlab { matlab } else { ours }
    }
}

/// A training algorithm with its options. Start from a function such as [`trainlm`](super::trainlm).
///
/// The setters never fail; the values are checked when training starts. To keep different
/// algorithms in one list, convert each to a plain `Trainer` with `.into()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "trainParam")]
pub struct Trainer<M = Method> {
    /// The algorithm and its own options.
    pub method: M,
    /// When to stop.
    pub limits: Limits,
}

/// The algorithms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(alias = "trainFcn")]
pub enum Method {
    /// See [`trainlm`](super::trainlm).
    Lm(Lm),
    /// See [`trainbr`](super::trainbr).
    Br(Br),
    /// See [`trainscg`](super::trainscg).
    Scg(Scg),
    /// See [`trainrp`](super::trainrp).
    Rprop(Rprop),
    /// See [`trainbfg`](super::trainbfg).
    QuasiNewton(QuasiNewton),
    /// See [`traincgb`](super::traincgb).
    Conjugate(Conjugate),
    /// See [`traingdx`](super::traingdx).
    Descent(Descent),
    /// See [`trainadam`](super::trainadam).
    Minibatch(Minibatch),
}

macro_rules! into_trainer {
    ($($method:ident),*) => {$(
        impl From<Trainer<$method>> for Trainer {
            fn from(Trainer { method, limits }: Trainer<$method>) -> Self {
                Self { method: Method::$method(method), limits }
            }
        }
    )*};
}
into_trainer!(Lm, Br, Scg, Rprop, QuasiNewton, Conjugate, Descent, Minibatch);

/// When training stops. `None` stands for the algorithm's default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// See [`Trainer::epochs`].
    pub epochs: usize,
    /// See [`Trainer::goal`].
    pub goal: f64,
    /// See [`Trainer::time`]. In seconds.
    pub time: Option<f64>,
    /// See [`Trainer::min_grad`].
    pub min_grad: Option<f64>,
    /// See [`Trainer::max_fail`].
    pub max_fail: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { epochs: 1000, goal: 0.0, time: None, min_grad: None, max_fail: None }
    }
}

impl<M> Trainer<M> {
    pub(super) fn new(method: M) -> Self {
        Self { method, limits: Limits::default() }
    }

    setters! {
        /// The most epochs to run. The default is 1000.
        epochs(epochs: usize) => limits.epochs = epochs;
        /// Stops when the training performance, in the user's units, is at most this. The default is 0.
        goal(goal: f64) => limits.goal = goal;
        /// Stops at the end of the epoch in which this time runs out. By default there is no limit.
        time(time: Duration) => limits.time = Some(time.as_secs_f64());
        /// Stops when the length of the gradient, in training units, is at most this.
        min_grad(min_grad: f64) => limits.min_grad = Some(min_grad);
        /// Stops when the validation error has been above its best for this many epochs. With 0 there
        /// is no validation, and its samples are trained on.
        ///
        /// The default is 6 for `trainlm`, 0 for `trainbr` and 50 for the others, where MATLAB's is 6.
        max_fail(epochs: usize) => limits.max_fail = Some(epochs);
    }
}

impl Trainer {
    /// Every algorithm with its default options. `method` prints its name, and `parse` finds one.
    ///
    /// ```
    /// use shallownet::prelude::*;
    ///
    /// assert!(Trainer::all().any(|trainer| trainer.method.to_string() == "traincgb"));
    /// assert_eq!("rp".parse::<Trainer>()?, trainrp().into());
    /// # Ok::<(), shallownet::Error>(())
    /// ```
    pub fn all() -> impl Iterator<Item = Self> {
        use super::*;
        [trainlm().into(), trainbr().into(), trainscg().into(), trainrp().into()]
            .into_iter()
            .chain([trainbfg(), trainlbfgs(), trainoss()].map(Self::from))
            .chain([traincgb(), traincgf(), traincgp()].map(Self::from))
            .chain([traingd(), traingdm(), traingda(), traingdx()].map(Self::from))
            .chain([trainsgdm(), trainadam(), trainrmsprop()].map(Self::from))
    }

    pub(crate) fn patience(&self, defaults: Defaults) -> usize {
        self.limits.max_fail.unwrap_or(match self.method {
            Method::Br(_) => 0,
            Method::Lm(_) => 6,
            // Their epochs are short and their progress uneven, so six often stop them half-way.
            _ => defaults.pick(50, 6),
        })
    }

    fn flat_gradient(&self) -> f64 {
        self.limits.min_grad.unwrap_or(match self.method {
            Method::Lm(_) | Method::Br(_) | Method::Minibatch(_) => 1e-7,
            Method::Conjugate(_) | Method::QuasiNewton(QuasiNewton { memory: Some(1), .. }) => {
                1e-10
            }
            Method::Scg(_) | Method::QuasiNewton(_) => 1e-6,
            Method::Rprop(_) | Method::Descent(_) => 1e-5,
        })
    }

    /// Whether the algorithm passes over the samples several times at the same weights.
    pub(crate) fn linearizes(&self) -> bool {
        matches!(self.method, Method::Lm(_) | Method::Br(_))
    }

    pub(super) fn keeps_last(&self, defaults: Defaults) -> bool {
        let default = defaults.pick(Keep::Last, Keep::LowestError);
        matches!(self.method, Method::Br(br) if br.keep.unwrap_or(default) == Keep::Last)
    }

    pub(crate) fn check(&self, defaults: Defaults) -> Result<()> {
        let Limits { goal, time, min_grad, .. } = self.limits;
        for (option, value) in [("goal", Some(goal)), ("time", time), ("min_grad", min_grad)] {
            value.map_or(Ok(()), |value| require(option, value, value >= 0.0, "of at least 0"))?;
        }
        match &self.method {
            Method::Lm(lm) => lm.schedule(defaults).map(drop),
            Method::Br(br) => br.schedule(defaults).map(drop),
            Method::Scg(scg) => scg.check(),
            Method::Rprop(options) => options.check(),
            Method::QuasiNewton(options) => options.check(),
            Method::Conjugate(options) => options.search.check(),
            Method::Descent(options) => options.check(),
            Method::Minibatch(options) => options.check(),
        }
    }

    /// The algorithm and its first point. A system that is too large is refused before any work.
    pub(super) fn start<'a>(
        &self,
        objectives: &mut Objectives<'a>,
        weights: Vec<f64>,
        (defaults, memory_limit): (Defaults, u64),
    ) -> Result<(Box<dyn Algorithm + 'a>, Point)> {
        let (objective, penalty) = (&mut *objectives.train, objectives.penalty);
        let system = self.linearizes().then(|| objective.system(memory_limit)).transpose()?;
        let point = Point::new(objective, weights);
        let damped = |options, schedule| {
            let system = system.expect("an algorithm that takes damped steps linearizes");
            DampedSteps::new(options, defaults, schedule, system, &point)
        };
        let algorithm: Box<dyn Algorithm> = match &self.method {
            Method::Lm(lm) => {
                Box::new(LmState { steps: damped(&lm.damping, lm.schedule(defaults)?), penalty })
            }
            Method::Br(br) => {
                let steps = damped(&br.damping, br.schedule(defaults)?);
                Box::new(BrState::new(
                    steps,
                    objective.targets(),
                    objectives.likelihood,
                    defaults,
                    &point,
                ))
            }
            Method::Scg(scg) => Box::new(ScgState::new(scg, penalty, &point)),
            Method::Rprop(options) => Box::new(RpropState::new(*options, penalty, &point)),
            Method::QuasiNewton(options) => {
                let directions = options.directions(point.weights.len(), memory_limit)?;
                Box::new(Searches::new(options.search, directions, penalty, &point))
            }
            Method::Conjugate(options) => {
                Box::new(Searches::new(options.search, options.directions(), penalty, &point))
            }
            Method::Descent(options) => Box::new(DescentState::new(*options, penalty, &point)),
            Method::Minibatch(options) => {
                let (options, batches) =
                    ((*options, self.limits.epochs), objectives.batches.take());
                Box::new(MinibatchState::new(options, penalty, batches, &point))
            }
        };
        Ok((algorithm, point))
    }

    /// The first limit that `epoch` has reached, in MATLAB's order. `exact` is whether the error
    /// is 0 in training units, where it cannot have underflowed.
    pub(super) fn reached(
        &self,
        epoch: &Epoch,
        exact: bool,
        best_epoch: usize,
        defaults: Defaults,
    ) -> Option<Stop> {
        let Limits { epochs, goal, time, .. } = self.limits;
        let min_grad = self.flat_gradient();
        let (gradient, checks, seconds) =
            (epoch.gradient, epoch.failures, time.unwrap_or(f64::INFINITY));
        let limits = [
            (epoch.train <= goal && (goal > 0.0 || exact), Stop::Goal { goal }),
            (epoch.index >= epochs, Stop::Epochs { epochs }),
            (epoch.seconds >= seconds, Stop::Time { seconds }),
            (gradient <= min_grad, Stop::Gradient { gradient, min_grad }),
            (
                checks > 0 && checks >= self.patience(defaults),
                Stop::Validation { checks, best_epoch },
            ),
        ];
        limits.into_iter().find_map(|(reached, stop)| reached.then_some(stop))
    }
}

/// From a name such as `trainscg`, or just `scg`.
impl std::str::FromStr for Trainer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let full = format!("train{}", name.to_lowercase().trim_start_matches("train"));
        Self::all().find(|trainer| trainer.method.to_string() == full).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|trainer| trainer.method.to_string()).collect();
            Error::option("trainer", format!("{name:?} is not one of {}", names.join(", ")))
        })
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::Lm(Lm::default())
    }
}

/// MATLAB's name for it.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Lm(_) => "trainlm",
            Self::Br(_) => "trainbr",
            Self::Scg(_) => "trainscg",
            Self::Rprop(_) => "trainrp",
            Self::QuasiNewton(options) => options.name(),
            Self::Conjugate(options) => options.name(),
            Self::Descent(options) => options.name(),
            Self::Minibatch(options) => return f.pad(&format!("train{}", options.rule.solver)),
        })
    }
}
