//! The sections on which inputs matter, and on how the model was chosen.

use ndarray::s;

use super::html::{Html, MOST_ROWS, Table};
use super::results::Judged;
use crate::select::{Choice, Importance, importance_of_samples, importance_of_series};

/// With more outputs, only the mean of their shares is shown.
const MOST_OUTPUTS: usize = 6;
/// The time grows with the square of the number of inputs.
const MOST_INPUTS: usize = 1000;
/// The length of the largest share's bar, in characters.
const LONGEST_BAR: f64 = 20.0;

impl Judged<'_, '_> {
    /// There is none for a lone input, or for a model whose outputs overflow on shuffled inputs.
    fn importance(&self) -> Option<Importance> {
        let (results, schema) = (self.results, Some(&self.schema));
        if results.members.is_empty() || self.schema.inputs.len() < 2 {
            return None;
        }
        let (x, t) = (results.x(), results.t());
        let recordings = results.recordings.iter().map(|rows| s![rows.clone(), ..]);
        match &Vec::from_iter(recordings.map(|rows| (x.slice(rows), t.slice(rows))))[..] {
            [] => importance_of_samples(results.members, schema, x).ok(),
            recordings => importance_of_series(results.members, schema, recordings).ok(),
        }
    }

    pub fn write_importance(&self, html: &mut Html) {
        if self.schema.inputs.len() > MOST_INPUTS && !self.results.members.is_empty() {
            let reason = format!(
                "The importance of over {MOST_INPUTS} inputs takes too long for a report; `importance` gives it."
            );
            return html.within("section", |html| html.element("p", &reason));
        }
        let Some(importance) = self.importance() else { return };
        let (ranked, mut outputs) = (importance.ranked(), self.schema.target_names());
        if !(2..=MOST_OUTPUTS).contains(&outputs.len()) {
            outputs.clear();
        }
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let row = |&(input, share): &(usize, f64)| {
            let bar = "█".repeat((LONGEST_BAR * share / ranked[0].1).round() as usize);
            let each = (0..outputs.len()).map(|output| percent(importance.shares[[input, output]]));
            [importance.names[input].clone(), bar, percent(share)].into_iter().chain(each).collect()
        };
        let mut table =
            Table::new(2, &["Input", "", if outputs.is_empty() { "Share" } else { "Mean" }]);
        table.rows = ranked.iter().take(MOST_ROWS).map(row).collect();
        table.omitted = ranked.len() - table.rows.len();
        table.headings.extend(outputs);
        html.within("section", |html| {
            html.element("h2", "Input importance");
            html.table("Share of the output's variance", &table);
            html.element(
                "p",
                "Each share is how much the output changes when that input alone is taken from \
                 another sample. It describes the model, not cause and effect. Interactions, and \
                 correlated inputs whose effects cancel, take the sum past 100%.",
            );
        });
    }
}

pub(super) fn write_choice(html: &mut Html, choice: &Choice) {
    let facts = [
        ("Picked", choice.picked()),
        (
            "Search",
            format!("{} fits on {} folds, in {:.1} s", choice.fits, choice.folds, choice.seconds),
        ),
        ("Seed", choice.seed.to_string()),
    ];
    html.facts(&facts.map(|(name, value)| (name.into(), value)));
    let mut rows = choice.table().into_iter().map(Vec::from);
    let mut table = Table { headings: rows.next().unwrap_or_default(), ..Table::new(2, &[]) };
    table.rows = rows.take(MOST_ROWS).collect();
    table.omitted = choice.candidates.len() - table.rows.len();
    html.table("Candidates", &table);
}
