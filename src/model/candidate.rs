//! What a search needs of a network: variants of it, and fits on parts of the data.

use std::ops::ControlFlow;

use ndarray::{Array2, ArrayView2};

use super::network::Network;
use super::part::Part;
use super::performance::Performance;
use super::preparation::require_a_target;
use super::relevance::{Evidence, Prior};
use super::series::ClosedLoop;
use super::settings::{DivideBy, ErrorUnits, Settings};
use super::training::TrainOptions;
use super::warp::Warp;
use crate::data::classes::target_classes;
use crate::data::{Divide, Set, Split, dividetrain, mapstd, removeconstantrows};
use crate::error::{Error, Result};
use crate::graph::{Delays, Graph, Layer, Loop, Source, Transfer};
use crate::train::{Epoch, Record, trainbr};

/// Past this many weights, and with fewer targets than that, a penalty for each input costs too
/// much: it needs JᵀJ, where one penalty needs only the smaller JJᵀ.
pub(crate) const MOST_RELEVANCE_WEIGHTS: usize = 1200;

/// The stages before it do most of a closed loop's training, and a longer last one overfits.
const LAST_STAGE_EPOCHS: usize = 20;

/// A trained network, and how it may be compared with others and trained further.
#[derive(Clone, Debug)]
pub(crate) struct Trained {
    pub net: Network,
    /// Lower is better, among fits on the same samples.
    pub error: f64,
    pub epochs: usize,
    pub gamma: Option<f64>,
    pub evidence: Option<Evidence>,
    /// What `net` expects to have been applied to its inputs.
    pub warp: Option<Warp>,
}

impl Trained {
    /// The same with a network that reads the user's inputs.
    pub fn finished(&self) -> Result<Self> {
        let Some(warp) = &self.warp else { return Ok(self.clone()) };
        Ok(Self { net: warp.absorb(&self.net)?, warp: None, ..self.clone() })
    }
}

impl Network {
    pub(crate) fn search_seed(&self) -> Option<u64> {
        self.seed
    }

    /// Whether it is fed its own outputs.
    pub(crate) fn is_closed(&self) -> bool {
        self.graph.output_feedback() == Some(Loop::Closed)
    }

    /// An untrained copy with no scaling, which starts from the `restart`-th weights of `seed`.
    pub(crate) fn afresh(&self, seed: u64, restart: u32) -> Self {
        let blank = Self { fitted: None, split: None, trainings: 0, ..self.clone() };
        Self { seed: Some(seed), restarts: restart, ..blank }
    }

    /// A copy with these hidden layers and the options of an automatic fit. With a `depth`, it reads
    /// each signal at every delay from its shortest up to that.
    pub(crate) fn reshaped(&self, hidden: &[usize], depth: Option<usize>) -> Result<Self> {
        self.check()?;
        let layers = &self.graph.layers;
        let chained = |(index, layer): (usize, &Layer)| {
            layer.links.iter().all(|link| match link.source {
                Source::Layer(from) => from + 1 == index && link.delays.longest() == 0,
                _ => index == 0,
            })
        };
        if !layers.iter().enumerate().all(chained) {
            let reason = "chooses the layers itself, for fitnet, patternnet, timedelaynet, narxnet \
                          or narnet; give other networks to `Search::among`";
            return Err(Error::WrongKind { call: "Search::auto", reason });
        }
        let mut links = layers[0].links.clone();
        if let Some(depth) = depth {
            for link in &mut links {
                link.delays = Delays::from(link.delays.shortest().min(1)..=depth);
            }
        }
        let transfer = if layers.len() > 1 { layers[0].transfer } else { Transfer::Tansig };
        let units = hidden.iter().map(|&size| Layer::hidden(size, transfer));
        let mut layers: Vec<_> =
            units.chain([Layer::output(self.graph.output_transfer())]).collect();
        for (index, layer) in layers.iter_mut().enumerate().skip(1) {
            *layer = layer.clone().reads(Source::Layer(index - 1), 0);
        }
        layers[0].links = links;

        let mut settings = Settings {
            trainer: trainbr().into(),
            regularization: 0.0,
            error_units: Some(ErrorUnits::Normalized),
            closed_loop: Some(ClosedLoop {
                starts: 1,
                staged: true,
                ..self.settings.closed_loop()
            }),
            // The evidence is worked out for a mean.
            performance: match self.settings.performance {
                Performance::Sse => Performance::Mse,
                Performance::Sae => Performance::Mae,
                other => other,
            },
            ..self.settings.clone()
        };
        if settings.input_processing == Settings::default().input_processing && !self.is_closed() {
            settings.input_processing = vec![removeconstantrows(), mapstd()];
        }
        let graph = Graph { layers, ..self.graph.clone() };
        Ok(Self { graph, settings, fitted: None, ..self.clone() })
    }

