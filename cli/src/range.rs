//! Where a model is asked about values that it was not trained on.

use shallownet::ndarray::{ArrayView2, s};
use shallownet::table::{Origin, Samples};
use shallownet::{Ensemble, Loop};

use crate::{Data, Result};

/// New samples from the same source often lie outside the old ones' range by less than this share.
pub(crate) const MARGIN: f64 = 0.1;

/// Each row that has a value outside its column's range by over `margin` times the range's width,
/// with the first such column.
pub(crate) fn outside<'a>(
    table: ArrayView2<'a, f64>,
    ranges: &[Option<[f64; 2]>],
    margin: f64,
) -> impl Iterator<Item = (usize, usize)> + use<'a> {
    let widened = |range: &Option<[f64; 2]>| match *range {
        Some([low, high]) => [low - margin * (high - low), high + margin * (high - low)],
        None => [f64::NEG_INFINITY, f64::INFINITY],
    };
    let bounds: Vec<_> = ranges.iter().map(widened).collect();
    table.into_outer_iter().enumerate().filter_map(move |(row, values)| {
        let is_outside = |(column, [low, high]): (usize, &[f64; 2])| {
            values[column] < *low || values[column] > *high
        };
        Some((row, bounds.iter().take(values.len()).enumerate().position(is_outside)?))
    })
}

/// Notes on the rows where the model extrapolates. Targets that it is fed count as inputs.
pub(crate) fn notes_on_range(model: &Ensemble, data: &Data) -> Result<Vec<String>> {
    let (net, ranges) = (model.first(), model.input_ranges()?);
    let mut notes = vec![note_on_range(data, data.inputs().view(), &ranges, |s| &s.input_origin)];
    if net.graph().output_feedback() == Some(Loop::Open) {
        let ranges = net.output_scaler()?.ranges();
        notes.push(note_on_range(data, data.targets().view(), ranges, |s| &s.target_origin));
    }
    Ok(notes.into_iter().flatten().collect())
}

fn note_on_range(
    data: &Data,
    x: ArrayView2<f64>,
    ranges: &[Option<[f64; 2]>],
    origin: fn(&Samples) -> &Origin,
) -> Option<String> {
    let all = Vec::from_iter(outside(x, ranges, 0.0));
    let is_far = |&(row, _): &(usize, usize)| {
        outside(x.slice(s![row..=row, ..]), ranges, MARGIN).next().map(|(_, column)| (row, column))
    };
    let far = Vec::from_iter(all.iter().filter_map(is_far));
    let extent = match (far.len(), all.len() - far.len()) {
        (0, near) => format!("{near} row(s) have a value just outside the training range"),
        (far, _) => format!(
            "{far} row(s) have a value well outside the training range, where the model is unreliable"
        ),
    };
    let more = match all.len() - far.len() {
        near if near > 0 && !far.is_empty() => format!(", and {near} more just outside it"),
        _ => String::new(),
    };
    far.first().or(all.first()).map(|&(row, column)| {
        let ([low, high], value) = (ranges[column].unwrap_or_default(), x[[row, column]]);
        let (samples, row) = data.locate(row);
        format!(
            "{extent}{more}; the first is {value:?}, against {low:?} to {high:?}, at {}",
            origin(samples).cell(row, column)
        )
    })
}
