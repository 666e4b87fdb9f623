//! `fit --auto`: searching for the best model.

use std::ops::ControlFlow;
use std::str::FromStr;

use serde::Serialize;
use shallownet::data::{PerSet, Set, vec2ind};
use shallownet::table::{ColumnRef, Selection, Table};
use shallownet::{Candidate, Choice, Measure, Search};

use crate::options::same_name;
use crate::summary::Scorer;
use crate::{Data, Error, FitSettings, FitSummary, Job, Kind, Result, SetSummary, Tables};

/// What `--set` takes for the search itself. `groups` names a column.
pub(crate) const OF_SEARCH: [&str; 5] = ["effort", "folds", "members", "groups", "stop_after"];

/// Options that the search sets itself, or has no use for.
const UNUSED: [&str; 7] = [
    "trainer",
    "regularization",
    "initializer",
    "error_units",
    "error_weights",
    "split_policy",
    "scale_on",
];

/// The options of a search.
pub(crate) struct Plan {
    effort: Option<f64>,
    folds: Option<usize>,
    members: Option<usize>,
    stop_after: Option<usize>,
    /// A label for each row.
    groups: Option<Vec<u64>>,
    keeps_delays: bool,
}

/// The model that a search found, with its samples.
pub struct Found {
    /// The library's account of the search, which holds the model.
    pub choice: Choice,
    /// Its samples.
    pub data: Data,
    /// The notes of the [`Job`], followed by those of the search.
    pub notes: Vec<String>,
    sets: PerSet<Option<SetSummary>>,
}

/// What `fit --auto` adds to the results.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the manual has a table of them")]
pub struct AutoSummary {
    pub picked: String,
    pub members: usize,
    pub measure: Measure,
    pub error: f64,
    pub folds: usize,
    pub fits: usize,
    pub candidates: Vec<Candidate>,
    #[serde(skip)]
    pub text: String,
}

/// The last value that `--set` gives the option `name`.
pub(crate) fn given<'a>(settings: &'a FitSettings, name: &str) -> Option<&'a String> {
    settings.set.iter().rfind(|(own, _)| same_name(own, name)).map(|(_, value)| value)
}

fn number<T: FromStr>(settings: &FitSettings, name: &str) -> Result<Option<T>> {
    let invalid = |text| Error::usage(format!("--set {name}={text}: it is not a valid number"));
    given(settings, name).map(|text| text.trim().parse().map_err(|_| invalid(text))).transpose()
}

impl Plan {
    /// The search that `settings` ask for, if any.
    pub fn new(settings: &FitSettings, tables: &Tables) -> Result<Option<Self>> {
        let first_of = |names: &[&'static str]| {
            names.iter().copied().find(|name| given(settings, name).is_some())
        };
        if !settings.auto {
            let misplaced = |name| Err(Error::usage(format!("--set {name} needs --auto")));
            return first_of(&OF_SEARCH).map_or(Ok(None), misplaced);
        }
        let others = [Kind::Cascadeforwardnet, Kind::Distdelaynet, Kind::Layrecnet, Kind::Elmannet];
        if let Some(kind) = settings.net.filter(|kind| others.contains(kind)) {
            return Err(Error::usage(format!(
                "--auto draws a fitnet, patternnet, timedelaynet, narxnet or narnet, not {}",
                kind.name()
            )));
        }
        let own = [
            ("--from", settings.from.is_some()),
            ("--hidden", settings.hidden.is_some()),
            ("--trainer", settings.trainer.is_some()),
            ("--epochs", settings.epochs.is_some()),
            ("--matlab", settings.matlab),
        ];
        let own = own.into_iter().find(|(_, given)| *given).map(|(name, _)| name.to_owned());
        if let Some(option) = own.or(first_of(&UNUSED).map(|name| format!("--set {name}"))) {
            return Err(conflict(&option));
        }
        Ok(Some(Self {
            effort: number(settings, "effort")?,
            folds: number(settings, "folds")?,
            members: number(settings, "members")?,
            stop_after: number(settings, "stop_after")?,
            groups: given(settings, "groups").map(|column| groups(column, tables)).transpose()?,
            keeps_delays: settings.delays.is_some() || settings.feedback_delays.is_some(),
        }))
    }
}

pub(crate) fn conflict(option: &str) -> Error {
    Error::usage(format!("--auto chooses the network and its training, so it takes no {option}"))
}

