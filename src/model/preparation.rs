//! Before training: which samples are usable, their division, and the scaling fitted on them.

use std::ops::Range;

use ndarray::ArrayView2;

use super::configure::Survey;
use super::network::Network;
use super::objectives::Data;
use super::settings::ScaleOn;
use crate::data::random::{Purpose, Random};
use crate::data::samples::{has_nan, rows_without_nan};
use crate::data::{Divide, Process, Schema, Set, Split, SplitPolicy};
use crate::error::{Error, Result};
use crate::train::Note;

/// With fewer usable samples, a held-out set would say nothing.
pub(crate) const FEWEST_TO_DIVIDE: usize = 10;

impl Network {
    /// Whether the next training keeps the present scaling.
    pub(super) fn keeps_scaling(&self) -> bool {
        self.fitted
            .as_ref()
            .is_some_and(|fitted| !fitted.untouched || self.settings.scale_on() == ScaleOn::All)
    }

    pub(super) fn check_widths(&self, x: ArrayView2<f64>, t: ArrayView2<f64>) -> Result<()> {
        if let Some(fitted) = self.fitted.as_ref().filter(|_| self.keeps_scaling()) {
            fitted.check_widths(x, t)?;
        }
        self.check_schema(x.ncols(), t.ncols())
    }

    /// Whether each row is free of any NaN that the processing would not fill in.
    pub(super) fn complete_rows(&self, x: ArrayView2<f64>) -> Vec<bool> {
        if let Some(fitted) = self.fitted.as_ref().filter(|_| self.keeps_scaling()) {
            return fitted.complete_rows(x);
        }
        let mut steps = self
            .settings
            .input_processing
            .iter()
            .take_while(|step| !matches!(step, Process::Pca { .. }));
        rows_without_nan(x, &vec![steps.any(|step| *step == Process::FixUnknowns); x.ncols()])
    }

    /// Settles the rule, has `assign` apply it to ranges of the samples, and remembers the split.
    pub(super) fn divide_samples(
        &mut self,
        usable: &[bool],
        notes: &mut Vec<Note>,
        mut assign: impl FnMut(&Divide, Range<usize>, SplitPolicy, &mut Random) -> Result<Split>,
    ) -> Result<Split> {
        let count = |rows: Range<usize>| usable[rows].iter().filter(|&&usable| usable).count();
        let samples = count(0..usable.len());
        if samples == 0 {
            return Err(Error::NoUsableSample);
        }
        let (mut rule, policy) = (self.settings.divide(&self.graph), self.settings.split_policy());
        let stable = policy == SplitPolicy::Stable;
        if stable && samples < FEWEST_TO_DIVIDE && rule.ratios().is_some() {
            rule = Divide::Train;
            notes.push(Note::TooFewToDivide { samples });
        }
        let draw = if stable { 0 } else { self.trainings };
        let mut random = Random::new(self.settled_seed(), Purpose::Split, draw);

        let at_random = matches!(rule, Divide::Random(_) | Divide::Stratified(_));
        self.track_growth(usable.len(), stable && at_random && !self.graph.is_dynamic());
        let mut split = Split::default();
        for &end in self.earlier_counts.iter().chain([&usable.len()]) {
            let rows = split.sets.len()..end;
            let was_too_few =
                rows.start == 0 && end < usable.len() && count(0..end) < FEWEST_TO_DIVIDE;
            let rule = if was_too_few { &Divide::Train } else { &rule };
            split.sets.extend(assign(rule, rows, policy, &mut random)?.sets);
        }

        if self.settings.trainer.patience(self.settings.defaults) == 0 {
            split.train_on_validation();
        } else if rule.ratios().is_some_and(|ratios| ratios.validation > 0.0)
            && split.count(Set::Validation) == 0
        {
            notes.push(Note::NoValidation);
        }
        if split.count(Set::Train) == 0 {
            return Err(Error::option(
                "divide",
                format!("{rule} leaves none of the {samples} usable samples for training"),
            ));
        }
        let used = |split: &Split| split.sets.iter().flatten().count();
        if let Some(last) = self.split.as_ref().filter(|_| self.is_trained()) {
            let (before, now) = (used(last), used(&split));
            if before != now && split.sets.starts_with(&last.sets) {
                notes.push(Note::SamplesAdded { before, now });
            } else if before != now {
                notes.push(Note::SampleCountChanged { before, now });
            }
        }
        (self.split, self.trainings) = (Some(split.clone()), self.trainings.wrapping_add(1));
        Ok(split)
    }

