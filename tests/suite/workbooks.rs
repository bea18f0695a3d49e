use emishield::ErrorKind::{InvalidData, Unsupported};
use emishield::measurement::Sweep;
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
fn every_way_to_lay_out_a_sheet_gives_the_same_values() {
    let fibre: Vec<_> = (0..14).map(|row| f64::from(20 + 13 * row) / 100.0).collect();
    let expected = table_case("note_beside_table.xlsx").select().dataset().unwrap();
    assert_eq!(expected.inputs().column(0).to_vec(), fibre);
    for name in ["percent.xls", "two_row_header.xlsx"] {
        let data = table_case(name).select().dataset().unwrap();
        assert_eq!(
            (data.inputs(), data.targets()),
            (expected.inputs(), expected.targets()),
            "{name}"
        );
    }
    let merged = table_case("merged_down.xlsx").select().dataset().unwrap();
    assert_eq!((merged.len(), merged.summary().specimens, merged.inputs()[[3, 0]]), (28, 14, 0.33));
}

/// Written by xlwt and odfpy. The `.xls` has a hidden first sheet, merged cells, dates and formats of its own.
#[test]
fn each_kind_of_workbook_gives_what_it_shows() {
    let expected = dataset(
        "specimen,fibre_pct,frequency_ghz,se_db\n2024-01-01,0.5,1,20\n2024-01-01,0.5,2,21\n2024-01-02,100,1,30\n",
    );
    assert_eq!(table_case("as_shown.xls").select().dataset(), Ok(expected.clone()));
    assert_eq!(table_case("as_shown.ods").select().dataset(), Ok(expected));
    assert_kind(Table::read("tests/fixtures/tables/percent.ods"), Unsupported, "percentages");
    assert_eq!(
        Sweep::read("tests/fixtures/traces/trace.xlsx").unwrap().at(8.2e9).unwrap().se_db,
        20.5
    );
}

#[test]
fn formats_and_hidden_sheets_do_not_change_the_values() {
    for name in ["pad_pct.xlsx", "hidden_text.xlsx"] {
        assert_eq!(table_case(name).numbers("SE").unwrap()[..2], [23.0, 26.0], "{name}");
    }
    let hidden =
        Table::reader().sheet("old").read("tests/fixtures/tables/hidden_text.xlsx").unwrap();
    assert_eq!(hidden.numbers("SE").unwrap()[0], 99.0);
    let dates = table_case("dates.xlsx");
    let data = dates.select().group(["cast"]).inputs(["fibre", "frequency_ghz"]).dataset().unwrap();
    assert_eq!(data.summary().specimens, 12);
    let data = dates.select().inputs(["cast"]).dataset().unwrap();
    assert_eq!(data.schema().inputs()[0].levels()[1], "2024-01-02");
}

#[test]
fn cells_without_a_sure_value_are_errors() {
    for (name, place, cause) in [
        ("zero_cache.xlsx", "line 2", "no stored value"),
        ("formula_not_cached.xlsx", "line 2", "no stored value"),
        ("errrow.xlsx", "line 4", "#REF!"),
        ("percent_half_formatted.xlsx", "line 9", "scale"),
    ] {
        assert_kind(table_case(name).select().dataset(), InvalidData, place);
        assert_fails(table_case(name).select().dataset_of_complete_rows(), &[cause]);
    }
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
