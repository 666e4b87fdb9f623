//! Several networks that answer as one.

mod calibration;
mod intervals;
mod range;
mod running;

use std::fmt;

use ndarray::{Array2, ArrayView2};

pub(super) use calibration::KeptCalibration;
pub(crate) use calibration::{Band, Calibration, Growth};
pub use intervals::Interval;
pub(crate) use intervals::mean_and_deviation;
pub use running::{EnsemblePredictor, EnsembleSimulation, EnsembleStepper};

use super::network::Network;
use crate::data::{Classes, Samples, Schema};
use crate::error::{Error, Result};

/// Networks on the same columns, whose outputs are averaged. It is what a model file holds: a
/// single network is an ensemble of one.
///
/// The members may differ in their layers and scaling. In closed loop each runs on its own outputs.
///
/// ```
/// use shallownet::prelude::*;
///
/// let x = Array1::linspace(0.0, 6.0, 100);
/// let t = x.mapv(f64::sin);
/// let mut members = [fitnet([4]).seed(1), fitnet([6]).seed(2)];
/// for net in &mut members {
///     net.train(&x, &t)?;
/// }
/// let model = Ensemble::new(members)?;
/// assert!((model.sim([1.0])?[[0, 0]] - 1f64.sin()).abs() < 0.01);
/// assert_eq!(Ensemble::from_json(&model.to_json()?)?, model);
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    /// There is at least one.
    pub(super) members: Vec<Network>,
    pub(crate) calibration: Option<Calibration>,
}

/// A [`Network`] or an [`Ensemble`], for functions that take either.
pub trait Model: sealed::Sealed {
    /// The networks whose outputs are averaged. There is at least one.
    fn networks(&self) -> &[Network];

    /// The model as an ensemble.
    fn to_ensemble(&self) -> Ensemble;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Network {}
    impl Sealed for super::Ensemble {}
    impl<T: Sealed> Sealed for &T {}
}

impl Model for Network {
    fn networks(&self) -> &[Network] {
        std::slice::from_ref(self)
    }

    fn to_ensemble(&self) -> Ensemble {
        self.clone().into()
    }
}

impl Model for Ensemble {
    fn networks(&self) -> &[Network] {
        &self.members
    }

    fn to_ensemble(&self) -> Ensemble {
        self.clone()
    }
}

impl<T: Model> Model for &T {
    fn networks(&self) -> &[Network] {
        (**self).networks()
    }

    fn to_ensemble(&self) -> Ensemble {
        (**self).to_ensemble()
    }
}

/// A network that was [loaded](Network::load) brings the calibration of its file.
impl From<Network> for Ensemble {
    fn from(net: Network) -> Self {
        Self { calibration: net.kept_calibration(), members: vec![net.keeping(None)] }
    }
}

impl Ensemble {
    /// Joins trained networks. They must agree in their columns, their loop and their longest delay.
    pub fn new(members: impl IntoIterator<Item = Network>) -> Result<Self> {
        let members = Vec::from_iter(members);
        let (first, others) = members.split_first().ok_or(Error::Empty { what: "members" })?;
        first.check()?;
        for (index, other) in (1..).zip(others) {
            if let Some(what) = difference(first, other)? {
                let reason = format!("members 0 and {index} of the ensemble differ in {what}");
                return Err(Error::network(reason));
            }
        }
        let calibration = others.is_empty().then(|| first.kept_calibration()).flatten();
        Ok(Self {
            members: members.into_iter().map(|net| net.keeping(None)).collect(),
            calibration,
        })
    }

    /// The networks. There is at least one.
    pub fn members(&self) -> &[Network] {
        &self.members
    }

    /// The first member, which shows what all share: the columns, the loop and the longest delay.
    pub fn first(&self) -> &Network {
        &self.members[0]
    }

