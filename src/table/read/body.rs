//! Takes the rows of any file into columns, leaving out those that are not data.

use std::ops::Range;

use super::{
    decimal,
    layout::Layout,
    row::Row,
    split::Separator,
    summary::{ends_with_total, is_total_label, summary_label},
};
use crate::{
    Result, TableFault,
    table::{
        Note, NoteKind, ReadOptions, Skipped, Table,
        cell::{Cell, Value},
        column::Column,
        origin::{Runs, Source},
    },
};

/// The layout is judged from this many rows, or from fewer in a very wide table.
const HEAD_ROWS: usize = 400;
const HEAD_CELLS: usize = 50_000;
const FEWEST_HEAD_ROWS: usize = 12;

/// Where rows come from.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Text { separator: Separator, bytes: usize },
    Grid { positions: &'a [u32], rows: usize, separator: Option<Separator> },
}

/// A file's rows, in order.
pub(super) trait Rows {
    /// Fills `row` with the next one that is not empty, if there is one.
    fn next(&mut self, row: &mut Row) -> Result<bool>;

    /// Adds any ordinary rows that come next straight to `columns`, and gives their lines.
    fn next_in_bulk(&mut self, _columns: &mut [Column]) -> Result<Range<usize>> {
        Ok(0..0)
    }
}

impl<F: FnMut(&mut Row) -> Result<bool>> Rows for F {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        self(row)
    }
}

pub(super) fn read(
    mut rows: impl Rows,
    form: Form,
    source: Source,
    options: &ReadOptions,
) -> Result<Table> {
    let (mut head, mut row, mut cells) = (Vec::new(), Row::default(), 0);
    while (head.len() < FEWEST_HEAD_ROWS || head.len() < HEAD_ROWS && cells < HEAD_CELLS)
        && rows.next(&mut row)?
    {
        cells += row.len();
        head.push(row.clone());
    }
    if head.is_empty() {
        return Err(source.error(TableFault::Empty));
    }
    let separator = match form {
        Form::Text { separator, .. } => Some(separator),
        Form::Grid { separator, .. } => separator,
    };
    let layout = Layout::of(&head, options.header, separator == Some(Separator::Spaces), &source)?;
    let data = &head[layout.first..];
    let mut body = Body {
        columns: empty_columns(&layout, data, form),
        header: layout.header.map(|index| head[index].clone()),
        layout,
        source,
        lines: Runs::default(),
        steps: Runs::default(),
        next_step: 0,
        held: Vec::new(),
        skipped: Vec::new(),
    };
    data.iter().try_for_each(|row| body.push(row))?;
    while rows.next(&mut row)? {
        body.push(&row)?;
        if body.held.is_empty() {
            let lines = rows.next_in_bulk(&mut body.columns)?;
            body.steps.extend(body.next_step..body.next_step + lines.len());
            body.next_step += lines.len();
            body.lines.extend(lines);
        }
    }
    body.finish(separator, options)
}

/// Columns with room for the rows to come, as growing them would waste memory.
fn empty_columns(layout: &Layout, first_rows: &[Row], form: Form) -> Vec<Column> {
    let capacity = match form {
        Form::Grid { rows, .. } => rows,
        Form::Text { bytes, .. } => {
            let sampled: usize = first_rows.iter().map(|row| row.text.len() + 1).sum();
            let per_row = (sampled as f64 / first_rows.len() as f64).max(layout.width as f64);
            (1.05 * bytes as f64 / per_row) as usize
        }
    };
    let position = |index: usize| match form {
        Form::Grid { positions, .. } => positions[index] as usize,
        Form::Text { .. } => index + 1,
    };
    let names = layout.names.iter().cloned().enumerate();
    names.map(|(index, name)| Column::new(name, position(index), capacity)).collect()
}

struct Body {
    source: Source,
    layout: Layout,
    header: Option<Row>,
    columns: Vec<Column>,
    lines: Runs,
    steps: Runs,
    next_step: usize,
    /// Rows that are a summary or a footer if no data follows them.
    held: Vec<Row>,
    /// For each reason, the first line and the number of rows.
    skipped: Vec<(Skipped, usize, usize)>,
}

impl Body {
    fn push(&mut self, row: &Row) -> Result<()> {
        if !self.is_plainly_data(row) {
            if self.header.as_ref().is_some_and(|header| header.cells().eq(row.cells())) {
                self.skip(row.line, Skipped::RepeatedHeader);
                // A new header starts a new recording.
                self.next_step += usize::from(self.lines.len() > 0);
                return Ok(());
            }
            if row.is_comment() && (row.len() != self.layout.width || !self.columns[0].has_words())
            {
                self.skip(row.line, Skipped::Comment);
                self.next_step += row.empty_above * usize::from(self.lines.len() > 0);
                return Ok(());
            }
            let is_prose = self.layout.has_quantities
                && (self.layout.width > 1 || row.text.starts_with("```"))
                && !row.has_quantity()
                && row.cells().any(|cell| cell.value() == Value::Word);
            if is_prose || self.layout.width > 1 && summary_label(row).is_some() {
                self.held.push(row.clone());
                return Ok(());
            }
        }
        if !self.held.is_empty() {
            self.release_held(false)?;
        }
        self.take(row)
    }