    /// Whether each sample has its inputs and at least one target.
    pub(crate) fn usable_rows(&self, x: ArrayView2<f64>, t: ArrayView2<f64>) -> Result<Vec<bool>> {
        self.check()?;
        self.check_schema(x.ncols(), t.ncols())?;
        let mut usable = self.complete_rows(x);
        require_a_target(&mut usable, t);
        Ok(usable)
    }

    /// The class weight of each target, if the network has class weights.
    pub(crate) fn weights_of_classes(&self, t: ArrayView2<f64>) -> Result<Option<Array2<f64>>> {
        let classes = self.settings.class_weights.as_ref().and_then(|_| target_classes(t));
        let split = Split { sets: vec![Some(Set::Train); t.nrows()] };
        self.weigh_classes(t, classes.as_deref(), &split, None)
    }

    /// Trains on `part` alone, with its own trainer. That keeps its share for validation, and
    /// there is no test set.
    pub(crate) fn fit_part(&self, part: &Part) -> Result<Trained> {
        let mut rule = self.settings.divide(&self.graph);
        if let Divide::Indices(_) = rule {
            rule = Settings { divide: None, ..self.settings.clone() }.divide(&self.graph);
        }
        if let Divide::Random(ratios)
        | Divide::Stratified(ratios)
        | Divide::Block(ratios)
        | Divide::Interleaved(ratios) = &mut rule
        {
            ratios.test = 0.0;
        }
        let (net, record, epochs) =
            self.train_under(part, Settings { divide: Some(rule), ..self.settings.clone() })?;
        let (best, gamma) = (record.best(), record.effective_parameters());
        let targets = (record.split.count(Set::Train) * part.t.ncols()) as f64;
        let inflation = targets / (targets - gamma.unwrap_or(0.0)).max(0.5);
        let error = best.validation.unwrap_or(best.train * inflation);
        Ok(Trained { net, error, epochs, gamma, evidence: None, warp: None })
    }

    /// Trains on all of `part` with Bayesian regularisation, with a penalty for each input where
    /// that is possible.
    pub(crate) fn fit_bayesian(&self, part: &Part, prior: Prior, epochs: usize) -> Result<Trained> {
        let settings = |epochs| Settings {
            trainer: trainbr().epochs(epochs).into(),
            divide: Some(dividetrain()),
            ..self.settings.clone()
        };
        let weights = self.weights_for(part.x.ncols(), part.t.ncols());
        if self.is_closed() || weights > MOST_RELEVANCE_WEIGHTS.max(part.t.len()) {
            let epochs = if self.is_closed() { epochs.min(LAST_STAGE_EPOCHS) } else { epochs };
            let trained = self.clone().with_settings(settings(epochs)).fit_part(part)?;
            return Ok(Trained {
                net: trained.net.with_settings(self.settings.clone()),
                ..trained
            });
        }
        // No epochs: this checks the data, fits the scaling and finds the usable rows.
        let (mut net, record, _) = self.train_under(part, settings(0))?;
        let mut split = record.split;
        if net.graph.is_dynamic() {
            let mut sets = vec![None; part.t.nrows()];
            part.samples(&net).into_iter().zip(split.sets).for_each(|(row, set)| sets[row] = set);
            split = Split { sets };
        }
        let found = net.train_relevance((part.x.view(), part.t.view()), split, prior, epochs)?;
        let (error, epochs, gamma) = (found.error, found.epochs, Some(found.gamma));
        Ok(Trained { net, error, epochs, gamma, evidence: Some(found), warp: None })
    }

    /// Trains a copy under other settings. Also counts the epochs of every stage.
    fn train_under(&self, part: &Part, settings: Settings) -> Result<(Self, Record, usize)> {
        let settings = Settings { divide_by: DivideBy::Time, ..settings };
        let (mut net, mut epochs) = (self.clone().with_settings(settings), 0);
        let options = TrainOptions::new().observer(|_: &Epoch| {
            epochs += 1;
            ControlFlow::Continue(())
        });
        let record = match net.graph.is_dynamic() {
            true => net.train_series_with(part.series(&net)?, options)?,
            false => net.train_with(&part.x, &part.t, options)?,
        };
        // Its split would count the rows of the part, which mean nothing outside the search.
        Ok((Self { settings: self.settings.clone(), split: None, ..net }, record, epochs))
    }

    /// The weights that it would have for so many columns, if none were constant.
    pub(crate) fn weights_for(&self, inputs: usize, targets: usize) -> usize {
        let columns = |count| (0..count).map(Some).collect();
        let widths = self.graph.input_columns.clone().unwrap_or(vec![inputs]);
        let inputs = widths.into_iter().map(columns).collect();
        crate::graph::Shape { inputs, output: columns(targets) }.weight_count(&self.graph) as usize
    }
}
