//! Sizing and scaling a network from data, and drawing its first weights.

use ndarray::{ArrayView2, s};

use super::fitted::{Fitted, side_by_side};
use super::network::Network;
use crate::data::random::{Purpose, Random};
use crate::data::samples::{check_columns, check_pair, inputs_for};
use crate::data::{Extremes, Samples, Scaler};
use crate::error::{Error, Result};

/// The extremes of every column over some samples.
pub(super) struct Survey {
    pub inputs: Vec<Extremes>,
    pub targets: Vec<Extremes>,
}

impl Survey {
    pub fn new(x: ArrayView2<f64>, t: ArrayView2<f64>, rows: impl Iterator<Item = usize>) -> Self {
        let rows = Vec::from_iter(rows);
        Self { inputs: Extremes::of_columns(x, &rows), targets: Extremes::of_columns(t, &rows) }
    }

    pub fn require_values(&self, among: &'static str) -> Result<()> {
        Extremes::require_values(&self.inputs, "inputs", among)?;
        Extremes::require_values(&self.targets, "targets", among)
    }
}

/// # Configuration
impl Network {
    /// Sizes the network for these inputs and targets, fits its scaling and draws its first weights.
    ///
    /// Training does this by itself, on the training samples alone. It does so again after an
    /// explicit `configure`, as long as the weights are still the first ones, so nothing leaks.
    pub fn configure(&mut self, x: impl Samples, t: impl Samples) -> Result<()> {
        self.configure_views(x.samples(), t.samples())
    }

    fn configure_views(&mut self, x: ArrayView2<f64>, t: ArrayView2<f64>) -> Result<()> {
        let x = inputs_for(x, t.nrows());
        check_pair(x, t)?;
        let survey = Survey::new(x, t, 0..x.nrows());
        survey.require_values("every sample")?;
        self.attempt(|net| net.configure_on(x, t, &Vec::from_iter(0..x.nrows()), &survey))
    }

    /// Configures the network with scaling that is already fitted: one scaler for each input, and
    /// one for the targets. It is for entering a known network by hand.
    pub fn configure_with(&mut self, inputs: impl Into<Vec<Scaler>>, output: Scaler) -> Result<()> {
        self.attempt(|net| net.adopt(inputs.into(), output))
    }

    /// Draws fresh weights, for a restart. The split stays as it is.
    pub fn init(&mut self) -> Result<()> {
        self.check()?;
        self.restarts = self.restarts.wrapping_add(1);
        self.draw_weights();
        Ok(())
    }

    pub(super) fn configure_on(
        &mut self,
        x: ArrayView2<f64>,
        t: ArrayView2<f64>,
        rows: &[usize],
        survey: &Survey,
    ) -> Result<()> {
        self.suit_output_to(t.ncols());
        let widths = self.graph.input_columns.clone().unwrap_or_else(|| vec![x.ncols()]);
        check_columns(
            "inputs",
            x,
            side_by_side(widths.iter().copied()).last().map_or(0, |last| last.end),
        )?;
        let fit = |columns: std::ops::Range<usize>| {
            let (table, extremes) = (x.slice(s![.., columns.clone()]), &survey.inputs[columns]);
            Scaler::fit_rows(&self.settings.input_processing, table, rows, extremes)
        };
        let inputs = side_by_side(widths.into_iter()).map(fit).collect::<Result<_>>()?;
        let output = Scaler::fit_rows(
            &self.settings.output_processing(&self.graph),
            t,
            rows,
            &survey.targets,
        )?;
        self.adopt(inputs, output)
    }

    fn adopt(&mut self, inputs: Vec<Scaler>, output: Scaler) -> Result<()> {
        if output.columns() == 0 {
            return Err(Error::Empty { what: "target columns" });
        }
        let fitted = Fitted::new(&self.graph, inputs, output)?;
        self.check_schema(fitted.input_columns(), fitted.output.columns())?;
        self.fitted = Some(fitted);
        self.draw_weights();
        Ok(())
    }

    /// The seed, which is drawn on first use so that copies of a new network get different ones.
    pub(super) fn settled_seed(&mut self) -> u64 {
        *self.seed.get_or_insert_with(Random::fresh_seed)
    }

    pub(super) fn draw_weights(&mut self) {
        let Some(fitted) = self.fitted.take() else { return };
        let mut random = Random::new(self.settled_seed(), Purpose::Weights, self.restarts);
        let weights = fitted.first_weights(self.settings.initializer(), &mut random);
        self.fitted = Some(Fitted { weights, untouched: true, ..fitted });
    }

    pub(super) fn redraw_if_untouched(&mut self) {
        if self.fitted.as_ref().is_some_and(|fitted| fitted.untouched) {
            self.draw_weights();
        }
    }
}
