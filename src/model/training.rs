//! Training a network without delays.

use std::ops::ControlFlow;
use std::time::Instant;

use ndarray::ArrayView2;

use super::configure::Survey;
use super::feeder::Feeder;
use super::fitted::Given;
use super::network::Network;
use super::objectives::{Data, Problem};
use super::performance::broadcast_weights;
use super::preparation::require_a_target;
use crate::data::Samples;
use crate::data::classes::target_classes;
use crate::data::samples::check_pair;
use crate::error::Result;
use crate::train::{Epoch, Objectives, Observer, Outcome, Record, run};

/// What belongs to one call of training and not to the network: error weights and an observer.
///
/// ```
/// use std::ops::ControlFlow;
/// use shallownet::prelude::*;
///
/// let x = Array1::linspace(0.0, 1.0, 50);
/// let options = TrainOptions::new().error_weights(&x).observer(|epoch| {
///     println!("epoch {}: {:.3e}", epoch.index, epoch.train);
///     if epoch.index < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// });
/// let tr = fitnet([5]).train_with(&x, x.mapv(f64::exp), options)?;
/// assert_eq!(tr.stop, Stop::Cancelled);
/// # Ok::<(), shallownet::Error>(())
/// ```
pub struct TrainOptions<'a> {
    pub(super) error_weights: Option<ArrayView2<'a, f64>>,
    pub(super) observer: Box<Observer<'a>>,
}

impl<'a> TrainOptions<'a> {
    /// No error weights and no observer.
    pub fn new() -> Self {
        Self { error_weights: None, observer: Box::new(|_| ControlFlow::Continue(())) }
    }

    /// Multiplies each target's loss by a weight of at least 0. `weights` has the shape of the
    /// targets, or one column for a weight on each sample, or one row for a weight on each output.
    #[must_use]
    pub fn error_weights(self, weights: &'a (impl Samples + ?Sized)) -> Self {
        Self { error_weights: Some(weights.samples()), ..self }
    }

    /// Calls `observer` after every epoch, epoch 0 included. If it breaks, training stops and keeps
    /// the best weights so far.
    #[must_use]
    pub fn observer(self, observer: impl FnMut(&Epoch) -> ControlFlow<()> + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }
}

impl Default for TrainOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// # Training
impl Network {
    /// Trains on inputs `x` and targets `t`, with one sample in each row.
    ///
    /// A NaN target is "don't care", and a sample with a NaN input is left out. A second call goes
    /// on from the trained weights; call [`init`](Self::init) first for a restart.
    pub fn train(&mut self, x: impl Samples, t: impl Samples) -> Result<Record> {
        self.train_with(x, t, TrainOptions::new())
    }

    /// [`train`](Self::train) with error weights or an observer.
    pub fn train_with(
        &mut self,
        x: impl Samples,
        t: impl Samples,
        options: TrainOptions,
    ) -> Result<Record> {
        self.train_views(x.samples(), t.samples(), options)
    }

    /// Not generic, so that a caller's build does not compile it again for each type of array.
    fn train_views(
        &mut self,
        x: ArrayView2<f64>,
        t: ArrayView2<f64>,
        mut options: TrainOptions,
    ) -> Result<Record> {
        let started = Instant::now();
        self.attempt(|net| {
            net.require_static("train")?;
            check_pair(x, t)?;
            net.check_widths(x, t)?;
            let weights = options
                .error_weights
                .as_ref()
                .map(|weights| broadcast_weights(weights, t.dim()))
                .transpose()?;

            let mut usable = net.complete_rows(x);
            let left_out = usable.iter().filter(|&&usable| !usable).count();
            require_a_target(&mut usable, t);
            if !usable.contains(&true) {
                Survey::new(x, t, 0..x.nrows()).require_values("every sample")?;
            }
            let mut notes = Vec::new();
            let classifier = net.is_classifier();
            let classes = classifier.then(|| target_classes(t)).flatten();
            let split = net.divide_samples(&usable, &mut notes, |rule, rows, policy, random| {
                let usable = &usable[rows.clone()];
                match &classes {
                    Some(classes) => rule.assign_classes(usable, &classes[rows], policy, random),
                    // Mixtures, and samples with several labels, are divided as one class.
                    None if classifier => {
                        rule.assign_classes(usable, &vec![None; rows.len()], policy, random)
                    }
                    None => rule.assign(usable, policy, random),
                }
            })?;
            if let Some(classes) = &classes {
                net.inspect_classes(t, classes, &split, &mut notes)?;
            }
            let by_class = net.weigh_classes(t, classes.as_deref(), &split, weights)?;

            let given = Given { x: x.view(), measured: t.view() };
            let data = Data {
                given,
                t: t.view(),
                weights: by_class.as_ref().map(|w| w.view()).or(weights.as_ref().map(|w| w.view())),
                samples: Vec::from_iter(Some(0..x.nrows())),
                split,
            };
            let survey = net.prepare(&data, &mut notes)?;
            let outcome = net.fit_feedforward(&data, &survey, started, &mut options.observer)?;
            let used = |row: usize| data.split.sets[row].is_some();
            let y = net.ready()?.outputs(given, used, net.settings.threads).0;
            net.record(&data, outcome, &y, (left_out, notes), started)
        })
    }

    /// Trains a configured network that is not recurrent.
    pub(super) fn fit_feedforward(
        &mut self,
        data: &Data,
        survey: &Survey,
        started: Instant,
        observer: &mut Observer,
    ) -> Result<Outcome> {
        let fitted = self.ready()?;
        let problem = Problem::new(self, fitted, data, &survey.targets)?;
        let outcome = {
            let feeder = Feeder::new(fitted, data.given);
            let mut objectives = Objectives {
                batches: problem.batches(&feeder),
                ..problem.objectives(|set| Box::new(problem.feedforward(&feeder, set)))
            };
            let context = (self.settings.defaults, self.settings.memory_limit);
            let weights = fitted.weights.clone();
            run(&self.settings.trainer, context, &mut objectives, weights, started, observer)?
        };
        self.setwb(&outcome.weights)?;
        Ok(outcome)
    }
}
