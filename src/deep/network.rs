//! The network: its layers and what it has learnt.

use std::fmt;
use std::sync::Arc;

use ndarray::{ArrayRef, Dimension};

use super::batch::Batch;
use super::layer::DeepLayer;
use super::loss::Loss;
use super::observations::Labelled;
use super::options::MEMORY_LIMIT;
use super::plan::{Placed, Plan};
use super::predictor::Predictor;
use super::state::State;
use crate::data::random::{Purpose, Random};
use crate::error::{Error, Result, dimensions};

/// A list of layers and, once it is trained, their weights. It prints as a table of the layers.
#[derive(Clone)]
pub struct DeepNetwork {
    pub(crate) plan: Arc<Plan>,
    state: Option<State>,
    /// It is replaced whenever the state changes.
    pub(super) predictor: Arc<Predictor>,
}

/// Checks that the `layers` fit together, and makes an untrained network of them.
pub fn dlnetwork(layers: impl IntoIterator<Item = DeepLayer>) -> Result<DeepNetwork> {
    Ok(DeepNetwork::new(Plan::new(&Vec::from_iter(layers))?.into(), None))
}

impl DeepNetwork {
    pub(super) fn new(plan: Arc<Plan>, state: Option<State>) -> Self {
        Self { plan, state, predictor: Arc::default() }
    }

    /// The number of weights, biases, scales and offsets.
    pub fn num_learnables(&self) -> usize {
        self.plan.layers.iter().map(Placed::learnables).sum()
    }

    /// The sizes of one sample: height, width and channels, or the number of features.
    pub fn input_size(&self) -> Vec<usize> {
        self.plan.input().dims()
    }

    /// The same for one prediction.
    pub fn output_size(&self) -> Vec<usize> {
        self.plan.output().dims()
    }

    /// Every learnable, layer by layer, in the order of PyTorch's `parameters_to_vector`.
    ///
    /// A convolution or a fully connected layer has its weights, as outputs × channels × height ×
    /// width, and then its biases. Batch normalisation has its scales and then its offsets.
    pub fn learnables(&self) -> Result<Vec<f32>> {
        Ok(self.unpack(&self.trained()?.stored))
    }

    /// Replaces the [`learnables`](Self::learnables). The scaling and the statistics stay, and an
    /// untrained network gets none. [`trainnet`](super::trainnet) then goes on from here, and with
    /// `max_epochs(0)` it only finds the statistics of batch normalisation for these learnables.
    pub fn set_learnables(&mut self, values: &[f32]) -> Result<()> {
        let (expected, found) = (self.num_learnables(), values.len());
        if expected != found {
            return Err(Error::Count { what: "learnables", expected, found });
        }
        if let Some(row) = values.iter().position(|value| !value.is_finite()) {
            let (value, allowed) = (values[row].to_string(), "they must be finite");
            return Err(Error::Value { what: "the learnables", row, column: 0, value, allowed });
        }
        let plan = self.plan.clone();
        let state = self.state_mut();
        for (place, &value) in plan.layers.iter().flat_map(Placed::places).zip(values) {
            state.stored[place] = value;
        }
        Ok(())
    }

    /// The loss on one batch, and its gradient in the order of [`learnables`](Self::learnables).
    ///
    /// Both are as training sees them: on scaled responses, with the batch's own statistics, and
    /// with dropout, whose choice follows from `x`.
    #[doc(alias = "dlgradient")]
    pub fn gradient(
        &self,
        x: &ArrayRef<f32, impl Dimension>,
        t: &ArrayRef<f32, impl Dimension>,
        loss: Loss,
    ) -> Result<(f64, Vec<f32>)> {
        self.gradient_on(
            &Labelled::new(&self.plan, x.view().into_dyn(), t.view().into_dyn())?,
            loss,
        )
    }

    fn gradient_on(&self, data: &Labelled, loss: Loss) -> Result<(f64, Vec<f32>)> {
        let state = self.trained()?;
        loss.check(&self.plan, data)?;
        let mut batch = Batch::new(&self.plan, state, loss, data.len(), None, MEMORY_LIMIT)?;
        // FNV-1a, a value at a time.
        let mix = |hash: u64, value: &f32| {
            (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01B3)
        };
        let mut random = Random::new(data.x.values().iter().fold(0, mix), Purpose::Shuffle, 1);
        let picked = Vec::from_iter(0..data.len());
        let value = batch.differentiate(state, data, &picked, &mut random).training;
        if !value.is_finite() {
            return Err(Error::StartOverflows);
        }
        Ok((value, self.unpack(&batch.gradient)))
    }

    fn unpack(&self, stored: &[f32]) -> Vec<f32> {
        self.plan.layers.iter().flat_map(Placed::places).map(|place| stored[place]).collect()
    }

    pub(crate) fn trained(&self) -> Result<&State> {
        self.state.as_ref().ok_or_else(|| {
            Error::network("it has no weights yet; use the network that `trainnet` returns")
        })
    }

    /// An untrained network gets a blank one.
    pub(super) fn state_mut(&mut self) -> &mut State {
        self.predictor = Arc::default();
        self.state.get_or_insert_with(|| State::blank(&self.plan))
    }

    fn layers(&self) -> Vec<DeepLayer> {
        self.plan.layers.iter().map(|placed| placed.layer).collect()
    }
}

impl PartialEq for DeepNetwork {
    fn eq(&self, other: &Self) -> bool {
        self.layers() == other.layers() && self.state == other.state
    }
}

impl fmt::Debug for DeepNetwork {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("DeepNetwork");
        fields.field("layers", &self.layers()).field("trained", &self.state.is_some()).finish()
    }
}

impl fmt::Display for DeepNetwork {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let layers = &self.plan.layers;
        let width = layers.iter().map(|placed| placed.layer.to_string().len()).fold(5, usize::max);
        writeln!(f, "    {:<width$}  {:>15}  learnables", "layer", "output")?;
        for (number, placed) in (1..).zip(layers) {
            write!(f, "{number:>2}  {:<width$}  {:>15}", placed.layer, dimensions(&placed.dims()))?;
            match placed.learnables() {
                0 => writeln!(f)?,
                count => writeln!(f, "  {count:>10}")?,
            }
        }
        write!(f, "    {:<width$}  {:>27}", "total", self.num_learnables())
    }
}
