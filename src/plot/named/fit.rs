//! The function that a network has learnt, among its samples.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis as Along, s};

use super::chart::{Chart, Group, Output, arranged, share};
use crate::data::samples::{check_pair, check_shape};
use crate::data::{Column, Samples, Schema};
use crate::error::{Error, Result};
use crate::model::{Model, Network, mean, mean_outputs};
use crate::plot::values::Extent;
use crate::plot::{Axis, Color, Figure, Mark, Plot};

const CURVE_POINTS: usize = 601;
const SLICE_POINTS: usize = 81;
/// Where not all slices are shown, they are chosen on this many points each.
const TRIAL_POINTS: usize = 7;
/// Each trial costs as much as there are inputs, so only this many of the steepest are tried.
const MOST_TRIALS: usize = 200;
const MOST_SLICES: usize = 16;
const MOST_DOTS: usize = 400;
/// Medians are taken over about this many samples at most.
const MEDIAN_SAMPLES: usize = 10_000;

/// The output of a static network against its input, with the targets and errors.
///
/// With several inputs there is a slice along each, or along the 16 that move the output most,
/// with the others held at their medians or commonest categories. Each dot is then the slice plus
/// one sample's error (a partial residual), so a pattern in the dots is something not learnt.
pub fn plotfit<'a>(net: &'a impl Model, x: impl Samples + 'a, t: impl Samples + 'a) -> Chart<'a> {
    fit_of_mean(net.networks(), x, t)
}

/// [`plotfit`] for the mean of these networks.
pub fn fit_of_mean<'a>(
    members: &'a [Network],
    x: impl Samples + 'a,
    t: impl Samples + 'a,
) -> Chart<'a> {
    let net = &members[0];
    let chart = Chart::new(move |options| {
        let (x, t) = (x.samples(), t.samples());
        if net.graph().is_dynamic() {
            let reason = "is for networks without delays; use `plotresponse`";
            return Err(Error::WrongKind { call: "plotfit", reason });
        }
        check_pair(x, t)?;
        let y = mean_outputs(members, x)?;
        check_shape("the targets", t, y.dim())?;
        let (outputs, groups) = (options.shown(t)?, options.groups(t.nrows())?);
        let names = options.input_names(x.ncols())?;
        let fit = Fit { members, x: x.view(), t: t.view(), y, outputs, groups };
        match &names[..] {
            [only] => fit.curves(only),
            _ => {
                let unnamed = Schema::unnamed(x.ncols(), 0);
                fit.slices(&features(options.schema.as_ref().unwrap_or(&unnamed)))
            }
        }
    });
    net.schema().into_iter().fold(chart, Chart::columns)
}

struct Fit<'a> {
    members: &'a [Network],
    x: ArrayView2<'a, f64>,
    t: ArrayView2<'a, f64>,
    y: Array2<f64>,
    outputs: Vec<Output>,
    groups: Vec<Group>,
}

/// One column of the user's table, which is several inputs if it is categorical.
struct Feature {
    label: String,
    inputs: Range<usize>,
    is_categorical: bool,
}

/// The outputs as one feature takes each `grid` value.
struct Slice<'a> {
    feature: &'a Feature,
    grid: Array1<f64>,
    y: Array2<f64>,
}

