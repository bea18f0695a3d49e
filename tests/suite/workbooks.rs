use emishield::prelude::*;

use crate::support::*;

/// Written by openpyxl. `Mixes` has a title, an empty margin, and one number stored as text.
const WORKBOOK: &str = "tests/fixtures/two_sheets.xlsx";

#[test]
fn a_sheet_takes_the_same_path_as_text() {
    assert_fails(Table::read(WORKBOOK), &["`Mixes`, `Gaps`", "set the sheet"]);
    let sheet = |name| Table::reader().sheet(name).read(WORKBOOK);
    let expected = dataset(
        "specimen,Thickness (mm),coating,SE (dB)\nA,4.125,none,11\nB,10,TEOS,19.5\nC,20,none,0.1\n",
    );
    assert_eq!(sheet("mixes").unwrap().select().dataset().unwrap(), expected);
    assert_fails(sheet("Gaps").unwrap().select().dataset(), &["line 3", "column `y`", "empty"]);
    assert_eq!(sheet("Gaps").unwrap().numbers("fibre").unwrap(), [0.7, 7.0, 12.5]);
    assert_fails(sheet("Other"), &["no sheet `Other`"]);
}

#[test]
fn a_damaged_workbook_is_an_error() {
    let (bytes, file) = (std::fs::read(WORKBOOK).unwrap(), tempfile::NamedTempFile::new().unwrap());
    for len in (4..bytes.len() - 30).step_by(499) {
        std::fs::write(&file, &bytes[..len]).unwrap();
        assert_fails(Table::read(&file), &["cannot be read"]);
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_concrete_workbook_loads_as_it_is() {
    let (workbook, text) = (
        Table::read(public("uci/Concrete_Data.xls")).unwrap().select().dataset().unwrap(),
        uci("concrete"),
    );
    assert_eq!(workbook.inputs().dim(), (1030, 8));
    // The CSV file is rounded.
    assert!(
        (&workbook.inputs() - &text.inputs())
            .iter()
            .chain(&(&workbook.targets() - &text.targets()))
            .all(|difference| difference.abs() < 0.051)
    );
}
