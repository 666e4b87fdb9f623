//! The loss on one target, and how the losses of the outputs are weighed.

use crate::graph::SMALLEST_COMPLEMENT;
use crate::kernel::{dot, ln};

/// A loss ℓ(y, t) on one output y and its target t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    /// (t − y)²
    Squared,
    /// |t − y|
    Absolute,
    /// e² for errors e up to this δ, and 2δ|e| − δ² beyond.
    Huber(f64),
    /// −t ln y, for outputs that sum to 1.
    CrossEntropy,
    /// −t ln y − (1 − t) ln(1 − y)
    BinaryCrossEntropy,
}

/// Compiles the body once for each kind of loss, so that a loop in it has no branch and vectorises.
macro_rules! specialized {
    ($loss:ident => $body:expr) => {
        specialized!($loss => $body; Squared, Absolute, Huber(delta), CrossEntropy, BinaryCrossEntropy)
    };
    ($loss:ident => $body:expr; $($kind:ident $(($field:ident))?),*) => {
        match $loss {
            $(Loss::$kind $(($field))? => {
                let $loss = Loss::$kind $(($field))?;
                $body
            })*
        }
    };
}
pub(super) use specialized;

/// Reweighting treats smaller absolute errors as this large, so that no target pins the step.
const SMALLEST_REWEIGHTED: f64 = 1e-3;

/// Below every value that softmax and logsig give, so it changes only a probability of 0 or less.
const SMALLEST_PROBABILITY: f64 = 1e-307;

/// A probability and its complement, kept above 0. NaN stays NaN.
#[inline(always)]
fn odds(y: f64) -> (f64, f64) {
    (y.clamp(SMALLEST_PROBABILITY, 1.0), (1.0 - y).clamp(SMALLEST_COMPLEMENT, 1.0))
}

impl Loss {
    /// The loss on values that were multiplied by `gain`, and the power of `gain` by which it grows.
    pub fn scaled(self, gain: f64) -> (Self, i32) {
        match self {
            Self::Absolute => (self, 1),
            Self::Huber(delta) => (Self::Huber(delta * gain.abs()), 2),
            _ => (self, 2),
        }
    }

    #[inline(always)]
    pub fn value(self, y: f64, t: f64) -> f64 {
        let (p, q) = odds(y);
        match self {
            Self::Squared => (t - y) * (t - y),
            Self::Absolute => (t - y).abs(),
            Self::Huber(delta) => {
                let within = (t - y).abs().min(delta);
                within * (2.0 * (t - y).abs() - within)
            }
            Self::CrossEntropy => -t * ln(p),
            Self::BinaryCrossEntropy => -t * ln(p) - (1.0 - t) * ln(q),
        }
    }

    /// −½ ∂ℓ/∂y, which for squared error is the error itself.
    #[inline(always)]
    pub fn descent(self, y: f64, t: f64) -> f64 {
        match self {
            Self::Squared | Self::Huber(_) | Self::BinaryCrossEntropy => {
                (t - y) * self.curvature(y, t)
            }
            Self::Absolute => 0.5 * (f64::from(t > y) - f64::from(t < y)),
            Self::CrossEntropy => t * self.curvature(y, t),
        }
    }

    /// The weight h in the Gauss-Newton matrix Jᵀ diag(h) J, which stands for half the Hessian.
    /// For cross-entropy that is the Fisher information, diag(y) − yyᵀ on the logits, halved.
    /// For the robust losses it is the weight of iteratively reweighted least squares.
    #[inline(always)]
    pub fn curvature(self, y: f64, t: f64) -> f64 {
        let (p, q) = odds(y);
        match self {
            Self::Squared => 1.0,
            Self::Absolute => 0.5 / (t - y).abs().max(SMALLEST_REWEIGHTED),
            Self::Huber(delta) => delta / (t - y).abs().max(delta),
            Self::CrossEntropy => 0.5 / p,
            Self::BinaryCrossEntropy => 0.5 / (p * q).max(SMALLEST_PROBABILITY),
        }
    }
}

/// One error in two units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Errors {
    /// What training minimises.
    pub training: f64,
    /// What the user is told.
    pub user: f64,
}

/// Turns each output's summed loss, in the network's own units, into [`Errors`].
#[derive(Clone, Debug)]
pub(crate) struct Criterion {
    /// Each output's loss. Huber's δ differs between them, as it follows their scaling.
    pub losses: Vec<Loss>,
    /// The factor on each output in training units, the divisor of a mean included.
    pub training: Vec<f64>,
    /// The same in the user's units.
    pub user: Vec<f64>,
    /// The user's error on constant outputs, which no weight can change.
    pub fixed: f64,
}

impl Criterion {
    pub fn errors(&self, sums: &[f64]) -> Errors {
        Errors { training: dot(sums, &self.training), user: dot(sums, &self.user) + self.fixed }
    }

    /// The root of the weight of one target in the Gauss-Newton matrix, and its entry of e.
    pub fn root_and_residual(&self, output: usize, weight: f64, y: f64, t: f64) -> (f64, f64) {
        let curvature = self.losses[output].curvature(y, t);
        let root = (weight * self.training[output]).sqrt() * curvature.sqrt();
        (root, root * (self.losses[output].descent(y, t) / curvature))
    }
}
