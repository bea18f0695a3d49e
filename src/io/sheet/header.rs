//! The block of rows above the data: group names, names, units and comments.

use std::collections::HashMap;

use super::{Row, Shape, Sheet, could_be_number, is_quantity, words};
use crate::Result;
use crate::dataset::{Column, Name, Unit};
use crate::error::{ensure, error};

/// Units that are not converted, yet mark a row of units. So does any cell with a sign such as `/` or `°`.
const OTHER_UNITS: [&str; 13] =
    ["g", "kg", "s", "min", "h", "k", "n", "kn", "phr", "rpm", "deg", "dbm", "ohm"];

pub(in crate::io) struct Header {
    /// Each with its unit. Empty for a column without a name.
    pub(in crate::io) names: Vec<String>,
    /// The position of the block's first row. Those above are titles.
    pub(in crate::io) top: usize,
    /// The positions of the rows of comments, as Origin writes them below the units.
    pub(in crate::io) comments: Vec<usize>,
    /// The position of the first row below the block.
    pub(in crate::io) body: usize,
}

/// The rows from `start` to the first sound row of data.
struct Above<'a> {
    sheet: &'a Sheet,
    shape: &'a Shape,
    start: usize,
}

impl Header {
    /// The header among the rows from `start` on. `line` is the user's choice of the names, with 0 for none.
    pub(in crate::io) fn find(
        sheet: &Sheet,
        start: usize,
        shape: &Shape,
        line: Option<usize>,
    ) -> Result<Self> {
        let above = Above { sheet, shape, start };
        let names = match line {
            None => above.row_of_names(),
            Some(0) => None,
            Some(line) => Some(sheet.lines.binary_search(&line).map_err(|_| {
                error!(InvalidSetting, "line {line} is empty, so it cannot be the header")
            })?),
        };
        names.map_or_else(|| Ok(above.without_header()), |names| above.block_around(names))
    }

    /// The header of a sheet's one table.
    pub(in crate::io) fn of_table(sheet: &Sheet, line: Option<usize>) -> Result<Self> {
        if let Some(shape) = Shape::commonest(sheet) {
            return Self::find(sheet, 0, &shape, line);
        }
        // A table without numbers, such as a list of levels, or only a header.
        let is_chosen = |row: Row<'_>| {
            line.filter(|&line| line > 0).map_or(!row.is_comment(), |line| row.line == line)
        };
        let top = (0..sheet.len()).find(|&row| is_chosen(sheet.row(row)));
        let top = top.ok_or_else(|| error!(InvalidData, "the table is empty"))?;
        let names = sheet.row(top).cells().map(str::to_owned).collect();
        Ok(Self { names, top, comments: Vec::new(), body: top + 1 })
    }

    pub(super) fn has_names(&self) -> bool {
        self.names.iter().any(|name| !name.is_empty())
    }
}

