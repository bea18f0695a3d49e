//! Which rows are data, and where their numbers are.

use std::collections::BTreeMap;

use super::{Row, Sheet, could_be_number, words};

/// The first rows of a sheet, and the most of their cells, that show its layout.
pub(super) const LAYOUT_ROWS: usize = 300;
pub(super) const LAYOUT_CELLS: usize = 200_000;

/// What sound rows of data have in common.
pub(in crate::io) struct Shape {
    /// The columns that hold numbers.
    pub(in crate::io) columns: Vec<usize>,
    /// The position of the first such row.
    pub(in crate::io) first: usize,
    /// The cells in the shortest such row, and in the longest.
    pub(super) least_width: usize,
    pub(in crate::io) width: usize,
    /// How many numbers such rows hold.
    pub(super) numbers: usize,
}

impl Shape {
    pub(in crate::io) fn of_row(sheet: &Sheet, position: usize) -> Self {
        let row = sheet.row(position);
        let columns: Vec<_> = row.numbers().collect();
        Self {
            numbers: columns.len(),
            columns,
            first: position,
            least_width: row.len,
            width: row.len,
        }
    }

    /// The shape that accounts for the most numbers in the first rows. `None` if they have none.
    pub(in crate::io) fn commonest(sheet: &Sheet) -> Option<Self> {
        let mut shapes = BTreeMap::<_, Self>::new();
        let head = (0..sheet.len().min(LAYOUT_ROWS))
            .take_while(|&row| sheet.row_bounds[row] < LAYOUT_CELLS);
        for position in head.filter(|&row| !sheet.row(row).is_comment()) {
            let own = Self::of_row(sheet, position);
            if let Some(shape) = shapes.get_mut(&own.columns) {
                shape.numbers += own.numbers;
                shape.least_width = shape.least_width.min(own.width);
                shape.width = shape.width.max(own.width);
            } else if own.numbers > 0 {
                shapes.insert(own.columns.clone(), own);
            }
        }
        shapes.into_values().max_by_key(|shape| (shape.numbers, shape.first))
    }

    /// The row's cells in the columns of numbers.
    pub(super) fn cells_above<'a>(&self, row: Row<'a>) -> impl Iterator<Item = &'a str> + Clone {
        self.columns.iter().map(move |&column| row.cell(column))
    }

    /// Whether the row has a number where the data has them.
    pub(super) fn overlaps(&self, row: Row<'_>) -> bool {
        self.cells_above(row).any(could_be_number)
    }

    /// Whether the row has something that stands for a value where the data has numbers.
    pub(super) fn has_values_in(&self, row: Row<'_>) -> bool {
        self.cells_above(row).any(words::stands_for_a_value)
    }
}