impl Fit<'_> {
    fn curves(&self, input: &str) -> Result<Figure> {
        let x = self.x.column(0);
        let grid = spanning(Extent::of(x), CURVE_POINTS);
        let curve = mean_outputs(self.members, grid.samples())?;
        let mut panels = Vec::new();
        for output in &self.outputs {
            let (t, y) = (self.t.column(output.column), self.y.column(output.column));
            let errors = &t - &y;
            let dots = |group: &Group, values: ArrayView1<f64>| {
                Mark::scatter(group.pick(x), group.pick(values)).color(group.color)
            };
            let curve = Mark::line(&grid, curve.column(output.column));
            let fit = Plot::new(input, output.name_or("Output and target"))
                .marks((x.len() <= MOST_DOTS).then(|| Mark::segments(x, t, y)))
                .marks(self.groups.iter().map(|set| dots(set, t).name(set.label("Target"))))
                .mark(curve.name("Network").color(Color::INK));
            let errors = Plot::new(input, "Target − output")
                .mark(Mark::horizontal(0.0))
                .marks(self.groups.iter().map(|group| dots(group, errors.view())));
            panels.extend([fit, errors]);
        }
        let height = 40 + 230 * panels.len() as u32;
        let title = share(self.outputs.len(), self.t.ncols(), "outputs");
        Ok(Figure::column(panels).size(640, height).title(title))
    }

    fn slices<'f>(&self, features: &'f [Feature]) -> Result<Figure> {
        let (centre, mut ranges) = (self.centre(features), vec![Extent::EMPTY; self.x.ncols()]);
        for row in self.x.rows() {
            ranges.iter_mut().zip(row).for_each(|(range, value)| range.extend([value]));
        }
        let slice = |own: &'f Feature, points| {
            self.slice(own, &centre, spanning(ranges[own.inputs.start], points))
        };
        let each = if self.outputs.len() == 1 { MOST_SLICES } else { 4 }.min(features.len());
        let slopes =
            mean(self.members.iter().map(|net| net.jacobian(centre.view().insert_axis(Along(0)))));
        let mut panels = Vec::new();
        for output in &self.outputs {
            let steepness = |own: &'f Feature| {
                let Ok(slopes) = &slopes else { return Ok(0.0) };
                let rise = |i: usize| slopes[[0, output.column, i]].abs() * ranges[i].width();
                Ok(own.inputs.clone().map(rise).sum())
            };
            let swing =
                |own| Ok(Extent::of(slice(own, TRIAL_POINTS)?.y.column(output.column)).width());
            let chosen =
                largest(largest(Vec::from_iter(features), MOST_TRIALS, &steepness)?, each, &swing)?;
            let slices = chosen.into_iter().map(|own| slice(own, SLICE_POINTS));
            panels.extend(self.panels(&slices.collect::<Result<Vec<_>>>()?, output));
        }

        let samples: usize = self.groups.iter().map(|group| group.rows.len()).sum();
        let cuts = [
            share(each, features.len(), "inputs"),
            share(self.outputs.len(), self.t.ncols(), "outputs"),
            if samples > MOST_DOTS { "some of the samples".into() } else { String::new() },
        ];
        let cuts = cuts.iter().filter(|cut| !cut.is_empty());
        let title = "Slices through the medians, with partial residuals".to_string();
        let title = cuts.fold(title, |title, cut| format!("{title}; {cut}"));
        let count = panels.len() as u32;
        Ok(match self.outputs.len() {
            1 if count <= 9 => arranged(panels),
            1 => Figure::grid(4, panels).size(1040, 70 + 200 * count.div_ceil(4)),
            rows => {
                Figure::grid(each, panels).size(260 * each.max(2) as u32, 70 + 220 * rows as u32)
            }
        }
        .title(title))
    }

    fn centre(&self, features: &[Feature]) -> Array1<f64> {
        let x = self.x.slice(s![..;self.x.nrows().div_ceil(MEDIAN_SAMPLES), ..]);
        let known = |input| x.column(input).into_iter().copied().filter(|value| !value.is_nan());
        let mut centre = Array1::zeros(x.ncols());
        for Feature { inputs, is_categorical, .. } in features {
            if *is_categorical {
                let count = |&input: &usize| known(input).filter(|&value| value > 0.5).count();
                inputs.clone().max_by_key(count).into_iter().for_each(|input| centre[input] = 1.0);
            } else {
                let mut values: Vec<_> = known(inputs.start).collect();
                let middle = values.len() / 2;
                centre[inputs.start] = match values.is_empty() {
                    true => f64::NAN,
                    false => *values.select_nth_unstable_by(middle, f64::total_cmp).1,
                };
            }
        }
        centre
    }

    fn slice<'a>(
        &self,
        feature: &'a Feature,
        centre: &Array1<f64>,
        numbers: Array1<f64>,
    ) -> Result<Slice<'a>> {
        let Feature { inputs, is_categorical, .. } = feature;
        let grid = match is_categorical {
            true => (1..=inputs.len()).map(|number| number as f64).collect(),
            false => numbers,
        };
        let rows = centre.to_vec().repeat(grid.len());
        let mut x =
            Array2::from_shape_vec((grid.len(), centre.len()), rows).expect("rows are whole");
        let mut own = x.slice_mut(s![.., inputs.clone()]);
        match is_categorical {
            true => own.assign(&Array2::eye(inputs.len())),
            false => own.column_mut(0).assign(&grid),
        }
        Ok(Slice { feature, y: mean_outputs(self.members, x.view())?, grid })
    }

    /// The panels of one output, on one scale.
    fn panels(&self, slices: &[Slice], output: &Output) -> Vec<Plot> {
        let errors = &self.t.column(output.column) - &self.y.column(output.column);
        let samples: usize = self.groups.iter().map(|group| group.rows.len()).sum();
        let thin = |group| thinned(group, samples.div_ceil(MOST_DOTS), errors.view());
        let groups: Vec<_> = self.groups.iter().map(thin).collect();
        let mut range = Extent::EMPTY;
        let marks = |slice: &Slice| {
            let curve = slice.y.column(output.column);
            range.extend(curve);
            let mut marks = Vec::new();
            for group in &groups {
                let x: Vec<_> =
                    group.rows.iter().map(|&row| slice.place(self.x.row(row))).collect();
                let residual = |(&x, error): (&f64, f64)| slice.at(x, curve) + error;
                let y: Vec<_> = x.iter().zip(group.pick(errors.view())).map(residual).collect();
                range.extend(&y);
                let name = group.name_or("Slice + error");
                marks.push(Mark::scatter(x, y).name(name).color(group.color));
            }
            let (x, y): (Vec<_>, Vec<_>) = match slice.feature.is_categorical {
                true => {
                    let level = |(x, &y): (&f64, &f64)| [-0.3, 0.3, f64::NAN].map(|d| (x + d, y));
                    slice.grid.iter().zip(curve).flat_map(level).unzip()
                }
                false => (slice.grid.to_vec(), curve.to_vec()),
            };
            marks.push(Mark::line(x, y).name("Network").color(Color::INK));
            marks
        };
        let marks: Vec<_> = slices.iter().map(marks).collect();
        let y = Axis::new(output.name_or("Output")).include(range.min).include(range.max);
        let panel = |(slice, marks): (&Slice, Vec<Mark>)| {
            let x = Axis::new(&slice.feature.label);
            Plot::new(if slice.feature.is_categorical { x.integer() } else { x }, y.clone())
                .marks(marks)
        };
        slices.iter().zip(marks).map(panel).collect()
    }
}

