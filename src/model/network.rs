//! The network as a value, and its options.

use super::classifier::ClassWeights;
use super::ensemble::KeptCalibration;
use super::fitted::Fitted;
use super::performance::Performance;
use super::series::ClosedLoop;
use super::settings::{DivideBy, ErrorUnits, ScaleOn, Settings};
use crate::data::{Divide, Process, Scaler, Schema, Split, SplitPolicy};
use crate::error::{Error, Result};
use crate::graph::{Graph, Init, Transfer};
use crate::setters::setters;
use crate::train::{Defaults, Trainer};

/// A neural network: its layers, scaling, weights and training options.
///
/// Make one with a function such as [`fitnet`](super::fitnet). The setters never fail: everything is
/// checked when the network is first used, and a call that fails leaves the network as it was.
///
/// ```
/// use shallownet::prelude::*;
///
/// let x = Array1::linspace(0.0, 6.0, 100);
/// let t = x.mapv(f64::sin);
/// let mut net = fitnet([8]).seed(1);
/// let tr = net.train(&x, &t)?;
/// assert!(net.perform(&t, net.sim(&x)?)? < 1e-4);
/// println!("{net}\n{tr}");
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(super) name: String,
    pub(super) graph: Graph,
    pub(super) settings: Settings,
    pub(super) schema: Option<Schema>,
    pub(super) seed: Option<u64>,
    /// The calls to `init`, each of which moves on to fresh weights.
    pub(super) restarts: u32,
    /// The trainings so far, each of which draws a new split under MATLAB's policy.
    pub(super) trainings: u32,
    pub(super) split: Option<Split>,
    /// The sample counts of earlier trainings that later data went on from. The samples between two
    /// are divided on their own, so that adding some moves no other to a new set.
    pub(super) earlier_counts: Vec<usize>,
    pub(super) fitted: Option<Fitted>,
    pub(super) kept: KeptCalibration,
    /// An option that could not be applied, and why. It is reported when the network is used.
    pub(super) misuse: Option<(&'static str, String)>,
}

/// # Options
impl Network {
    setters! {
        /// The training algorithm and its options. The default is [`trainlm`](crate::trainlm).
        trainer(trainer: impl Into<Trainer>) => settings.trainer = trainer.into();
        /// The measure of error. The default is the mean squared error.
        performance(performance: Performance) => settings.performance = performance;
        /// Trains on (1 − `ratio`) · error + `ratio` · mean(w²), with the error in training units.
        /// The ratio is from 0, the default, to below 1.
        regularization(ratio: f64) => settings.regularization = ratio;
        /// A factor on the loss of each class's samples, on top of any error weights. It applies
        /// to the record's performance in every set, but not to its scores.
        class_weights(weights: ClassWeights) => settings.class_weights = Some(weights);
        /// The training units. The default is `Normalized`, and MATLAB's is `User`.
        error_units(units: ErrorUnits) => settings.error_units = Some(units);
        /// How samples are divided. The default is 70/15/15: at random, class by class for a
        /// classifier, or in blocks for a series. MATLAB's is always at random.
        #[doc(alias = "divideFcn")]
        divide(rule: Divide) => settings.divide = Some(rule);
        /// Whether a series is divided by time, the default, or by whole recordings.
        divide_by(unit: DivideBy) => settings.divide_by = unit;
        /// How a closed loop is trained. MATLAB's default is [`ClosedLoop::DIRECT`].
        closed_loop(recipe: ClosedLoop) => settings.closed_loop = Some(recipe);
        /// The details of dividing. The default is `Stable`.
        split_policy(policy: SplitPolicy) => settings.split_policy = Some(policy);
        /// The processing of inputs, from the next configuration on. The default is
        /// `[removeconstantrows(), mapminmax()]`, and `[]` switches it off.
        #[doc(alias = "processFcns")]
        input_processing(processes: impl Into<Vec<Process>>) => settings.input_processing = processes.into();
        /// The same for targets. By default they are mapped onto the output function's range.
        output_processing(processes: impl Into<Vec<Process>>) => settings.output_processing = Some(processes.into());
        /// The samples that scaling is fitted on. The default is `Training`, and MATLAB's is `All`.
        scale_on(samples: ScaleOn) => settings.scale_on = Some(samples);
        /// How first weights are drawn. The default is Nguyen-Widrow, with factors of 0.1 on the
        /// output layer and 0.2 on feedback; MATLAB's has factors of 1. For
        /// [`patternnet`](super::patternnet) on scaled inputs, ours is `Glorot`.
        #[doc(alias = "initFcn")]
        initializer(init: Init) => settings.initializer = Some(init);
        /// The most threads to use. The default is all of rayon's pool. Results do not depend on it.
        threads(threads: usize) => settings.threads = Some(threads);
        /// The most bytes that the linear system of `trainlm` or `trainbr` may take, at about 32
        /// for each squared weight count, or the matrix of `trainbfg`, at 8. The default is 4 GB, or some 11,000 weights.
        memory_limit(bytes: u64) => settings.memory_limit = bytes;
    }

