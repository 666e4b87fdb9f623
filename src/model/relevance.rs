//! Bayesian regularisation with a penalty for each input: automatic relevance determination.
//!
//! The weights fall into groups, each with a normal prior of its own spread s. Rounds of
//! Levenberg-Marquardt alternate with MacKay's (1992, 1994) updates from the evidence:
//! s² = Σw² / Σγ over a group, and σ² = n E / (n − Σγ) over all weights.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use ndarray::ArrayView2;

use super::configure::Survey;
use super::feeder::Feeder;
use super::fitted::Given;
use super::network::Network;
use super::objectives::{Data, Problem};
use crate::data::classes::target_classes;
use crate::data::random::{Purpose, Random};
use crate::data::{Set, Split};
use crate::derivative::{Objective, Rescaled};
use crate::error::Result;
use crate::graph::{Plan, Transfer};
use crate::kernel::dot;
use crate::train::{Defaults, Objectives, Penalty, Stop, run, trainlm};

// The evidence rests on a quadratic model of the error, which overrates large networks. These
// corrections were chosen by cross-validation on the tuning sets of `benches/peers/best_model.py`.

/// The noise variance is taken to be this much larger than it is measured.
const CAUTION: f64 = 1.5;
/// An input's prior variance is divided by this, so that one which fits only noise fades away.
const PRUNING: f64 = 1.3;
/// Each input's variance is drawn towards that of all inputs, as if by this many more weights.
const SHARING: f64 = 0.5;
/// The widest spread. Inputs are standardised, and targets span ±1.
const WIDEST: f64 = 3.0;
/// The same between layers, where large weights that cancel go wild outside the samples.
const WIDEST_BETWEEN_LAYERS: f64 = 0.6;
/// Without biases every hidden unit would be an odd function.
const NARROWEST_BIAS: f64 = 0.3;

/// The fewest epochs between updates of the prior.
const ROUND: usize = 6;
/// Training ends when a round changes the error by less than this share.
const SETTLED: f64 = 1e-3;

/// Where a training starts.
#[derive(Clone)]
pub(crate) enum Prior {
    Cautious,
    /// Without `CAUTION` and `PRUNING`. Such networks err more, but less alike, so their mean can win.
    Bold,
    Known(Evidence),
}

/// What the evidence has made of a network's prior so far. Training can go on from it.
#[derive(Clone, Debug)]
pub(crate) struct Evidence {
    /// The prior standard deviation of each weight.
    spreads: Vec<f64>,
    /// The variance of the noise, in training units. For a likelihood it stays ½.
    noise: f64,
    mu: f64,
    bold: bool,
    /// The effective number of parameters.
    pub gamma: f64,
    /// The training error, raised by n / (n − γ) for what the weights have absorbed.
    pub error: f64,
    /// The epochs of the last training.
    pub epochs: usize,
}

/// Weights of one layer that have the same role.
struct Family {
    role: Role,
    weights: Range<usize>,
    units: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    OutputBias,
    HiddenBias,
    /// A group for each input, or for each of its taps.
    Inputs,
    Layers,
    /// From a hidden layer to outputs that are not linear, and so need larger net inputs.
    Logits,
}

fn families(plan: &Plan) -> Vec<Family> {
    let mut families = Vec::new();
    for layer in plan.layers.iter().filter(|layer| layer.units > 0) {
        let role = |slot: usize| match slot {
            0 if layer.slot == plan.output().slot => Role::OutputBias,
            0 => Role::HiddenBias,
            _ if slot < plan.given => Role::Inputs,
            _ if layer.slot == plan.output().slot && layer.transfer != Transfer::Purelin => {
                Role::Logits
            }
            _ => Role::Layers,
        };
        let mut start = 0;
        for picks in layer.picks.chunk_by(|&a, &b| role(a) == role(b)) {
            let weights = layer.weights_of(start..start + picks.len());
            families.push(Family { role: role(picks[0]), weights, units: layer.units });
            start += picks.len();
        }
    }
    families
}

impl Evidence {
    /// A prior under which each unit's net input is of order 1.
    fn first(families: &[Family], noise: f64, bold: bool) -> Self {
        let spreads = families.iter().flat_map(|family| {
            let feeds = (family.weights.len() / family.units) as f64;
            let spread = match family.role {
                Role::OutputBias => WIDEST,
                Role::HiddenBias => 1.0,
                _ => 1.0 / feeds.sqrt(),
            };
            std::iter::repeat_n(spread, family.weights.len())
        });
        let (gamma, error) = (0.0, f64::INFINITY);
        Self { spreads: spreads.collect(), noise, mu: 0.01, bold, gamma, error, epochs: 0 }
    }

    fn update_spreads(&mut self, families: &[Family], weights: &[f64], determined: &[f64]) {
        let sums = |group: Range<usize>| {
            let own = &weights[group.clone()];
            (dot(own, own), determined[group].iter().sum::<f64>())
        };
        let pruning = if self.bold { 1.0 } else { PRUNING };
        for Family { role, weights: all, units } in families {
            let (squares, gamma) = sums(all.clone());
            let shared = (squares + 1e-12) / (gamma + 1e-6);
            let mut fill = |spread: f64| self.spreads[all.clone()].fill(spread);
            match role {
                Role::OutputBias => {}
                Role::HiddenBias => fill(shared.sqrt().clamp(NARROWEST_BIAS, WIDEST)),
                Role::Layers => fill(shared.sqrt().min(WIDEST_BETWEEN_LAYERS)),
                Role::Logits => fill(shared.sqrt().min(WIDEST)),
                Role::Inputs => {
                    for group in all.clone().step_by(*units).map(|start| start..start + units) {
                        let (squares, gamma) = sums(group.clone());
                        let variance = (squares + SHARING * shared) / (gamma + SHARING) / pruning;
                        self.spreads[group].fill(variance.sqrt().min(WIDEST));
                    }
                }
            }
        }
    }
}

