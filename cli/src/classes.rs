//! The labels of a classifier.

use shallownet::Network;
use shallownet::data::Schema;

/// The label of each class, if `net` is a classifier. The report and the exports have the same.
pub(crate) fn labels(net: &Network, schema: &Schema) -> Option<Vec<String>> {
    (net.is_classifier() || schema.class_labels().is_some()).then(|| schema.class_names())
}
