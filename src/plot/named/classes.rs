//! How well a classifier tells the classes apart.

use ndarray::{Array2, ArrayView2, Axis as Along};

use super::chart::{Chart, Group, Options, arranged, share};
use crate::analysis::{Confusion, confusion, roc};
use crate::data::samples::check_shape;
use crate::data::{Classes, Samples, Schema};
use crate::error::{PlotError, Result};
use crate::plot::{Axis, Cells, Color, Figure, Mark, Plot};

/// With more classes, the matrices stand one above another and show bare counts.
const FEW_CLASSES: usize = 6;
/// With more, the counts are only shaded.
const LEGIBLE_CLASSES: usize = 20;

/// The count of each true class (columns) that was predicted as each class (rows), with precision
/// on the right, recall below and the accuracy in the corner.
///
/// As in MATLAB, this is the transpose of the matrix that [`confusion`] gives.
pub fn plotconfusion<'a>(t: impl Samples + 'a, y: impl Samples + 'a) -> Chart<'a> {
    Chart::new(move |options| {
        let (t, y) = (t.samples(), y.samples());
        confusion(t, y)?;
        let labels = class_labels(options.schema.as_ref(), t.ncols())?;
        let panel = |group: &Group| {
            let (rows, classes) = (group.rows.iter().copied(), Classes::numbered(t.ncols()));
            Some(matrix(&Confusion::of_rows(t, y, rows, classes)?, &labels, group))
        };
        let groups = sets_and_all(options, t.nrows())?;
        let panels: Vec<_> = groups.iter().filter_map(panel).collect();
        if labels.len() <= FEW_CLASSES {
            return Ok(Figure::grid(2, panels));
        }
        // Each cell needs the width of "100.0%".
        let (cells, count) = (labels.len().min(LEGIBLE_CLASSES) as u32 + 1, panels.len() as u32);
        Ok(Figure::column(panels).size(260 + 42 * cells, count * (190 + 26 * cells)))
    })
}

fn matrix(counts: &Confusion, labels: &[String], group: &Group) -> Cells {
    let (classes, accuracy) = (labels.len(), percent(Some(counts.accuracy())));
    let margin = usize::from(classes <= LEGIBLE_CLASSES);
    let count = |predicted: usize, actual: usize| counts.matrix.get((actual, predicted)).copied();
    let values = Array2::from_shape_fn([classes + margin; 2], |(row, column)| {
        count(row, column).map_or(f64::NAN, |count| count as f64)
    });
    let text = |((row, column), _)| match count(row, column) {
        Some(count) if count > 0 && classes <= FEW_CLASSES => {
            format!("{count}\n{}", percent(Some(count as f64 / counts.samples() as f64)))
        }
        Some(count) => count.to_string(),
        None if row < classes => percent(counts.precision(row)),
        None if column < classes => percent(counts.recall(column)),
        None => accuracy.clone(),
    };
    let names = |last| labels.iter().map(String::as_str).chain([last]).take(classes + margin);
    let cells = Cells::new(&values, Axis::new("Samples").integer().include(0.0))
        .tint(group.color)
        .title(format!("{}: {accuracy} of {} right", group.name_or("All"), counts.samples()))
        .rows("Predicted class", names("Recall"))
        .columns("True class", names("Precision"));
    if margin > 0 { cells.texts(values.indexed_iter().map(text)) } else { cells }
}

/// Each class's true against its false positive rate as the threshold falls, with the area under
/// the curve. A class that a set lacks has no curve there.
pub fn plotroc<'a>(t: impl Samples + 'a, y: impl Samples + 'a) -> Chart<'a> {
    Chart::new(move |options| {
        let (t, y) = (t.samples(), y.samples());
        check_shape("the outputs", y, t.dim())?;
        let (outputs, labels) =
            (options.shown(t)?, class_labels(options.schema.as_ref(), t.ncols())?);
        let panel = |group: &Group| {
            let axis = |label| Axis::new(label).include(0.0).include(1.0);
            let mut plot = Plot::new(axis("False positive rate"), axis("True positive rate"))
                .title(group.name)
                .equal_axes()
                .mark(Mark::sloped(1.0, 0.0).dashed());
            for (index, output) in outputs.iter().enumerate() {
                let pick = |table: ArrayView2<f64>| {
                    table.column(output.column).select(Along(0), &group.rows)
                };
                let Some(curve) = roc(pick(t), pick(y))?.remove(0) else { continue };
                // A single column is the second of two classes.
                let label = &labels[output.column + labels.len() - t.ncols()];
                let line = Mark::line(curve.fpr, curve.tpr).color(Color::series(index));
                let class = if label.parse::<f64>().is_ok() { "Class " } else { "" };
                plot = plot.mark(line.name(format!("{class}{label}, area {:.3}", curve.auc)));
            }
            Ok(plot)
        };
        let panels = sets_and_all(options, t.nrows())?.iter().map(panel).collect::<Result<_>>()?;
        Ok(arranged(panels).title(share(outputs.len(), t.ncols(), "classes")))
    })
}

fn sets_and_all(options: &Options, samples: usize) -> Result<Vec<Group>> {
    let mut groups = options.groups(samples)?;
    if groups.len() > 1 {
        let rows = groups.iter().flat_map(|group| group.rows.clone()).collect();
        groups.push(Group { name: "All", color: Color::series(0), rows });
    }
    Ok(groups)
}

/// One column stands for two classes.
pub fn class_labels(schema: Option<&Schema>, columns: usize) -> Result<Vec<String>> {
    let labels = schema.map_or_else(|| Classes::numbered(columns).into(), Schema::class_names);
    PlotError::check_lengths((columns.max(2), "classes"), (labels.len(), "labels"))?;
    Ok(labels)
}

/// A share that is not quite all never rounds up to 100%.
pub fn percent(share: Option<f64>) -> String {
    let shown = |share: f64| if share < 1.0 { share.min(0.999) } else { share };
    share.map_or("–".into(), |share| format!("{:.1}%", 100.0 * shown(share)))
}