    /// A quick test that most rows pass.
    fn is_plainly_data(&self, row: &Row) -> bool {
        let starts_like_number = match row.cell(0) {
            Cell::Text(text) => matches!(text.as_bytes().first(), Some(b'0'..=b'9' | b'-')),
            _ => true,
        };
        starts_like_number && row.len() == self.layout.width && !row.cell(1).is_empty()
    }

    fn fits(&self, row: &Row) -> bool {
        row.len() == self.layout.width || row.filled_len() == self.layout.filled_width
    }

    fn take(&mut self, row: &Row) -> Result<()> {
        if !self.fits(row) {
            let fault = TableFault::RaggedRow { found: row.len(), expected: self.layout.width };
            return Err(self.source.error_at(row.line, fault));
        }
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.push(row.cell(index));
        }
        if self.lines.len() > 0 {
            self.next_step += row.empty_above;
        }
        self.lines.push(row.line);
        self.steps.push(self.next_step);
        self.next_step += 1;
        Ok(())
    }

    fn release_held(&mut self, at_end: bool) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        let mut ended = false;
        for (index, row) in held.iter().enumerate() {
            let why = if self.is_summary(row, held.get(index + 1), at_end) {
                Skipped::Summary
            } else if ended || at_end && !row.has_quantity() && !self.continues_table(row) {
                Skipped::Footer
            } else {
                self.take(row)?;
                continue;
            };
            ended = at_end;
            self.skip(row.line, why);
        }
        Ok(())
    }

    /// `total` or `max` may also be a category, but then it is on other rows too.
    fn is_summary(&self, row: &Row, next: Option<&Row>, at_end: bool) -> bool {
        let Some((index, label)) = summary_label(row) else { return false };
        let Some(column) = self.columns.get(index) else { return at_end };
        let recurs =
            column.has_label(label) || next.and_then(summary_label) == Some((index, label));
        let rows = self.lines.len();
        let holds_categories = column.has_words() && (rows < 5 || 2 * column.labels.len() <= rows);
        rows > 0 && !recurs && (at_end || is_total_label(label) && !holds_categories)
    }

    /// Whether a row without numbers is just a sample whose numbers are missing.
    fn continues_table(&self, row: &Row) -> bool {
        let is_in_place =
            |(cell, column): (Cell, &Column)| cell.value() != Value::Word || column.has_words();
        self.fits(row) && row.empty_above == 0 && row.cells().zip(&self.columns).all(is_in_place)
    }

    fn skip(&mut self, line: usize, why: Skipped) {
        match self.skipped.iter_mut().find(|skipped| skipped.0 == why) {
            Some((_, first, count)) => (*first, *count) = (line.min(*first), *count + 1),
            None => self.skipped.push((why, line, 1)),
        }
    }

    fn finish(mut self, separator: Option<Separator>, options: &ReadOptions) -> Result<Table> {
        self.release_held(true)?;
        if self.lines.len() == 0 {
            return Err(self.source.error(TableFault::NoRows));
        }
        let point_note =
            decimal::settle(&mut self.columns, separator, options.decimal, &self.source);
        if ends_with_total(&self.columns) {
            self.skip(self.lines.get(self.lines.len() - 1), Skipped::Summary);
            self.columns.iter_mut().for_each(Column::pop);
            self.lines.pop();
            self.steps.pop();
        }
        let Self { source, mut columns, lines, mut steps, skipped, layout, .. } = self;
        // An empty line after every row is a habit of the file, not a gap.
        if steps.len() > 2 && steps.iter().zip(steps.iter().skip(1)).all(|(a, b)| b > a + 1) {
            steps = steps.iter().map(|step| step / 2).collect();
        }
        columns.retain(|column| column.name.is_some() || !column.is_blank());
        let skipped = skipped
            .into_iter()
            .map(|(why, line, count)| source.note_at(line, NoteKind::SkippedRows { count, why }));
        let notes: Vec<Note> = layout.notes.into_iter().chain(skipped).chain(point_note).collect();
        if columns.is_empty() {
            return Err(source.error(TableFault::Empty));
        }
        Ok(Table::new(source, columns, [lines, steps], notes))
    }
}