    /// Gives every option that is not set MATLAB's default, whatever the order of the calls.
    #[must_use]
    pub fn matlab_defaults(mut self) -> Self {
        self.settings.defaults = Defaults::Matlab;
        self
    }

    /// Fixes the split and the first weights. Without it, a seed is drawn and shown in the record.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        (self.seed, self.restarts) = (Some(seed), 0);
        self.redraw_if_untouched();
        self
    }

    /// Names the columns, for notes, the diagram and the model file. Class labels among them make
    /// it a classifier.
    #[must_use]
    pub fn columns(mut self, schema: Schema) -> Self {
        self.settings.classifier |= schema.class_labels().is_some();
        Self { schema: Some(schema), ..self }
    }

    /// The transfer function of one layer, counted from 0.
    #[must_use]
    #[doc(alias = "transferFcn")]
    pub fn transfer(mut self, layer: usize, transfer: Transfer) -> Self {
        match self.graph.layers.get_mut(layer) {
            Some(layer) => layer.transfer = transfer,
            None => {
                self.misuse = Some((
                    "transfer",
                    format!("there is no layer {layer}; they are counted from 0"),
                ))
            }
        }
        // A graph that has become invalid keeps its old plan, and is refused when it is next used.
        if let Some(Ok(fitted)) = self.fitted.as_ref().map(|fitted| fitted.rewired(&self.graph)) {
            self.fitted = Some(fitted);
        }
        self.redraw_if_untouched();
        self
    }

    /// The transfer function of every hidden layer. The default is `Tansig`.
    #[must_use]
    pub fn hidden_transfer(self, transfer: Transfer) -> Self {
        let hidden = self.graph.layers.len().saturating_sub(1);
        (0..hidden).fold(self, |net, layer| net.transfer(layer, transfer))
    }

    /// The transfer function of the output layer. The default is `Purelin`.
    #[must_use]
    pub fn output_transfer(self, transfer: Transfer) -> Self {
        let output = self.graph.layers.len().saturating_sub(1);
        self.transfer(output, transfer)
    }

    /// Replaces every option at once.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }
}

/// # Parts
impl Network {
    /// The function that made it, such as `fitnet`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its layers and connections.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Its options.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its column names, if it was given any.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// The split of its last training.
    pub fn split(&self) -> Option<&Split> {
        self.split.as_ref()
    }

    /// The fitted processing of each input. A network from a constructor has one input.
    pub fn input_scalers(&self) -> Result<&[Scaler]> {
        Ok(&self.ready()?.inputs)
    }

    /// The fitted processing of the targets, which is undone on the outputs.
    pub fn output_scaler(&self) -> Result<&Scaler> {
        Ok(&self.ready()?.output)
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some((option, reason)) = &self.misuse {
            return Err(Error::option(option, reason));
        }
        self.graph.check()?;
        self.settings.check(&self.graph)?;
        self.fitted.as_ref().map_or(Ok(()), |fitted| {
            self.check_schema(fitted.input_columns(), fitted.output.columns())
        })
    }

    pub(super) fn check_schema(&self, inputs: usize, targets: usize) -> Result<()> {
        let Some(schema) = &self.schema else { return Ok(()) };
        let counts = [
            ("input names", inputs, schema.input_width()),
            ("target names", targets, schema.target_width()),
        ];
        let wrong = counts.into_iter().find(|(_, expected, found)| expected != found);
        wrong.map_or(Ok(()), |(what, expected, found)| Err(Error::Count { what, expected, found }))
    }

    /// The scaling and weights of a network that is valid and configured.
    pub(crate) fn ready(&self) -> Result<&Fitted> {
        self.check()?;
        self.fitted.as_ref().ok_or(Error::NotConfigured)
    }

    /// Applies `change` to a copy, and keeps the copy only if that succeeds.
    pub(super) fn attempt<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check()?;
        let mut copy = self.clone();
        let result = change(&mut copy)?;
        *self = copy;
        Ok(result)
    }
}
