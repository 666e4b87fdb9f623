//! What a user should know about a training that went ahead.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something about the data or the result that deserves a look. Each prints as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each sentence documents its fields")]
pub enum Note {
    /// These inputs do not vary over the training samples.
    ConstantInputs { names: Vec<String> },
    /// One training value of an input lies far from all the others.
    Outlier { name: String, value: f64 },
    /// There were too few samples to hold any out.
    TooFewToDivide { samples: usize },
    /// The rule asked for a validation set, but its share came to no samples.
    NoValidation,
    /// The network was trained before on another number of samples, so the split has changed.
    SampleCountChanged { before: usize, now: usize },
    /// A trained network got more samples. The first `before` kept their sets.
    SamplesAdded { before: usize, now: usize },
    /// There are far more columns than samples.
    PerhapsTransposed { samples: usize, inputs: usize },
    /// Nothing restrains a network that has more weights than training targets.
    MoreWeightsThanTargets { weights: usize, targets: usize },
    /// A class has too few samples to be both learnt and scored.
    ThinClass { label: String, samples: usize },
    /// None of a class's samples is in the training set.
    UntrainedClass { label: String, samples: usize },
    /// Every epoch had a higher training error than the first weights.
    RateTooHigh,
    /// The steps of a network that reads its own past cannot be dealt into batches.
    NoBatches,
    /// `trainbr` found nothing that the data determines.
    EvidenceCollapsed,
    /// Run freely, the network overflows at this row of the recordings, counted from 0.
    FreeRunOverflows { row: usize },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ConstantInputs { names } => {
                write!(f, "constant in the training samples, so nothing is learnt from: {}", names.join(", "))
            }
            Self::Outlier { name, value } => {
                write!(f, "{name} has one training value, {value:?}, far from the rest, which its scaling squeezes together")
            }
            Self::TooFewToDivide { samples } => {
                write!(f, "{samples} samples are too few to divide, so all are trained on, with no validation or test")
            }
            Self::NoValidation => f.write_str("the validation share holds no samples, so nothing stops overfitting"),
            Self::SampleCountChanged { before, now } => write!(
                f,
                "the usable samples went from {before} to {now}, so the split has changed and test samples may have been trained on before"
            ),
            Self::SamplesAdded { before, now } => write!(
                f,
                "the samples went from {before} to {now}; the first {before} kept their sets, so new ones belong at the end"
            ),
            Self::PerhapsTransposed { samples, inputs } => write!(
                f,
                "there are {samples} samples with {inputs} inputs each; rows are samples, so the data may need transposing"
            ),
            Self::MoreWeightsThanTargets { weights, targets } => write!(
                f,
                "{weights} weights are fitted to {targets} targets, so the network can overfit; try fewer units or trainbr"
            ),
            Self::ThinClass { label, samples } => write!(
                f,
                "class {label:?} has only {samples} sample(s), too few to be both learnt and tested"
            ),
            Self::UntrainedClass { label, samples } => write!(
                f,
                "class {label:?} has {samples} sample(s), none of them in the training set, so it was not learnt"
            ),
            Self::RateTooHigh => f.write_str("the training error only rose from its first value; lower the learning rate"),
            Self::NoBatches => f.write_str(
                "this network reads its own past, so `batch_size` does not apply: each epoch took one step, on all the recordings",
            ),
            Self::FreeRunOverflows { row } => write!(f, "run freely, the network overflows at step {row}"),
            Self::EvidenceCollapsed => f.write_str(
                "trainbr ended with less than one effective parameter, so the epoch of lowest error was kept; the data may be too few or mostly noise",
            ),
        }
    }
}