impl Above<'_> {
    fn row(&self, position: usize) -> Row<'_> {
        self.sheet.row(position)
    }

    /// Of the rows that could hold the names, the lowest that shows it by what it says.
    fn row_of_names(&self) -> Option<usize> {
        let candidates: Vec<_> =
            (self.start..self.shape.first).filter(|&row| self.could_hold_names(row)).collect();
        let (commented, plain): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|&&row| self.row(row).is_comment());
        let plain: Vec<usize> = plain.into_iter().filter(|&row| !self.holds_units(row)).collect();
        let candidates = if plain.is_empty() { commented } else { plain };
        let lowest =
            |test: &dyn Fn(usize) -> bool| candidates.iter().copied().rfind(|&row| test(row));
        let above_units = |row| self.holds_units(row + 1);
        lowest(&|row| above_units(row) && self.is_telling(row))
            .or_else(|| lowest(&|row| self.is_telling(row)))
            .or_else(|| lowest(&above_units))
            // Of adjacent rows of words the first is taken, so that a row of data never is.
            .or_else(|| {
                lowest(&|row| !self.follows(row, &candidates) || self.row(row).is_comment())
            })
            .or_else(|| self.too_few_names())
    }

    fn follows(&self, row: usize, rows: &[usize]) -> bool {
        row > 0
            && rows.binary_search(&(row - 1)).is_ok()
            && self.is_adjacent(row)
            && self.names(row - 1).len() >= self.shape.least_width
    }

    fn is_adjacent(&self, row: usize) -> bool {
        row > self.start && self.row(row - 1).line + 1 == self.row(row).line
    }

    /// Whether a row has words above most of the data's numbers, or numbers that head a wide sheet.
    fn could_hold_names(&self, position: usize) -> bool {
        let row = self.row(position);
        let count =
            |test: fn(&str) -> bool| self.shape.cells_above(row).filter(|cell| test(cell)).count();
        2 * count(|cell| !words::is_missing(cell)) > self.shape.columns.len()
            && 2 * count(words::stands_for_a_value) <= self.shape.columns.len()
            && !row.is_marker()
            && (!self.shape.overlaps(row) || self.is_numbered(position))
            && (!self.sheet.is_spaced() || self.names(position).len() >= self.shape.least_width)
    }

    /// Whether a row is like `Sample, CNT (wt%), 8.2, 8.6`, with no full row of names above it.
    fn is_numbered(&self, position: usize) -> bool {
        let cells: Vec<_> = self.shape.cells_above(self.row(position)).collect();
        let first = cells.iter().take_while(|cell| !could_be_number(cell)).count();
        let numbers = cells[first..].iter().take_while(|cell| could_be_number(cell)).count();
        let mut others = cells[..first].iter().chain(&cells[first + numbers..]);
        let is_name =
            |cell: &str| cell.starts_with(|c: char| !c.is_ascii_digit()) && !could_be_number(cell);
        let is_named_above = |row| {
            self.shape
                .cells_above(self.row(row))
                .all(|cell| !cell.is_empty() && !could_be_number(cell))
        };
        first > 0
            && numbers >= 2
            && others
                .all(|cell| is_name(cell) || (cell.is_empty() && self.holds_groups_of(position)))
            && !(self.start..position).any(is_named_above)
    }

    /// Whether a row has a name with a unit, or one that the crate knows.
    fn is_telling(&self, position: usize) -> bool {
        self.names(position)
            .iter()
            .filter(|name| !is_quantity(name))
            .map(|name| Column::new(&**name))
            .any(|column| {
                column.known_unit().is_some()
                    || column.is_named_se()
                    || ["frequency", "thickness", "specimen"].contains(&&*column.quantity())
            })
    }

    fn holds_units(&self, position: usize) -> bool {
        if position <= self.start || position >= self.shape.first {
            return false;
        }
        let cells: Vec<_> = self
            .own_cells(position)
            .filter(|cell| !words::is_missing(cell) && *cell != "1")
            .collect();
        let is_sure = |cell: &str| {
            Unit::parse(cell).is_some()
                || (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
        };
        let is_likely = |cell: &str| {
            let has_sign = cell.contains(['/', '°', '²', '³', 'Ω'])
                && !cell.contains(' ')
                && Name::parse(cell).unit.is_none();
            is_sure(cell) || has_sign || OTHER_UNITS.contains(&&*cell.to_lowercase())
        };
        let is_below_names = !self.row(position - 1).is_marker()
            && self.names(position - 1).len() >= cells.len().max(2);
        is_below_names
            && 2 * cells.iter().filter(|cell| is_likely(cell)).count() > cells.len()
            && cells.iter().any(|cell| is_sure(cell) || cell.len() > 1)
            && !cells.iter().any(|cell| could_be_number(cell))
    }

    /// A row's cells, with one that is merged with the cell above left empty.
    fn own_cells(&self, position: usize) -> impl Iterator<Item = &str> {
        let (upper, lower) = (self.row(position - 1), self.row(position));
        lower
            .cells()
            .enumerate()
            .map(move |(column, cell)| if cell == upper.cell(column) { "" } else { cell })
    }

    /// Too few names right above the data are a header that does not fit it, and no title.
    fn too_few_names(&self) -> Option<usize> {
        let position =
            self.shape.first.checked_sub(1).filter(|&position| position >= self.start)?;
        let row = self.row(position);
        let fewest = if self.sheet.is_spaced() { self.shape.least_width.max(3) - 1 } else { 2 };
        let is_words = row.numbers().next().is_none() && !self.shape.has_values_in(row);
        (is_words && !row.is_comment() && !row.is_marker() && row.len >= fewest).then_some(position)
    }

    /// Whether the row above this one has names that span several columns, as merged cells do.
    fn holds_groups_of(&self, lower: usize) -> bool {
        self.is_adjacent(lower) && !self.sheet.is_spaced() && {
            let (upper, lower) = (self.row(lower - 1), self.row(lower));
            let first_filled = |row: Row<'_>| row.cells().position(|cell| !cell.is_empty());
            let is_title = upper.filled_cells().count() == 1
                && first_filled(upper) <= first_filled(lower)
                && !lower.cell(0).is_empty();
            !is_title
                && !upper.cell(0).ends_with([':', '='])
                && !upper.is_comment()
                && !upper.is_marker()
                && upper.numbers().next().is_none()
                && self.shape.cells_above(upper).any(str::is_empty)
        }
    }

    fn block_around(&self, mut position: usize) -> Result<Header> {
        let fills_gaps = |lower: usize| {
            let cells = self
                .shape
                .cells_above(self.row(lower - 1))
                .zip(self.shape.cells_above(self.row(lower)));
            cells.into_iter().all(|(upper, lower)| !(upper.is_empty() && lower.is_empty()))
        };
        let next = position + 1;
        if next < self.shape.first
            && self.holds_groups_of(next)
            && fills_gaps(next)
            && !self.holds_units(next)
        {
            let is_data = self.shape.has_values_in(self.row(next))
                || (self.shape.overlaps(self.row(next)) && !self.is_numbered(next));
            position += usize::from(!is_data);
        }
        let mut header = Header {
            names: self.names(position),
            top: position,
            comments: Vec::new(),
            body: position + 1,
        };
        ensure!(
            !self.sheet.is_spaced() || header.names.len() <= self.shape.width,
            InvalidData,
            "line {}: the header has {} words, and the rows have {} cells; quote each name that has a space, or use another separator",
            self.row(position).line,
            header.names.len(),
            self.shape.width
        );
        if self.holds_groups_of(position) {
            header.top -= 1;
            header.names = grouped(self.row(header.top), header.names, self.shape.width);
        }
        if self.holds_units(header.body) {
            self.add_units(&mut header.names, header.body)?;
            header.comments = (header.body + 1..self.shape.first)
                .take_while(|&row| self.holds_comments(row))
                .collect();
            header.body += 1 + header.comments.len();
        }
        Ok(header)
    }

    fn holds_comments(&self, position: usize) -> bool {
        let row = self.row(position);
        !self.shape.overlaps(row)
            && !self.shape.has_values_in(row)
            && !self.shape.cells_above(row).all(is_quantity)
    }

    /// Puts each unit after its name, unless the name already ends with it.
    fn add_units(&self, names: &mut [String], position: usize) -> Result<()> {
        ensure!(
            !self.sheet.is_spaced() || self.row(position).len == names.len(),
            InvalidData,
            "line {}: the row of units must have a cell, such as `-`, for every column",
            self.row(position).line
        );
        for (name, unit) in names.iter_mut().zip(self.own_cells(position)) {
            let unit = unit.trim_matches(['(', ')', '[', ']']);
            let says_no_more = |(own, named): (Unit, &str)| {
                own.symbol == named || (own.symbol == "%" && named.ends_with('%'))
            };
            let is_in_name =
                Unit::parse(unit).zip(Name::parse(name).unit).is_some_and(says_no_more);
            if !words::is_missing(unit) && unit != "1" && !is_in_name {
                *name = format!("{name} ({unit})");
            }
        }
        Ok(())
    }

    fn without_header(&self) -> Header {
        // Damaged rows just above the first sound one are data too, and must not pass for titles.
        let is_damaged = |&position: &usize| {
            let row = self.row(position);
            let resembles_data = self.shape.overlaps(row)
                || self.shape.has_values_in(row)
                || row.cells().any(str::is_empty);
            2 * row.len > self.shape.least_width && resembles_data && !row.is_comment()
        };
        let body =
            self.shape.first - (self.start..self.shape.first).rev().take_while(is_damaged).count();
        Header {
            names: vec![String::new(); self.shape.width],
            top: body,
            comments: Vec::new(),
            body,
        }
    }

    /// A row's cells as names, without the mark of a header that is written as a comment.
    fn names(&self, position: usize) -> Vec<String> {
        let row = self.row(position);
        let mut cells: Vec<_> = row.cells().collect();
        if self.sheet.is_spaced() || cells[0].len() > 1 {
            cells[0] = cells[0].trim_start_matches(['#', '!', '%']).trim_start();
        }
        let names = if self.sheet.is_spaced() {
            let ways: [&dyn Fn(usize) -> bool; 3] = [
                &|word| continues_a_name(cells[word - 1], cells[word]),
                &|word| !row.follows_wide_gap(word),
                &|word| {
                    continues_a_name(cells[word - 1], cells[word])
                        || Unit::parse(cells[word]).is_some()
                },
            ];
            let mut readings = ways.map(|continues| joined(&cells, continues));
            let fitting = readings.iter().position(|names| names.len() == self.shape.least_width);
            std::mem::take(&mut readings[fitting.unwrap_or(0)])
        } else {
            cells.into_iter().map(str::to_owned).collect()
        };
        let unquoted = |name: &str| {
            let name =
                name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(name);
            name.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        names.iter().map(|name| unquoted(name)).collect()
    }
}

/// Whether a word belongs to the one before it, as in `Frequency (GHz)` and `Frequency / GHz`.
fn continues_a_name(before: &str, word: &str) -> bool {
    word.starts_with(['(', '[', '/']) || before.ends_with('/')
}

fn joined(words: &[&str], continues: &dyn Fn(usize) -> bool) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (position, &word) in words.iter().enumerate().filter(|(_, word)| !word.is_empty()) {
        match names.last_mut() {
            Some(name) if continues(position) => *name += &format!(" {word}"),
            _ => names.push(word.to_owned()),
        }
    }
    names
}

