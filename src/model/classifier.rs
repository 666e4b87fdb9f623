//! What a network does besides when its targets are classes.

use std::fmt::Display;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::network::Network;
use super::objectives::Data;
use crate::analysis::{Confusion, confusion};
use crate::data::classes::{MOST_CLASSES, target_classes};
use crate::data::{Classes, ColumnKind, PerSet, Samples, Schema, Set, Split};
use crate::error::{Error, Result};
use crate::graph::Transfer;
use crate::train::{Note, Record};

/// A factor on the loss of each class's samples, so that a rare class is not drowned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassWeights {
    /// Every class weighs the same in all: n / (classes · n_class) over the training samples.
    Balanced,
    /// One weight for each class, in the order of the outputs.
    Given(Vec<f64>),
}

/// # Classes
impl Network {
    /// Whether its targets are classes: it comes from [`patternnet`](super::patternnet), or has
    /// softmax outputs, cross-entropy or class labels.
    pub fn is_classifier(&self) -> bool {
        self.settings.classifies(&self.graph)
    }

    /// A classifier's labels, once it has any or is configured. Without names they are 0, 1, …
    pub fn classes(&self) -> Option<Classes> {
        let numbered = || Some(Classes::numbered(self.fitted.as_ref()?.output.columns()));
        self.named_classes().or_else(numbered).filter(|_| self.is_classifier())
    }

