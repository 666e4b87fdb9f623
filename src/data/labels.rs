//! What the classes of a classifier are called.

use super::{Classes, Schema};

impl Schema {
    /// The name of each class, if these are the columns of a classifier: the categories of its
    /// target, the names of its one-hot targets, or else 0, 1, … as [`vec2ind`](super::vec2ind)
    /// counts. One numeric target stands for the classes 0 and 1.
    ///
    /// ```
    /// use shallownet::data::Schema;
    ///
    /// assert_eq!(Schema::from_names(["x"], ["sound", "worn"]).class_names(), ["sound", "worn"]);
    /// assert_eq!(Schema::unnamed(1, 3).class_names(), ["0", "1", "2"]);
    /// ```
    pub fn class_names(&self) -> Vec<String> {
        let is_named = self.targets.iter().any(|target| target.name.is_some());
        match self.class_labels() {
            Some(labels) => labels.to_vec(),
            None if is_named && self.targets.len() > 1 => self.target_names(),
            None => Classes::numbered(self.target_width()).into(),
        }
    }
}