impl Network {
    /// Trains a configured network that is not recurrent on the training rows of `split`, for at
    /// most `epochs`. Unless the `prior` is known, it first draws fresh weights.
    pub(super) fn train_relevance(
        &mut self,
        (x, t): (ArrayView2<f64>, ArrayView2<f64>),
        split: Split,
        prior: Prior,
        epochs: usize,
    ) -> Result<Evidence> {
        let classes = self.settings.class_weights.as_ref().and_then(|_| target_classes(t));
        let by_class = self.weigh_classes(t, classes.as_deref(), &split, None)?;
        let survey = Survey::new(x, t, split.members(Set::Train));
        let data = Data {
            given: Given { x: x.view(), measured: t.view() },
            t: t.view(),
            weights: by_class.as_ref().map(|weights| weights.view()),
            samples: Vec::new(),
            split,
        };
        let fitted = self.ready()?;
        let feeder = Feeder::new(fitted, data.given);
        let plan = &*feeder.plan;
        let problem = Problem::new(self, fitted, &data, &survey.targets)?;
        let mut objective = problem.feedforward(&feeder, Set::Train);

        let (families, mut weights) = (families(plan), fitted.weights.clone());
        let bold = matches!(prior, Prior::Bold);
        let known = if let Prior::Known(evidence) = prior { Some(evidence) } else { None };
        let mut evidence = known.unwrap_or_else(|| {
            weights.fill(0.0);
            let noise = match self.settings.performance.is_cross_entropy() {
                true => 0.5,
                // A noise that starts out high flattens the network before it has learnt.
                false => 0.02 * objective.error(&weights).training,
            };
            let evidence = Evidence::first(&families, noise, bold);
            let mut random = Random::new(self.seed.unwrap_or(0), Purpose::Weights, self.restarts);
            weights = evidence.spreads.iter().map(|s| 0.6 * s * random.normal()).collect();
            weights[plan.output().weights()].iter_mut().for_each(|weight| *weight *= 0.1);
            evidence
        });
        self.alternate(&mut objective, &families, &mut weights, &mut evidence, epochs)?;
        drop(objective);
        self.setwb(&weights)?;
        Ok(evidence)
    }

    fn alternate(
        &self,
        objective: &mut dyn Objective,
        families: &[Family],
        weights: &mut Vec<f64>,
        evidence: &mut Evidence,
        epochs: usize,
    ) -> Result<()> {
        let (targets, limit) = (objective.targets() as f64, self.settings.memory_limit);
        let likelihood = self.settings.performance.is_cross_entropy();
        evidence.epochs = 0;
        // Constant targets leave nothing to learn.
        if targets == 0.0 {
            evidence.error = 0.0;
            return Ok(());
        }
        loop {
            let (spreads, decay) =
                (evidence.spreads.clone(), (evidence.noise / targets).max(1e-22));
            let mut objectives = Objectives {
                train: Box::new(Rescaled::new(objective, &spreads)),
                validation: None,
                test: None,
                penalty: Penalty { alpha: decay, beta: 1.0 },
                likelihood,
                batches: None,
            };
            let round = ROUND.max(evidence.epochs / 8);
            let trainer = trainlm().mu(evidence.mu).min_grad(1e-6 * decay).epochs(round).into();
            let start = weights.iter().zip(&spreads).map(|(w, spread)| w / spread).collect();
            let (context, mut go_on) =
                ((Defaults::Shallownet, limit), |_: &_| ControlFlow::Continue(()));
            let outcome =
                run(&trainer, context, &mut objectives, start, Instant::now(), &mut go_on)?;
            drop(objectives);
            evidence.epochs += outcome.epochs.len();
            if let (Stop::Epochs { .. }, Some(last)) = (&outcome.stop, outcome.epochs.last()) {
                evidence.mu = last.mu.unwrap_or(evidence.mu).max(0.1 * decay);
            }
            *weights = outcome.weights.iter().zip(&spreads).map(|(v, spread)| v * spread).collect();

            let error = objective.error(weights).training;
            let mut rescaled = Rescaled::new(objective, &spreads);
            let Some(determined) = rescaled.determined(&outcome.weights, decay, limit)? else {
                evidence.error = error;
                return Ok(());
            };
            let (gamma, last) = (determined.iter().sum::<f64>(), (evidence.gamma, evidence.error));
            let inflation = targets / (targets - gamma).max(0.5);
            (evidence.gamma, evidence.error) = (gamma, error * inflation);
            let settled = (gamma - last.0).abs() <= 3.0 * SETTLED * gamma
                && (evidence.error - last.1).abs() <= SETTLED * evidence.error;
            if settled || evidence.epochs >= epochs || error < 1e-20 {
                return Ok(());
            }
            evidence.update_spreads(families, weights, &determined);
            if !likelihood {
                let caution = if evidence.bold { 1.0 } else { CAUTION * inflation.sqrt() };
                evidence.noise = caution * evidence.error;
            }
        }
    }
}
