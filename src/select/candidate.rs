//! One network that a search tried, and the error that it is judged by.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::graph::{Source, Transfer};
use crate::model::{Network, Trained};

/// The error by which candidates are compared. It follows the first network's performance function.
///
/// With several outputs, each one's errors are in units of its targets' standard deviation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The mean squared error.
    Mse,
    /// The mean absolute error, for the robust performance functions.
    Mae,
    /// The cross-entropy of a sample's classes.
    CrossEntropy,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["MSE", "MAE", "cross-entropy"][*self as usize])
    }
}

/// One network that a search tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Its kind, delays and sizes, such as `narxnet(1:2, 1:4, [10])`, `linear`, or
    /// `fitnet([8, 5], deskewed inputs, light penalty)`.
    pub name: String,
    /// The size of each hidden layer.
    pub hidden: Vec<usize>,
    /// Its longest delay.
    pub depth: usize,
    /// Its training algorithm.
    pub trainer: String,
    /// Its weights and biases.
    pub weights: usize,
    /// With Bayesian regularisation, how many of them the data determined, on average.
    pub effective_parameters: Option<f64>,
    /// Its cross-validated error, by the search's [`Measure`].
    pub error: f64,
    /// The standard error of that, if the samples are independent.
    pub standard_error: f64,
    /// How many members of the chosen model are of this candidate.
    pub members: usize,
}

impl Candidate {
    pub(super) fn new(
        net: &Network,
        remarks: &[&str],
        fits: &[&Trained],
        (error, standard_error): (f64, f64),
    ) -> Self {
        let graph = net.graph();
        let hidden = Vec::from_iter(graph.layers.iter().filter_map(|layer| layer.size));
        let links = graph.layers.iter().flat_map(|layer| &layer.links);
        let delayed = links.filter(|link| {
            graph.is_dynamic()
                && (link.delays.longest() > 0 || matches!(link.source, Source::Input(_)))
        });
        let mut arguments = Vec::from_iter(delayed.map(|link| link.delays.to_string()));
        arguments.extend((!hidden.is_empty()).then(|| format!("{hidden:?}")));
        let transfer = graph.layers[0].transfer;
        arguments.extend(
            (!hidden.is_empty() && transfer != Transfer::Tansig).then(|| transfer.to_string()),
        );
        arguments.extend(remarks.iter().map(ToString::to_string));
        let kind = if hidden.is_empty() { "linear" } else { net.name() };
        let gammas: Option<f64> = fits.iter().map(|fit| fit.gamma).sum();
        Self {
            name: match arguments.is_empty() {
                true => kind.into(),
                false => format!("{kind}({})", arguments.join(", ")),
            },
            hidden,
            depth: graph.depth(),
            trainer: net.settings().trainer.method.to_string(),
            weights: fits.iter().map(|fit| fit.net.num_weights()).max().unwrap_or(0),
            effective_parameters: gammas.map(|sum| sum / fits.len() as f64),
            error,
            standard_error,
            members: 0,
        }
    }
}
