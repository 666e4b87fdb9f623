//! Samples or recordings in one table, and parts of them.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};

use super::fitted::side_by_side;
use super::network::Network;
use super::series::{Series, preparets};
use crate::data::samples::{check_columns, check_pair, inputs_for};
use crate::error::{Error, Result};

/// Inputs and targets: loose samples, or recordings end to end.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub x: Array2<f64>,
    pub t: Array2<f64>,
    /// The rows of each recording. Loose samples have none.
    pub recordings: Vec<Range<usize>>,
}

impl Part {
    /// The recordings, checked and laid end to end. Unless they are `series`, their rows are loose.
    pub fn joined(recordings: &[(ArrayView2<f64>, ArrayView2<f64>)], series: bool) -> Result<Self> {
        let (mut inputs, mut targets, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        let mut end = 0;
        for (x, t) in recordings {
            let x = inputs_for(x.view(), t.nrows());
            check_pair(x, t.view())?;
            inputs.push(x);
            targets.push(t.view());
            check_columns("every recording's inputs", x, inputs[0].ncols())?;
            check_columns("every recording's targets", t.view(), targets[0].ncols())?;
            rows.extend(series.then(|| end..end + t.nrows()));
            end += t.nrows();
        }
        let join = |parts: &[ArrayView2<f64>]| {
            concatenate(Axis(0), parts).map_err(|_| Error::Empty { what: "recordings" })
        };
        Ok(Self { x: join(&inputs)?, t: join(&targets)?, recordings: rows })
    }

    /// These rows alone. In a series, each stretch of them becomes a recording.
    pub fn subset(&self, rows: &[usize]) -> Self {
        let pick = |table: &Array2<f64>| {
            Array2::from_shape_fn((rows.len(), table.ncols()), |(k, j)| table[[rows[k], j]])
        };
        let own = if self.recordings.is_empty() { Vec::new() } else { self.stretches(rows) };
        let recordings = side_by_side(own.iter().map(Range::len)).collect();
        Self { x: pick(&self.x), t: pick(&self.t), recordings }
    }

    /// The stretches of consecutive `rows` that lie within one recording.
    pub fn stretches(&self, rows: &[usize]) -> Vec<Range<usize>> {
        let stretches = rows.chunk_by(|&a, &b| a + 1 == b && self.start_of_recording(b) != b);
        stretches.map(|stretch| stretch[0]..stretch[0] + stretch.len()).collect()
    }

    /// The first row of the recording that holds `row`.
    pub fn start_of_recording(&self, row: usize) -> usize {
        self.recordings[self.recordings.partition_point(|rows| rows.end <= row)].start
    }

    /// The rows that `net` predicts: all but those that only fill its delay lines.
    pub fn samples(&self, net: &Network) -> Vec<usize> {
        if self.recordings.is_empty() {
            return (0..self.t.nrows()).collect();
        }
        let depth = net.graph.depth();
        self.recordings.iter().flat_map(|rows| rows.clone().skip(depth)).collect()
    }

    /// The `rows` as a recording for `net`.
    pub fn recording(&self, net: &Network, rows: Range<usize>) -> Result<Series> {
        preparets(net, self.x.slice(s![rows.clone(), ..]), self.t.slice(s![rows, ..]))
    }

    /// The recordings that outlast the delays of `net`.
    pub fn long_enough(&self, net: &Network) -> impl Iterator<Item = Range<usize>> {
        let depth = net.graph.depth();
        self.recordings.iter().filter(move |rows| rows.len() > depth).cloned()
    }

    pub fn series(&self, net: &Network) -> Result<Vec<Series>> {
        let series = self.long_enough(net).map(|rows| self.recording(net, rows));
        let series = series.collect::<Result<Vec<_>>>()?;
        let steps = self.recordings.iter().map(Range::len).max().unwrap_or(0);
        let needed = net.graph.depth() + 1;
        if series.is_empty() { Err(Error::SeriesTooShort { steps, needed }) } else { Ok(series) }
    }
}