impl Slice<'_> {
    /// Where a sample lies along this slice.
    fn place(&self, sample: ArrayView1<f64>) -> f64 {
        let mut inputs = self.feature.inputs.clone();
        match self.feature.is_categorical {
            true => inputs.position(|i| sample[i] > 0.5).map_or(f64::NAN, |index| self.grid[index]),
            false => sample[inputs.start],
        }
    }

    /// `curve` at `x`, by linear interpolation.
    fn at(&self, x: f64, curve: ArrayView1<f64>) -> f64 {
        let last = self.grid.len() - 1;
        let place = (x - self.grid[0]) / (self.grid[last] - self.grid[0]) * last as f64;
        let (place, below) = (place.max(0.0), (place as usize).min(last));
        curve[below] + (place - below as f64) * (curve[last.min(below + 1)] - curve[below])
    }
}

/// All the `features` in their order, or else the `count` with the largest `size`.
fn largest<'f>(
    features: Vec<&'f Feature>,
    count: usize,
    size: &dyn Fn(&'f Feature) -> Result<f64>,
) -> Result<Vec<&'f Feature>> {
    if features.len() <= count {
        return Ok(features);
    }
    let sized = features.into_iter().map(|own| Ok((size(own)?.max(0.0), own)));
    let mut sized = sized.collect::<Result<Vec<_>>>()?;
    sized.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(sized[..count].iter().map(|own| own.1).collect())
}

fn spanning(range: Extent, points: usize) -> Array1<f64> {
    match range.is_empty() {
        true => Array1::from_elem(points, f64::NAN),
        false => Array1::linspace(range.min, range.max, points),
    }
}

fn features(schema: &Schema) -> Vec<Feature> {
    let mut start = 0;
    let feature = |(index, column): (usize, &Column)| {
        let mut label = column.name.clone().unwrap_or_else(|| format!("x{}", index + 1));
        for (index, category) in column.categories().into_iter().flatten().enumerate() {
            label += &format!("{} {} {category}", if index == 0 { ':' } else { ',' }, index + 1);
        }
        let inputs = start..start + column.width();
        start = inputs.end;
        Feature { label, inputs, is_categorical: column.categories().is_some() }
    };
    schema.inputs.iter().enumerate().filter(|(_, column)| column.width() > 0).map(feature).collect()
}

/// Every `step`th sample, and those with the lowest and highest errors.
fn thinned(group: &Group, step: usize, errors: ArrayView1<f64>) -> Group {
    let scored = || group.rows.iter().copied().filter(|&row| !errors[row].is_nan());
    let order = |a: &usize, b: &usize| errors[*a].total_cmp(&errors[*b]);
    let extremes = scored().min_by(order).into_iter().chain(scored().max_by(order));
    let mut rows: Vec<_> = scored().step_by(step).chain(extremes).collect();
    rows.sort_unstable();
    rows.dedup();
    Group { rows, ..*group }
}
