//! The filled cells of a sheet, or of a text file that is to be transposed.

use super::{
    body,
    row::{Field, MAX_TEXT, Row, trim},
    split::Separator,
};
use crate::{
    Result, TableFault,
    table::{Note, NoteKind, ReadOptions, Skipped, Table, cell::Cell, origin::Source},
};

/// Scattered cells could otherwise span a table far larger than their file.
const MAX_EMPTY_CELLS: usize = 50_000_000;

/// A row and a column, from 1, and the cell there.
type Entry = (u32, u32, Field);

/// Empty cells take no room, however far apart the others are.
#[derive(Default)]
pub(super) struct Grid {
    cells: Vec<Entry>,
    text: String,
}

impl Grid {
    pub fn insert(&mut self, row: usize, column: usize, cell: Cell) {
        if !matches!(cell, Cell::Text(text) if trim(text).is_empty()) && self.text.len() <= MAX_TEXT
        {
            self.cells.push((row as u32, column as u32, Field::store(cell, &mut self.text)));
        }
    }

    /// How many cells are filled, and how many of them with numbers, dates or times.
    pub fn counts(&self) -> (usize, usize) {
        (self.cells.len(), self.cells.iter().filter(|cell| self.is_quantity(cell.2)).count())
    }

    fn is_quantity(&self, field: Field) -> bool {
        field.cell(&self.text).value().is_quantity()
    }

    /// `separator` is that of the text file that the cells are from, if any.
    pub fn into_table(
        mut self,
        source: Source,
        separator: Option<Separator>,
        options: &ReadOptions,
    ) -> Result<Table> {
        if self.text.len() > MAX_TEXT {
            let what = "the number of bytes of text";
            return Err(source.error(TableFault::TooLarge { what, limit: MAX_TEXT }));
        }
        let mut notes = Vec::new();
        if source.transposed {
            notes = self.remove_captions(&source);
            self.cells.iter_mut().for_each(|(row, column, _)| std::mem::swap(row, column));
        }
        self.cells.sort_by_key(|&(line, ..)| line);
        let mut lines = self.cells.chunk_by(|a, b| a.0 == b.0);
        // Most rows fill the same columns as the one before.
        let (mut positions, mut last) = (Vec::new(), &[][..]);
        for cells in lines.clone() {
            if !cells.iter().map(|cell| cell.1).eq(last.iter().map(|cell: &Entry| cell.1)) {
                positions.extend(cells.iter().map(|cell| cell.1));
            }
            last = cells;
        }
        positions.sort_unstable();
        positions.dedup();
        let count = lines.clone().count();
        if count.saturating_mul(positions.len()) > MAX_EMPTY_CELLS + self.cells.len() {
            let what = "the number of empty cells within the table";
            return Err(source.error(TableFault::TooLarge { what, limit: MAX_EMPTY_CELLS }));
        }
        let mut previous = 0;
        let next = |row: &mut Row| {
            let Some(cells) = lines.next() else { return Ok(false) };
            row.line = cells[0].0 as usize;
            row.empty_above = row.line.saturating_sub(previous + 1);
            previous = row.line;
            row.text.clear();
            row.fields.clear();
            row.fields.resize(positions.len(), Field::EMPTY);
            for &(_, position, field) in cells {
                let index = positions.partition_point(|&other| other < position);
                row.fields[index] = Field::store(field.cell(&self.text), &mut row.text);
            }
            Ok(true)
        };
        let form = body::Form::Grid { positions: &positions, rows: count, separator };
        let mut table = body::read(next, form, source, options)?;
        table.notes.splice(0..0, notes);
        Ok(table)
    }

    /// Titles and footers run across the page even when the table runs sideways.
    fn remove_captions(&mut self, source: &Source) -> Vec<Note> {
        self.cells.sort_by_key(|&(row, ..)| row);
        let rows: Vec<_> = self.cells.chunk_by(|a, b| a.0 == b.0).collect();
        let longest = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        let is_caption = |row: &[Entry]| {
            let quantities = row.iter().filter(|cell| self.is_quantity(cell.2)).count();
            2 * row.len() < longest && 2 * quantities <= row.len()
        };
        let above = rows.iter().take_while(|row| is_caption(row)).count();
        let below = rows.len() - rows.iter().rev().take_while(|row| is_caption(row)).count();
        let note = |(rows, why): (&[&[Entry]], Skipped)| {
            let place = source.place(None, Some(rows.first()?[0].0 as usize));
            Some(Note { place, kind: NoteKind::SkippedRows { count: rows.len(), why } })
        };
        let captions = [(&rows[..above], Skipped::Title), (&rows[below..], Skipped::Footer)];
        let notes = captions.into_iter().filter_map(note).collect();
        let [start, end] = [above, below].map(|n| rows[..n].iter().map(|row| row.len()).sum());
        self.cells.truncate(end);
        self.cells.drain(..start);
        notes
    }
}
