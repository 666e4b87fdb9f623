//! The options of `trainnet`.

use std::ops::ControlFlow;

use ndarray::{ArrayRef, ArrayViewD, Dimension};

use crate::error::{Error, Result, require};
use crate::setters::setters;
use crate::train::{Epoch, Observer, RateSchedule, Shuffle, Solver, UpdateRule};

pub(super) const MEMORY_LIMIT: u64 = 8_000_000_000;

/// How [`trainnet`](super::trainnet) trains. [`training_options`] makes them.
pub struct TrainingOptions<'a> {
    pub(super) rule: UpdateRule,
    pub(super) rate: f64,
    pub(super) schedule: RateSchedule,
    pub(super) epochs: usize,
    pub(super) batch_size: usize,
    pub(super) l2: f64,
    pub(super) threshold: Option<f64>,
    pub(super) shuffle: Shuffle,
    pub(super) validation: Option<[ArrayViewD<'a, f32>; 2]>,
    pub(super) frequency: usize,
    pub(super) patience: Option<usize>,
    pub(super) keep_last: bool,
    pub(super) scale_responses: bool,
    pub(super) spread: Option<f64>,
    pub(super) seed: Option<u64>,
    pub(super) threads: Option<usize>,
    pub(super) memory_limit: u64,
    pub(super) observer: Box<Observer<'a>>,
}

/// The default options for this `solver`. Each setter gives its default.
#[doc(alias = "trainingOptions")]
pub fn training_options<'a>(solver: Solver) -> TrainingOptions<'a> {
    TrainingOptions {
        rule: solver.into(),
        rate: if solver == Solver::Sgdm { 0.01 } else { 0.001 },
        schedule: RateSchedule::Constant,
        epochs: 30,
        batch_size: 128,
        l2: 1e-4,
        threshold: None,
        shuffle: Shuffle::EveryEpoch,
        validation: None,
        frequency: 50,
        patience: None,
        keep_last: false,
        scale_responses: true,
        spread: None,
        seed: None,
        threads: None,
        memory_limit: MEMORY_LIMIT,
        observer: Box::new(|_| ControlFlow::Continue(())),
    }
}

impl<'a> TrainingOptions<'a> {
    setters! {
        /// The first learning rate: 0.01 for SGD with momentum, and 0.001 for Adam and RMSProp.
        initial_learn_rate(rate: f64) => rate = rate;
        /// How the rate changes from epoch to epoch. By default it is constant.
        learn_rate_schedule(schedule: RateSchedule) => schedule = schedule;
        /// The passes over the data: 30.
        max_epochs(epochs: usize) => epochs = epochs;
        /// The most samples in a batch: 128. Each epoch deals all its samples into batches of even
        /// size, so 4250 samples make 34 batches of 125. For small images a multiple of 16 is
        /// fastest.
        mini_batch_size(samples: usize) => batch_size = samples;
        /// The λ of λ·w, which is added to the gradient of every learnable but the biases: 1e-4.
        l2_regularization(factor: f64) => l2 = factor;
        /// Shortens the whole gradient to this length, if it is longer. For SGD with momentum the
        /// default is 0.1 / the first rate; the others have none. `f64::INFINITY` switches it off.
        gradient_threshold(length: f64) => threshold = Some(length);
        /// When the samples are shuffled: before every epoch.
        shuffle(shuffle: Shuffle) => shuffle = shuffle;
        /// See [`UpdateRule::momentum`].
        momentum(share: f64) => rule.momentum = share;
        /// See [`UpdateRule::decay`].
        squared_gradient_decay(share: f64) => rule.decay = share;
        /// See [`UpdateRule::epsilon`].
        epsilon(epsilon: f64) => rule.epsilon = epsilon;
        /// The iterations, or batches, between validations: 50.
        validation_frequency(iterations: usize) => frequency = iterations;
        /// Stops when this many validations in a row are no better than the best. By default
        /// training goes on.
        validation_patience(checks: usize) => patience = Some(checks);
        /// Returns the last weights, and not those of the lowest validation loss.
        keep_last() => keep_last = true;
        /// Whether an untrained network learns centred and scaled responses: yes. It predicts in the
        /// user's units either way.
        scale_responses(scale: bool) => scale_responses = scale;
        /// The standard deviation to which each response is scaled: 14 for SGD with momentum, and 3
        /// for Adam and RMSProp.
        response_spread(deviation: f64) => spread = Some(deviation);
        /// The seed of the first weights, the shuffling and dropout. By default one is drawn.
        seed(seed: u64) => seed = Some(seed);
        /// The most threads to use: all of rayon's pool. It does not change the result.
        threads(threads: usize) => threads = Some(threads);
        /// The most bytes that a batch may take: 8 GB.
        memory_limit(bytes: u64) => memory_limit = bytes;
    }

    /// Samples that are not trained on, and by whose loss the weights to keep are chosen.
    #[must_use]
    pub fn validation_data(
        self,
        x: &'a ArrayRef<f32, impl Dimension>,
        t: &'a ArrayRef<f32, impl Dimension>,
    ) -> Self {
        Self { validation: Some([x.view().into_dyn(), t.view().into_dyn()]), ..self }
    }

    /// Calls `observer` after every epoch. If it breaks, training stops and returns what it has.
    #[must_use]
    pub fn observer(self, observer: impl FnMut(&Epoch) -> ControlFlow<()> + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// A wide last layer makes the first steps of SGD unstable, and they then kill every ReLU.
    pub(super) fn longest_gradient(&self) -> f64 {
        const LONGEST_STEP: f64 = 0.1;
        let is_sgdm = self.rule.solver == Solver::Sgdm;
        self.threshold.unwrap_or(if is_sgdm { LONGEST_STEP / self.rate } else { f64::INFINITY })
    }

    /// The early layers learn faster under SGD as the responses grow. Adam's steps have a fixed
    /// length, so with large responses it takes long to grow the last layer.
    pub(super) fn deviation(&self) -> f64 {
        self.spread.unwrap_or(if self.rule.solver == Solver::Sgdm { 14.0 } else { 3.0 })
    }

    pub(super) fn check(&self) -> Result<()> {
        let positive = [
            ("initial_learn_rate", Some(self.rate)),
            ("gradient_threshold", self.threshold.filter(|&length| length != f64::INFINITY)),
            ("response_spread", self.spread),
        ];
        for (option, value) in positive {
            value.map_or(Ok(()), |value| require(option, value, value > 0.0, "above 0"))?;
        }
        require("l2_regularization", self.l2, self.l2 >= 0.0, "of at least 0")?;
        let counts = [
            ("mini_batch_size", Some(self.batch_size)),
            ("validation_frequency", Some(self.frequency)),
            ("validation_patience", self.patience),
            ("threads", self.threads),
        ];
        if let Some((option, _)) = counts.into_iter().find(|&(_, count)| count == Some(0)) {
            return Err(Error::option(option, "it must be at least 1"));
        }
        if self.patience.is_some() && self.validation.is_none() {
            return Err(Error::option("validation_patience", "it needs `validation_data`"));
        }
        self.rule.check()?;
        self.schedule.check()
    }
}