/// A number for each row that is the same where the `column` is.
fn groups(column: &str, tables: &Tables) -> Result<Vec<u64>> {
    let targets = vec![ColumnRef::List(column.into())];
    let selection = Selection { targets, inputs: Some(Vec::new()), ..Selection::default() };
    let mut labels = Vec::new();
    for part in Table::select_recordings(&tables.recordings, &selection)? {
        let [column] = &part.schema.targets[..] else {
            return Err(Error::usage("--set groups takes one column"));
        };
        if let Some(row) = part.targets.column(0).iter().position(|label| label.is_nan()) {
            let place = part.target_origin.cell(row, 0);
            return Err(Error::File(format!("{place}: the group is missing")));
        }
        match column.categories() {
            Some(_) => labels.extend(vec2ind(&part.targets).iter().map(|k| k.unwrap_or(0) as u64)),
            None => labels.extend(part.targets.iter().map(|label| (label + 0.0).to_bits())),
        }
    }
    Ok(labels)
}

impl Job {
    /// Searches for the best model, as `--auto` asks, calling `observer` with each candidate. If it
    /// breaks, the best so far are kept.
    pub fn search(self, observer: impl FnMut(&Candidate) -> ControlFlow<()>) -> Result<Found> {
        let Self { net, data, mut notes, closes_loop, plan, .. } = self;
        let plan = plan.ok_or_else(|| Error::usage("a search needs the setting `auto`"))?;
        let net = if closes_loop { net.closeloop()? } else { net };
        let mut search = Search::auto(net.clone()).observer(observer);
        search = plan.effort.into_iter().fold(search, Search::effort);
        search = plan.folds.into_iter().fold(search, Search::folds);
        search = plan.members.into_iter().fold(search, Search::members);
        search = plan.stop_after.into_iter().fold(search, Search::stop_after);
        search = plan.groups.into_iter().fold(search, Search::groups);
        if plan.keeps_delays {
            search = search.keep_delays();
        }
        let choice = match net.graph().is_dynamic() {
            true => search.run_series(data.series(&net)?),
            false => search.run(data.inputs(), data.targets()),
        };
        let choice = choice.map_err(|error| data.explain(error))?;

        let left_out = choice.split.sets().iter().filter(|set| set.is_none()).count();
        if left_out > 0 {
            notes.push(data.note_on_missing(&format!("{left_out} row(s) were left out")));
        }
        if choice.cancelled {
            notes.push(format!(
                "the search was cancelled, so larger networks were not tried; --seed {} --set \
                 stop_after={} repeats it",
                choice.seed,
                choice.candidates.len()
            ));
        }
        let scorer = Scorer::without_classes(&net, &data);
        let sets = PerSet::from_fn(|set| {
            // Cross-validation ran in the model's own loop only.
            let series = choice.series.as_ref().filter(|_| set != Set::Validation);
            let own = choice.scores[set].as_ref()?;
            let mut summary = scorer.summary(own, series.map(|series| &series[set]), Vec::new);
            if set == Set::Validation && closes_loop {
                let free = shallownet::analysis::SeriesScores::default();
                summary = scorer.summary(own, Some(&free), Vec::new);
                summary.closed_loop_mse = Some(Some(own.mse));
            }
            let labels = crate::classes::labels(&net, data.schema());
            let classes = labels.and_then(|labels| shallownet::data::Classes::new(labels).ok());
            summary.confusion = (choice.confusion[set].clone().zip(classes))
                .and_then(|(counts, classes)| counts.labelled(classes).ok());
            summary.accuracy =
                net.is_classifier().then(|| summary.confusion.as_ref().map(|own| own.accuracy()));
            Some(summary)
        });
        Ok(Found { choice, data, notes, sets })
    }
}

impl Found {
    /// The figures that `fit --auto` prints.
    pub fn summary(&self) -> FitSummary {
        let (choice, PerSet { train, validation, test }) = (&self.choice, self.sets.clone());
        let first = choice.model.first();
        let (stop, reason) = match choice.cancelled {
            true => ("cancelled", "it was cancelled"),
            false => ("search", "larger networks did not help, or were past the budget"),
        };
        FitSummary {
            net: first.name().into(),
            feedback: first.graph().output_feedback(),
            inputs: self.data.schema().input_names(),
            weights: choice.model.num_weights(),
            trainer: first.settings().trainer.method.to_string(),
            seed: Some(choice.seed),
            epochs: choice.epochs,
            best_epoch: choice.epochs,
            stop,
            stop_reason: reason.into(),
            train_seconds: choice.seconds,
            effective_parameters: None,
            train,
            validation,
            test,
            auto: Some(AutoSummary {
                picked: choice.picked(),
                members: choice.model.members().len(),
                measure: choice.measure,
                error: choice.error,
                folds: choice.folds,
                fits: choice.fits,
                candidates: choice.candidates.clone(),
                text: choice.summary(),
            }),
            notes: self.notes.clone(),
        }
    }
}