    /// The networks, taken out. A lone one keeps the calibration, as from [`Network::load`].
    pub fn into_members(self) -> Vec<Network> {
        let mut calibration = self.calibration.filter(|_| self.members.len() == 1);
        self.members.into_iter().map(|net| net.keeping(calibration.take())).collect()
    }

    /// Its column names, if it was given any.
    pub fn schema(&self) -> Option<&Schema> {
        self.first().schema()
    }

    /// A classifier's labels.
    pub fn classes(&self) -> Option<Classes> {
        self.first().classes()
    }

    /// The weights and biases of all members together.
    pub fn num_weights(&self) -> usize {
        self.members.iter().map(Network::num_weights).sum()
    }

    /// The mean of the members' [`sim`](Network::sim).
    #[doc(alias = "predict")]
    pub fn sim(&self, x: impl Samples) -> Result<Array2<f64>> {
        mean_outputs(&self.members, x.samples())
    }

    /// The label with the highest mean probability for each row of `x`.
    pub fn classify(&self, x: impl Samples) -> Result<Vec<Option<String>>> {
        self.first().labels_of(self.sim(x)?)
    }

    /// The ensemble with each member fed its own outputs.
    pub fn closeloop(&self) -> Result<Self> {
        Ok(Self { calibration: self.calibration.clone(), ..self.map(Network::closeloop)? })
    }

    /// The ensemble with each member fed the measured targets.
    pub fn openloop(&self) -> Result<Self> {
        Ok(Self { calibration: self.calibration.clone(), ..self.map(Network::openloop)? })
    }

    /// The ensemble of what `change` makes of each member, such as [`Network::removedelay`].
    /// It is not calibrated.
    pub fn map(&self, change: impl FnMut(&Network) -> Result<Network>) -> Result<Self> {
        Self::new(self.members.iter().map(change).collect::<Result<Vec<_>>>()?)
    }
}

/// The first thing that keeps two networks from being averaged.
fn difference(a: &Network, b: &Network) -> Result<Option<&'static str>> {
    let (own, other) = (a.ready()?, b.ready()?);
    let agreements = [
        (own.input_columns() == other.input_columns(), "their number of inputs"),
        (own.output.columns() == other.output.columns(), "their number of outputs"),
        (a.schema == b.schema, "their column names"),
        (a.is_classifier() == b.is_classifier(), "whether they are classifiers"),
        (a.graph.output_feedback() == b.graph.output_feedback(), "their feedback loop"),
        (a.graph.depth() == b.graph.depth(), "their longest delay"),
        (a.graph.lead == b.graph.lead, "how far ahead they predict"),
    ];
    Ok(agreements.into_iter().find(|(same, _)| !same).map(|(_, what)| what))
}

pub(crate) fn mean_outputs(members: &[Network], x: ArrayView2<f64>) -> Result<Array2<f64>> {
    mean(members.iter().map(|net| net.sim(x)))
}

/// The sum of the tables, in order, over their number.
pub(crate) fn mean<D: ndarray::Dimension>(
    mut tables: impl ExactSizeIterator<Item = Result<ndarray::Array<f64, D>>>,
) -> Result<ndarray::Array<f64, D>> {
    let count = tables.len() as f64;
    let first = tables.next().ok_or(Error::Empty { what: "members" })??;
    let sum = tables.try_fold(first, |sum, table| table.map(|table| sum + table))?;
    Ok(if count > 1.0 { sum / count } else { sum })
}

/// The diagram of each kind of member, with their number.
impl fmt::Display for Ensemble {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let [only] = &self.members[..] {
            return only.fmt(f);
        }
        let (count, weights) = (self.members.len(), self.num_weights());
        write!(f, "the mean of {count} networks, with {weights} weights in all")?;
        if self.first().is_closed() {
            f.write_str("; each runs on its own outputs")?;
        }
        for kind in self.members.chunk_by(|a, b| a.graph == b.graph) {
            write!(f, "\n\n{} x {}", kind.len(), kind[0])?;
        }
        Ok(())
    }
}