    /// Trains on one label for each row of `x`, and remembers the labels. An empty one is missing.
    ///
    /// A network that already has classes keeps them, and refuses any other label.
    ///
    /// ```
    /// use shallownet::prelude::*;
    ///
    /// let x = Array1::linspace(0.0, 100.0, 60);
    /// let labels = x.map(|&celsius| if celsius < 40.0 { "cool" } else { "hot" });
    /// let mut net = patternnet([3]).seed(1);
    /// net.train_labels(&x, &labels)?;
    /// assert_eq!(net.classify([90.0])?, [Some("hot".into())]);
    /// println!("{}", net.test_labels(&x, &labels)?);
    /// # Ok::<(), shallownet::Error>(())
    /// ```
    pub fn train_labels(
        &mut self,
        x: impl Samples,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Record> {
        let labels: Vec<_> = labels.into_iter().map(|label| label.to_string()).collect();
        self.attempt(|net| {
            let trained = net.fitted.as_ref().is_some_and(|fitted| !fitted.untouched);
            if net.named_classes().is_none() && !(trained && net.is_classifier()) {
                let mut schema =
                    net.schema.take().unwrap_or_else(|| Schema::unnamed(x.samples().ncols(), 1));
                schema.targets.resize(1, Default::default());
                schema.targets[0].kind = ColumnKind::Categorical(Classes::of(&labels)?.into());
                *net = net.clone().columns(schema);
            }
            let t = net.encode("train_labels", &labels)?;
            net.train(x, t)
        })
    }

    /// The most likely label of each row of `x`. A row with a NaN input has none.
    /// [`sim`](Self::sim) gives the probabilities.
    pub fn classify(&self, x: impl Samples) -> Result<Vec<Option<String>>> {
        self.labels_of(self.sim(x)?)
    }

    pub(super) fn labels_of(&self, y: Array2<f64>) -> Result<Vec<Option<String>>> {
        let classes = self.require_classes("classify")?;
        Ok(classes.decode(y)?.into_iter().map(|label| label.map(String::from)).collect())
    }

    /// Compares the predictions for `x` with the true `labels`, which must be among its classes.
    pub fn test_labels(
        &self,
        x: impl Samples,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Confusion> {
        let (y, t) = (self.sim(&x)?, self.encode("test_labels", labels)?);
        crate::data::samples::check_pair(x.samples(), t.view())?;
        confusion(t, y)?.labelled(self.require_classes("test_labels")?)
    }

    fn named_classes(&self) -> Option<Classes> {
        let labels = self.schema.as_ref()?.class_labels()?;
        Classes::new(labels).ok().filter(|classes| classes.labels() == labels)
    }

    fn require_classes(&self, call: &'static str) -> Result<Classes> {
        let reason = "is for classifiers, such as `patternnet`; use `sim`";
        self.classes().ok_or(Error::WrongKind { call, reason })
    }

    /// Labels as this network's targets.
    fn encode(
        &self,
        call: &'static str,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Array2<f64>> {
        let t = self.require_classes(call)?.encode(labels)?;
        let single = self.fitted.as_ref().is_some_and(|fitted| fitted.output.columns() == 1);
        Ok(if single { t.slice_move(ndarray::s![.., 1..]) } else { t })
    }

    /// Softmax over one output is always 1, so a single target column gets a logistic output.
    pub(super) fn suit_output_to(&mut self, columns: usize) {
        if columns == 1 && self.graph.output_transfer() == Transfer::Softmax {
            *self = self.clone().output_transfer(Transfer::Logsig);
            self.settings.classifier = true;
        }
    }

    fn classes_of_columns(&self, columns: usize) -> Classes {
        self.named_classes().unwrap_or_else(|| Classes::numbered(columns))
    }

    /// Refuses a single class, and notes those that are too thin to be learnt or scored.
    pub(super) fn inspect_classes(
        &self,
        t: ArrayView2<f64>,
        classes: &[Option<usize>],
        split: &Split,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let names = self.classes_of_columns(t.ncols());
        let counts = PerSet::from_fn(|set| count_classes(classes, split, set, t.ncols()));
        let total = |class: usize| Set::ALL.iter().map(|&set| counts[set][class]).sum::<usize>();

        // A trained network may be tuned on one class, and shares that vary are worth fitting.
        let fresh = self.fitted.as_ref().is_none_or(|fitted| fitted.untouched);
        let mut known = split.members(Set::Train).filter_map(|row| Some((row, classes[row]?)));
        if let Some((first, class)) = known.next()
            && fresh
            && known.all(|(row, _)| t.row(row) == t.row(first))
        {
            let alone = (0..names.labels().len()).all(|other| other == class || total(other) == 0);
            let among = if alone { "every sample" } else { "every training sample" };
            return Err(Error::SingleClass { label: names.labels()[class].clone(), among });
        }

        for (class, label) in names.labels().iter().cloned().enumerate() {
            match (counts.train[class], total(class)) {
                (0, samples) => notes.push(Note::UntrainedClass { label, samples }),
                (_, samples @ ..3) => notes.push(Note::ThinClass { label, samples }),
                _ => {}
            }
        }
        Ok(())
    }

    /// The error weights times each sample's class weight, if there are class weights.
    pub(super) fn weigh_classes(
        &self,
        t: ArrayView2<f64>,
        classes: Option<&[Option<usize>]>,
        split: &Split,
        error_weights: Option<ArrayView2<f64>>,
    ) -> Result<Option<Array2<f64>>> {
        let Some(rule) = &self.settings.class_weights else { return Ok(None) };
        let reason = "they need targets that put each sample in one class";
        let classes = classes.ok_or_else(|| Error::option("class_weights", reason))?;
        let counts = count_classes(classes, split, Set::Train, t.ncols());
        let of_class = match rule {
            ClassWeights::Given(given) if given.len() == counts.len() => given.clone(),
            ClassWeights::Given(given) => {
                let (expected, found) = (counts.len(), given.len());
                return Err(Error::Count { what: "class weights", expected, found });
            }
            ClassWeights::Balanced => {
                let present = counts.iter().filter(|&&count| count > 0).count();
                let mean = counts.iter().sum::<usize>() as f64 / present as f64;
                counts.iter().map(|&n| if n > 0 { mean / n as f64 } else { 1.0 }).collect()
            }
        };
        Ok(Some(Array2::from_shape_fn(t.dim(), |(row, column)| {
            classes[row].map_or(1.0, |class| of_class[class])
                * error_weights.map_or(1.0, |weights| weights[[row, column]])
        })))
    }

    /// Each set's confusion matrix, if the targets are classes.
    pub(super) fn confusions(&self, data: &Data, y: &Array2<f64>) -> PerSet<Option<Confusion>> {
        let columns = data.t.ncols();
        if !self.is_classifier() || columns > MOST_CLASSES || target_classes(data.t).is_none() {
            return PerSet::default();
        }
        PerSet::from_fn(|set| {
            let (rows, classes) = (data.split.members(set), self.classes_of_columns(columns));
            Confusion::of_rows(data.t, y.view(), rows, classes)
        })
    }
}

fn count_classes(classes: &[Option<usize>], split: &Split, set: Set, columns: usize) -> Vec<usize> {
    let mut counts = vec![0; columns.max(2)];
    split.members(set).filter_map(|row| classes[row]).for_each(|class| counts[class] += 1);
    counts
}
