//! The given signals of a network that is not recurrent, scaled, a block of samples at a time.

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::Array2;

use super::fitted::{Fitted, Given};
use crate::data::gather::gather;
use crate::data::samples::acceptable;
use crate::graph::{Plan, Taps};
use crate::kernel::Row;

pub(super) struct Feeder<'a> {
    fitted: &'a Fitted,
    given: Given<'a>,
    /// The network as a static one. With delays, its given signals are the lagged columns.
    pub plan: Cow<'a, Plan>,
    pub taps: Option<Arc<Taps>>,
}

impl<'a> Feeder<'a> {
    pub fn new<'d: 'a>(fitted: &'a Fitted, Given { x, measured }: Given<'d>) -> Self {
        let given = Given { x: x.reborrow(), measured: measured.reborrow() };
        if fitted.plan.depth == 0 {
            return Self { fitted, given, plan: Cow::Borrowed(&fitted.plan), taps: None };
        }
        let (plan, feeds) = fitted.plan.on_lagged_columns();
        let mut signals = Array2::zeros((fitted.plan.given - 1, given.x.nrows()));
        fitted.scale_given(given, signals.view_mut().reversed_axes());
        Self {
            fitted,
            given,
            plan: Cow::Owned(plan),
            taps: Some(Arc::new(Taps { signals, feeds })),
        }
    }

    /// Writes the signals of the `picked` rows to `out`. False if it met a value that
    /// `check_values` refuses: looking for one here saves a pass over the data.
    pub fn load(&self, picked: &[usize], out: &mut [Row], scratch: &mut Vec<Row>) -> bool {
        if let Some(taps) = &self.taps {
            taps.load(picked, out);
            return true;
        }
        let mut valid = true;
        for (scaler, table, slots) in self.fitted.given_tables(self.given) {
            gather(table, picked, scratch);
            valid &= acceptable(scratch, picked.len());
            scaler.apply_to_block(scratch);
            for (out, row) in out[slots].iter_mut().zip(&*scratch) {
                out[..picked.len()].copy_from_slice(&row[..picked.len()]);
            }
        }
        valid
    }
}
