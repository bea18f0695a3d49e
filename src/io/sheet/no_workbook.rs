//! What stands for the reader of workbooks without the `xlsx` feature.

use super::{Decimal, Sheet};
use crate::Result;
use crate::error::error;

impl Sheet {
    pub(in crate::io) fn of_workbook(
        _bytes: &[u8],
        _sheet: Option<&str>,
        _decimal: Option<Decimal>,
    ) -> Result<Self> {
        Err(error!(
            Unsupported,
            "it is a workbook; turn on emishield's `xlsx` feature, or save it as CSV"
        ))
    }
}
