//! Class labels, their numbers and their one-hot rows.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use super::samples::{Samples, check_columns};
use crate::error::{Error, Result};

/// The most classes. One-hot targets and confusion matrices are dense.
pub(crate) const MOST_CLASSES: usize = 10_000;

/// One row for each class number, counted from 0, with a 1 in that class's column.
///
/// ```
/// use shallownet::prelude::*;
///
/// let t = ind2vec([2, 0], 3)?;
/// assert_eq!(t, array![[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
/// assert_eq!(vec2ind(&t), [Some(2), Some(0)]);
/// # Ok::<(), shallownet::Error>(())
/// ```
#[doc(alias = "onehotencode")]
pub fn ind2vec(indices: impl IntoIterator<Item = usize>, classes: usize) -> Result<Array2<f64>> {
    one_hot(&Vec::from_iter(indices.into_iter().map(Some)), classes)
}

/// Each row's class: the column of its largest value, or the first of several.
///
/// A single column stands for two classes, with class 1 from 0.5 up. A row with a NaN has no class.
#[doc(alias = "argmax", alias = "onehotdecode")]
pub fn vec2ind(y: impl Samples) -> Vec<Option<usize>> {
    y.samples().rows().into_iter().map(class_of).collect()
}

pub(crate) fn class_of(row: ArrayView1<f64>) -> Option<usize> {
    // One pass with no branch, since which column wins cannot be predicted.
    let (mut class, mut largest, mut missing) = (0, *row.first()?, false);
    for (column, &value) in row.iter().enumerate() {
        class = std::hint::select_unpredictable(value > largest, column, class);
        (largest, missing) = (largest.max(value), missing | value.is_nan());
    }
    (!missing).then_some(if row.len() == 1 { usize::from(largest >= 0.5) } else { class })
}

/// The classes of targets in which each complete row names exactly one. Mixtures, and samples with
/// several labels, have none.
pub(crate) fn target_classes(t: ArrayView2<f64>) -> Option<Vec<Option<usize>>> {
    let class = |row: ArrayView1<f64>| {
        let (class, marked) = (class_of(row), row.iter().filter(|&&target| target > 0.5).count());
        (class.is_none() || row.len() == 1 || marked == 1).then_some(class)
    };
    t.rows().into_iter().map(class).collect()
}

pub(crate) fn check_class_count(classes: usize) -> Result<()> {
    if classes > MOST_CLASSES {
        return Err(Error::TooManyClasses { found: classes, limit: MOST_CLASSES });
    }
    Ok(())
}

fn one_hot(indices: &[Option<usize>], classes: usize) -> Result<Array2<f64>> {
    check_class_count(classes)?;
    let mut t = Array2::zeros((indices.len(), classes));
    for (row, &index) in indices.iter().enumerate() {
        match index {
            None => t.row_mut(row).fill(f64::NAN),
            Some(index) if index < classes => t[[row, index]] = 1.0,
            Some(index) => {
                let allowed = "each must be below the number of classes, as they count from 0";
                let (what, value) = ("class numbers", index.to_string());
                return Err(Error::Value { what, row, column: 0, value, allowed });
            }
        }
    }
    Ok(t)
}

/// The labels of a classifier's classes, in the order of its outputs.
///
/// A label is anything that prints, such as a word or a number. An empty one is a missing label.
///
/// ```
/// use shallownet::prelude::*;
///
/// let labels = ["worn", "sound", "worn"];
/// let classes = Classes::of(labels)?;
/// assert_eq!(classes.labels(), ["sound", "worn"]);
/// assert_eq!(classes.encode(labels)?, array![[0.0, 1.0], [1.0, 0.0], [0.0, 1.0]]);
/// assert_eq!(classes.decode([[0.9, 0.1]])?, [Some("sound")]);
/// # Ok::<(), shallownet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Classes(Vec<String>);

impl Classes {
    /// The different `labels`, in the order in which they first appear. There must be at least two.
    pub fn new(labels: impl IntoIterator<Item: Display>) -> Result<Self> {
        let mut seen = HashSet::new();
        let mut labels: Vec<_> = (labels.into_iter().map(|label| label.to_string()))
            .filter(|label| !label.is_empty() && seen.insert(label.clone()))
            .collect();
        check_class_count(labels.len())?;
        match labels.len() {
            0 => Err(Error::Empty { what: "labels" }),
            1 => Err(Error::SingleClass { label: labels.remove(0), among: "every sample" }),
            _ => Ok(Self(labels)),
        }
    }

    /// The different `labels`, sorted: numbers by value, then words.
    pub fn of(labels: impl IntoIterator<Item: Display>) -> Result<Self> {
        let Self(mut labels) = Self::new(labels)?;
        let rank = |label: &str| label.parse().unwrap_or(f64::INFINITY);
        labels.sort_by(|a, b| rank(a).total_cmp(&rank(b)).then_with(|| a.cmp(b)));
        Ok(Self(labels))
    }

    /// The labels 0, 1, … of a table with this many columns. One column stands for two classes.
    pub(crate) fn numbered(columns: usize) -> Self {
        Self((0..columns.max(2)).map(|class| class.to_string()).collect())
    }

    /// Each class's label.
    pub fn labels(&self) -> &[String] {
        &self.0
    }

    /// A one-hot row for each label, or a row of NaN for a missing one. An unknown one is refused.
    pub fn encode(&self, labels: impl IntoIterator<Item: Display>) -> Result<Array2<f64>> {
        let known: HashMap<_, _> = self.0.iter().zip(0..).collect();
        let index = |(row, label): (usize, String)| match known.get(&label) {
            None if !label.is_empty() => {
                Err(Error::UnknownLabel { label, row, known: self.0.clone() })
            }
            index => Ok(index.copied()),
        };
        let indices = labels.into_iter().map(|label| label.to_string()).enumerate().map(index);
        one_hot(&indices.collect::<Result<Vec<_>>>()?, self.0.len())
    }

    /// The label of each row's class, as [`vec2ind`] finds it.
    pub fn decode(&self, y: impl Samples) -> Result<Vec<Option<&str>>> {
        if (y.samples().ncols(), self.0.len()) != (1, 2) {
            check_columns("outputs", y.samples(), self.0.len())?;
        }
        Ok(vec2ind(y).into_iter().map(|class| Some(self.0[class?].as_str())).collect())
    }
}

impl TryFrom<Vec<String>> for Classes {
    type Error = Error;

    fn try_from(labels: Vec<String>) -> Result<Self> {
        Self::new(labels)
    }
}

impl From<Classes> for Vec<String> {
    fn from(classes: Classes) -> Self {
        classes.0
    }
}