    fn is_trained(&self) -> bool {
        self.fitted.as_ref().is_some_and(|fitted| !fitted.untouched)
    }

    /// Brings `earlier_counts` up to date for data of this many `samples`, if it `applies` to the
    /// rule.
    fn track_growth(&mut self, samples: usize, applies: bool) {
        let before = self.split.as_ref().filter(|_| applies).map_or(0, |split| split.sets.len());
        self.earlier_counts.retain(|&count| count < before.min(samples));
        if self.is_trained() && (1..samples).contains(&before) {
            self.earlier_counts.push(before);
        }
    }

    /// Configures the network unless it keeps its scaling. Returns the training samples' extremes.
    pub(super) fn prepare(&mut self, data: &Data, notes: &mut Vec<Note>) -> Result<Survey> {
        let (x, t, training) = (data.given.x, data.t, data.split.members(Set::Train));
        let survey = Survey::new(x, t, training.clone());
        self.note_on_inputs(x, &survey, notes);
        if !self.keeps_scaling() {
            survey.require_values("every training sample")?;
            if self.graph.output_feedback().is_none()
                && survey.inputs.iter().all(|input| input.span() == 0.0)
            {
                return Err(Error::NoInputVaries { samples: training.count() });
            }
            if self.settings.scale_on() == ScaleOn::All {
                let all = data.samples.iter().cloned().flatten();
                self.configure_on(x, t, &Vec::from_iter(all.clone()), &Survey::new(x, t, all))?;
            } else {
                self.configure_on(x, t, &Vec::from_iter(training), &survey)?;
            }
        } else if let Some(fitted) = &mut self.fitted {
            for (columns, input) in
                fitted.input_ranges().collect::<Vec<_>>().into_iter().zip(&mut fitted.inputs)
            {
                input.widen_ranges(&survey.inputs[columns]);
            }
            fitted.output.widen_ranges(&survey.targets);
            // Options that were set after `configure` may have changed the first weights.
            self.redraw_if_untouched();
        }
        Ok(survey)
    }

    fn note_on_inputs(&self, x: ArrayView2<f64>, survey: &Survey, notes: &mut Vec<Note>) {
        let (samples, inputs) = x.dim();
        if samples < FEWEST_TO_DIVIDE && inputs > 2 * samples {
            return notes.push(Note::PerhapsTransposed { samples, inputs });
        }
        let names =
            || self.schema.clone().unwrap_or_else(|| Schema::unnamed(inputs, 0)).input_names();
        let columns = || names().into_iter().zip(&survey.inputs);
        if survey.inputs.iter().any(|input| input.span() == 0.0) {
            let names =
                columns().filter(|(_, input)| input.span() == 0.0).map(|(name, _)| name).collect();
            notes.push(Note::ConstantInputs { names });
        }
        if samples >= 2 * FEWEST_TO_DIVIDE
            && survey.inputs.iter().any(|input| input.outlier().is_some())
        {
            notes.extend(
                columns().filter_map(|(name, input)| {
                    Some(Note::Outlier { name, value: input.outlier()? })
                }),
            );
        }
    }
}

/// Marks rows whose every target is missing as not usable.
pub(super) fn require_a_target(usable: &mut [bool], t: ArrayView2<f64>) {
    if has_nan(t) {
        for (usable, targets) in usable.iter_mut().zip(t.rows()) {
            *usable &= targets.iter().any(|target| !target.is_nan());
        }
    }
}
