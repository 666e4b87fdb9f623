//! Scoring a model on other data.

use shallownet::analysis::scores;
use shallownet::table::Targets;
use shallownet::{Ensemble, Model};

use crate::predict::in_loop;
use crate::range::notes_on_range;
use crate::summary::Scorer;
use crate::{Data, DataSettings, Error, Result, Tables, TestSummary};

/// A model's scores, and the samples behind them.
pub struct Test {
    /// The figures that `test` prints.
    pub summary: TestSummary,
    /// The model as it was scored, with any shift in time undone.
    pub net: Ensemble,
    /// The samples.
    pub data: Data,
}

/// Scores `model` on every row of `tables` that has a target.
pub fn test(model: &impl Model, tables: &Tables, settings: &DataSettings) -> Result<Test> {
    let model = in_loop(model.to_ensemble(), None)?;
    let net = model.first();
    let data = Data::for_model(net, tables, settings, Targets::Required)?;
    let (t, scorer) = (data.targets(), Scorer::new(&model, &data)?);
    let rows = t.nrows().saturating_sub(data.recordings.len() * net.graph().depth());
    let test = if net.graph().is_dynamic() {
        let series = model.score_series(data.series(net)?).map_err(|error| data.explain(error))?;
        let own = series.one_step.as_ref().or(series.free_run.as_ref());
        own.map(|own| scorer.summary(own, Some(&series), || (0..rows).collect()))
    } else {
        let y = model.sim(data.inputs()).map_err(|error| data.explain(error))?;
        scores(&t, &y).ok().map(|own| scorer.summary(&own, None, || (0..rows).collect()))
    };
    let nothing = || format!("{}: no row has both a target and a prediction", data.files());
    let test = test.ok_or_else(|| Error::File(nothing()))?;

    let mut notes = data.notes();
    if test.n < rows {
        notes.push(data.note_on_missing(&format!("{} row(s) were not scored", rows - test.n)));
    }
    notes.extend(notes_on_range(&model, &data)?);
    Ok(Test {
        summary: TestSummary { weights: model.num_weights(), test, notes },
        net: model,
        data,
    })
}
