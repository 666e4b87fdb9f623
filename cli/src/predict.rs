//! Running a model on a table.

use shallownet::ndarray::{Array2, ArrayView2, s};
use shallownet::table::{Origin, Samples, Targets};
use shallownet::{Ensemble, EnsembleSimulation, Interval, Loop, Model, Network, Source};

use crate::data::schema_of;
use crate::fit::no_loop;
use crate::range::{MARGIN, notes_on_range, outside};
use crate::{Data, Error, PredictSettings, Result, Tables, classes};

/// The most values that `--horizon` may ask for.
const LONGEST_FORECAST: usize = 100_000_000;

/// A model's outputs for each row of a table, and for any steps past its end.
pub struct Predictions {
    /// The name of each output.
    pub names: Vec<String>,
    /// A row for each row read and each step forecast. NaN is no prediction.
    pub outputs: Array2<f64>,
    /// The lower and upper bounds of each output's interval, if one was asked for.
    pub bounds: Option<[Array2<f64>; 2]>,
    /// For a classifier, the name of its target and the label of each class.
    pub classes: Option<(String, Vec<String>)>,
    /// Where each row is in its file.
    pub origin: Origin,
    /// How the model was run, and what deserves a look.
    pub notes: Vec<String>,
}

/// Runs `model` on the only table of `tables`.
pub fn predict(
    model: &impl Model,
    tables: &Tables,
    settings: &PredictSettings,
) -> Result<Predictions> {
    if tables.recordings.len() > 1 {
        return Err(Error::usage("predict takes one DATA file"));
    }
    let model = &in_loop(model.to_ensemble(), settings.feedback)?;
    let net = model.first();
    if settings.interval.is_some() {
        require_intervals(model)?;
    }
    let (schema, has_loop) = (schema_of(net)?, net.graph().output_feedback().is_some());
    let targets = if has_loop { Targets::Optional } else { Targets::Ignored };
    let mut data = Data::for_model(net, tables, &settings.data, targets)?;
    let mut notes = data.notes();
    if settings.feedback.is_some() && !has_loop {
        notes.push(no_loop(net));
    }
    notes.extend(notes_on_range(model, &data)?);
    let Outputs { y: outputs, bounds } = if net.graph().is_dynamic() {
        run_series(model, &data, settings, &mut notes)?
    } else if settings.horizon > 0 {
        return Err(Error::usage(format!(
            "--horizon needs a network with delays, not {}",
            net.name()
        )));
    } else {
        let x = &data.recordings[0].inputs;
        let outputs = match settings.interval {
            Some(level) => model.interval(x, level).map(|Interval { y, lower, upper, .. }| {
                Outputs { y, bounds: Some([lower, upper]) }
            }),
            None => model.sim(x).map(|y| Outputs { y, bounds: None }),
        };
        outputs.map_err(|error| data.explain(error))?
    };
    let empty = outputs.column(0).iter().skip(net.graph().depth()).filter(|y| y.is_nan()).count();
    if empty > 0 && empty + net.graph().depth() == outputs.nrows() {
        return Err(Error::File(data.note_on_missing("no row has a prediction")));
    } else if empty > 0 {
        notes.push(data.note_on_missing(&format!("{empty} row(s) have no prediction")));
    }

    let schema = if net.schema().is_some() { &schema } else { data.schema() };
    let target = schema.targets[0].name.clone().filter(|_| schema.class_labels().is_some());
    let classes =
        classes::labels(net, schema).map(|labels| (target.unwrap_or("class".into()), labels));
    let names = schema.target_names();
    if classes.is_some()
        && names.len() > 1
        && schema.targets.iter().all(|t| t.name.is_none() && t.width() == 1)
    {
        notes.push(
            "the classes have no names, so they count from 0: class 0 is the output y1".into(),
        );
    }
    Ok(Predictions {
        names,
        outputs,
        bounds,
        classes,
        origin: data.recordings.remove(0).input_origin,
        notes,
    })
}

struct Outputs {
    y: Array2<f64>,
    bounds: Option<[Array2<f64>; 2]>,
}

/// Says why a `model` has no intervals, if it has none.
fn require_intervals(model: &Ensemble) -> Result<()> {
    let reason = if model.first().is_classifier() {
        "the model is a classifier, whose outputs are already probabilities"
    } else if !model.is_calibrated() {
        "the model holds no errors on unseen samples; fit it with --auto, or with a validation set"
    } else {
        return Ok(());
    };
    Err(Error::File(format!("there can be no --interval: {reason}")))
}

/// `net` in the loop that was asked for, with each output on the row that it predicts.
pub(crate) fn in_loop(net: Ensemble, wanted: Option<Loop>) -> Result<Ensemble> {
    let net = match net.first().graph().lead {
        0 => net,
        lead @ 1.. => net.map(|net| net.adddelay(lead.unsigned_abs()))?,
        lead => net.map(|net| net.removedelay(lead.unsigned_abs()))?,
    };
    with_loop(net, wanted)
}

/// `model` in the loop that was asked for, or else as it is.
pub fn with_loop(model: Ensemble, wanted: Option<Loop>) -> Result<Ensemble> {
    Ok(match wanted {
        Some(Loop::Open) => model.openloop()?,
        Some(Loop::Closed) => model.closeloop()?,
        None => model,
    })
}

