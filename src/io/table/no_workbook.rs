//! What stands for the reader of workbooks without the `xlsx` feature.

use super::Decimal;
use super::grid::Grid;
use crate::Result;
use crate::error::error;

pub(super) fn read(
    _bytes: Vec<u8>,
    _sheet: Option<&str>,
    _decimal: Option<Decimal>,
    _header_line: Option<usize>,
) -> Result<(Vec<String>, Grid)> {
    Err(error!(
        Unsupported,
        "it is a workbook; turn on emishield's `xlsx` feature, or save it as CSV"
    ))
}