/// Names under the groups that span them. A group joins a name that needs it, or gives it a unit.
fn grouped(groups: Row<'_>, mut names: Vec<String>, width: usize) -> Vec<String> {
    names.resize(names.len().max(groups.len.min(width)), String::new());
    let mut uses = HashMap::<_, usize>::new();
    names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
    let mut group = "";
    for (column, name) in names.iter_mut().enumerate() {
        let own = groups.cell(column);
        group = if own.is_empty() { group } else { own };
        if name.is_empty() || name == own {
            own.clone_into(name);
            continue;
        }
        if !own.is_empty() && (Unit::parse(name).is_some() || name.starts_with(['(', '['])) {
            *name = format!("{own} ({})", name.trim_matches(['(', ')', '[', ']']));
            continue;
        }
        let Name { quantity, unit } = Name::parse(group);
        let unit = unit.filter(|_| Name::parse(name).unit.is_none());
        let is_needed = uses[&*name] > 1 || name.starts_with(|c: char| c.is_ascii_digit());
        *name = match unit {
            Some(unit) if could_be_number(name) && Unit::conversion(unit, "Hz").is_some() => {
                let quantity =
                    if Column::new(group).quantity() == "frequency" { "" } else { quantity };
                format!("{quantity} {name} {unit}")
            }
            Some(unit) => format!("{quantity} {name} ({unit})"),
            None if is_needed => format!("{group} {name}"),
            None => continue,
        }
        .trim_start()
        .to_owned();
    }
    names
}