fn run_series(
    model: &Ensemble,
    data: &Data,
    &PredictSettings { horizon, interval, .. }: &PredictSettings,
    notes: &mut Vec<String>,
) -> Result<Outputs> {
    let net = model.first();
    let (samples, depth) = (&data.recordings[0], net.graph().depth());
    let (x, t, rows) = (&samples.inputs, &samples.targets, samples.inputs.nrows());
    let future = future_inputs(net, samples, horizon)?;
    let is_known = |row: &usize| t.row(*row).iter().any(|target| !target.is_nan());
    let known = (0..rows).rfind(is_known).map_or(0, |last| last + 1);
    let feedback = net.graph().output_feedback();
    if known == 0 && (feedback == Some(Loop::Open) || x.ncols() == 0) {
        let hint = if x.ncols() == 0 { "" } else { "; --loop closed runs without them" };
        let files = data.files();
        return Err(Error::File(format!(
            "{files}: the model needs past targets, and none is given{hint}"
        )));
    }

    let mut y = Array2::from_elem((rows + horizon, t.ncols()), f64::NAN);
    let mut bounds = interval.map(|_| [y.clone(), y.clone()]);
    let mut lacks_bounds = false;
    let mut place = |from: usize, run: EnsembleSimulation| -> shallownet::Result<()> {
        let rows = s![from..from + run.y.nrows(), ..];
        y.slice_mut(rows).assign(&run.y);
        if let Some((level, [lower, upper])) = interval.zip(bounds.as_mut()) {
            let interval = match model.interval_around(&run, level) {
                // The model's errors are known for the other loop alone.
                Err(shallownet::Error::WrongKind { .. }) => None,
                interval => Some(interval?),
            };
            lacks_bounds |= interval.is_none();
            let unknown = Array2::from_elem(run.y.dim(), f64::NAN);
            lower.slice_mut(rows).assign(interval.as_ref().map_or(&unknown, |own| &own.lower));
            upper.slice_mut(rows).assign(interval.as_ref().map_or(&unknown, |own| &own.upper));
        }
        Ok(())
    };
    // Rows that only fill the delay lines are enough to forecast from.
    if rows != depth || horizon == 0 {
        let run = model.sim_series(&data.series(net)?[0]).map_err(|error| data.explain(error))?;
        place(depth, run)?;
    }
    notes.push(match feedback {
        Some(Loop::Open) => "open loop: each row is predicted one step ahead, from the targets before it".into(),
        Some(Loop::Closed) if (0..depth).any(|row| is_known(&row)) => {
            format!("closed loop: the model starts from the targets of the first {depth} row(s) and runs freely")
        }
        Some(Loop::Closed) => format!(
            "closed loop: the first {depth} row(s) have no targets, so the model starts from the middle of \
             their range and runs freely"
        ),
        None => format!("the first {depth} row(s) only fill the delays"),
    });

    let mut forecast = |from: usize, inputs: ArrayView2<f64>| -> shallownet::Result<()> {
        place(from, model.forecast((x.slice(s![..from, ..]), t.slice(s![..from, ..])), inputs)?)
    };
    let too_short = |error: &_| matches!(error, shallownet::Error::SeriesTooShort { .. });
    if feedback == Some(Loop::Open) && known < rows {
        let has_gap = |row: &usize| x.row(*row).iter().any(|input| input.is_nan());
        let end = (known..rows).find(has_gap).unwrap_or(rows);
        match forecast(known, x.slice(s![known..end, ..])) {
            Ok(()) => {
                let place = samples.input_origin.row(known);
                notes.push(format!(
                    "{place}: the targets have ended, so from here the model runs freely"
                ));
            }
            // These rows are counted among those without a prediction.
            Err(error) if too_short(&error) => {}
            Err(error) => return Err(data.explain(error)),
        }
    }
    if horizon > 0 {
        forecast(rows, future.view()).map_err(|error| match too_short(&error) {
            true => Error::File(format!(
                "{}: a forecast needs the last {depth} row(s) to be complete",
                data.files()
            )),
            false => data.explain(error),
        })?;
        notes
            .push(format!("the last {horizon} row(s) are a forecast from the latest known values"));
    }
    let free = match feedback {
        Some(Loop::Closed) => 0,
        Some(Loop::Open) => known,
        None => y.nrows(),
    };
    if lacks_bounds {
        notes.push(
            "rows that are run in the other loop have no interval; fit the model again".into(),
        );
    }
    let strayed = outside(y.slice(s![free.., ..]), net.output_scaler()?.ranges(), MARGIN).next();
    notes.extend(strayed.map(|(row, _)| {
        format!(
            "at step {} the free run is well outside the range of the training targets",
            free + row + 1
        )
    }));
    Ok(Outputs { y, bounds })
}

/// Inputs for the steps past the last row. They are never read, as every input is delayed that long.
fn future_inputs(net: &Network, samples: &Samples, horizon: usize) -> Result<Array2<f64>> {
    let longest = LONGEST_FORECAST / samples.targets.ncols();
    if horizon > longest {
        return Err(Error::usage(format!("--horizon can be at most {longest}")));
    }
    let links = net.graph().layers.iter().flat_map(|layer| &layer.links);
    let delays = links.filter(|link| matches!(link.source, Source::Input(_)));
    match delays.flat_map(|link| link.delays.taps()).min() {
        Some(shortest) if horizon > shortest => Err(Error::File(format!(
            "the model needs its inputs, which reach {shortest} step(s) past the last row, not \
             {horizon}; to forecast further, add rows with the future inputs and empty targets"
        ))),
        _ => Ok(Array2::zeros((horizon, samples.inputs.ncols()))),
    }
}
