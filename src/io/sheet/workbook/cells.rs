//! The filled cells of one sheet, in each kind of workbook.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Reader, Sheets, Xlsx};

use super::{damaged, percent};
use crate::Result;
use crate::error::{ensure, error};
use crate::util::limits;

#[derive(Clone)]
pub(super) struct Filled {
    pub(super) data: Data,
    pub(super) is_percent: bool,
}

/// By row and column, counted from 0.
pub(super) type Cells = BTreeMap<(u32, u32), Filled>;

pub(super) struct Workbook<'a> {
    bytes: &'a [u8],
    sheets: Sheets<Cursor<&'a [u8]>>,
}

impl<'a> Workbook<'a> {
    /// Refuses a workbook whose percentages cannot be told from its plain numbers.
    pub(super) fn new(bytes: &'a [u8], sheets: Sheets<Cursor<&'a [u8]>>) -> Result<Self> {
        const REMEDY: &str = "so their scale cannot be known; save it as .xlsx or CSV";
        match sheets {
            Sheets::Xlsb(_) => Err(error!(
                Unsupported,
                "an .xlsb workbook does not show which cells are percentages, {REMEDY}"
            )),
            Sheets::Ods(_) if part(bytes, "content.xml")?.contains("value-type=\"percentage\"") => {
                Err(error!(
                    Unsupported,
                    "the .ods workbook has percentages, and does not show which cells, {REMEDY}"
                ))
            }
            sheets => Ok(Self { bytes, sheets }),
        }
    }

    pub(super) fn cells(&mut self, position: usize, name: &str) -> Result<Cells> {
        let (mut cells, merged) = match &mut self.sheets {
            Sheets::Xlsx(workbook) => {
                let mut cells = xlsx_cells(workbook, name)?;
                show_unsolved_formulas(workbook, name, self.bytes, &mut cells)?;
                (cells, workbook.merge_cells_by_sheet_name(name).map_err(damaged)?)
            }
            Sheets::Xls(workbook) => {
                let mut cells = range_cells(&workbook.worksheet_range(name).map_err(damaged)?)?;
                for place in percent::in_xls(self.bytes, position).map_err(damaged)? {
                    cells.entry(place).and_modify(|cell| cell.is_percent = true);
                }
                (cells, workbook.merge_cells_by_sheet_name(name).map_err(damaged)?)
            }
            other => (range_cells(&other.worksheet_range(name).map_err(damaged)?)?, Vec::new()),
        };
        merged.iter().try_for_each(|region| fill_down(&mut cells, region))?;
        Ok(cells)
    }
}

fn keep(cells: &mut Cells, place: (u32, u32), cell: Filled) -> Result<()> {
    if cell.data != Data::Empty {
        ensure!(
            (place.1 as usize) < limits::SHEET_COLUMNS && cells.len() < limits::CELLS,
            TooLarge,
            "the sheet is past the limit of {} columns or {} cells",
            limits::SHEET_COLUMNS,
            limits::CELLS
        );
        cells.insert(place, cell);
    }
    Ok(())
}

/// Cell by cell, since as a range one stray cell in a far corner would take all the memory there is.
fn xlsx_cells(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Cells> {
    let mut cells = Cells::new();
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
    let percent_styles: Vec<_> = formats
        .map(|format| format.is_some_and(|format| percent::is_shown_by(&format.format_code)))
        .collect();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let is_percent = percent_styles.get(style) == Some(&true);
        keep(
            &mut cells,
            cell.get_position(),
            Filled { data: cell.get_value().clone().into(), is_percent },
        )?;
    }
    Ok(cells)
}

/// A program that writes formulas without working them out stores nothing for them, or stores 0 and
/// asks for a calculation on opening. Such a cell keeps its formula, which no column takes for a value.
fn show_unsolved_formulas(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    name: &str,
    bytes: &[u8],
    cells: &mut Cells,
) -> Result<()> {
    let settings = part(bytes, "xl/workbook.xml").unwrap_or_default();
    let awaits_calculation = ["fullCalcOnLoad=\"1\"", "fullCalcOnLoad=\"true\""]
        .iter()
        .any(|flag| settings.contains(flag));
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut formulas = Vec::new();
    while let Some(formula) = reader.next_formula().map_err(damaged)? {
        formulas.extend((!formula.get_value().is_empty()).then_some(formula));
    }
    let stored = |cells: &Cells, place| cells.get(&place).map(|cell| cell.data.clone());
    let has_only_zeros = formulas
        .iter()
        .all(|formula| stored(cells, formula.get_position()).is_none_or(|data| data == 0.0));
    for formula in formulas {
        let place = formula.get_position();
        if stored(cells, place).is_none() || (awaits_calculation && has_only_zeros) {
            keep(
                cells,
                place,
                Filled {
                    data: Data::String(format!("={}", formula.get_value())),
                    is_percent: false,
                },
            )?;
        }
    }
    Ok(())
}

fn range_cells(range: &calamine::Range<Data>) -> Result<Cells> {
    let mut cells = Cells::new();
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, data) in range.used_cells() {
        keep(
            &mut cells,
            (top + row as u32, left + column as u32),
            Filled { data: data.clone(), is_percent: false },
        )?;
    }
    Ok(cells)
}

/// Gives a merged cell's value to each row that it spans and that has cells of its own.
fn fill_down(cells: &mut Cells, region: &Dimensions) -> Result<()> {
    let ((top, column), bottom) = (region.start, region.end.0);
    let Some(cell) = cells.get(&region.start).filter(|_| bottom > top).cloned() else {
        return Ok(());
    };
    let mut row = top;
    while let Some(next) =
        cells.range((row + 1, 0)..).next().map(|(place, _)| place.0).filter(|&next| next <= bottom)
    {
        keep(cells, (next, column), cell.clone())?;
        row = next;
    }
    Ok(())
}

/// One file of a zipped workbook.
fn part(bytes: &[u8], name: &str) -> Result<String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut text = String::new();
    archive.by_name(name).map_err(damaged)?.take(limits::FILE_BYTES).read_to_string(&mut text)?;
    Ok(text)
}
