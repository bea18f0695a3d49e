use emishield::ErrorKind::{InvalidData, TooLarge};
use emishield::io::Decimal;
use emishield::prelude::*;

use crate::support::*;

/// What a fit depends on: units, roles, levels in any case, values and specimens.
fn essence(data: &Dataset) -> impl PartialEq + std::fmt::Debug + use<> {
    let schema = data.schema();
    let columns: Vec<_> = schema
        .inputs()
        .iter()
        .chain([schema.target()])
        .map(|c| (c.unit().map(str::to_owned), c.levels().join("|").to_lowercase()))
        .collect();
    (
        columns,
        schema.frequency(),
        schema.thickness(),
        data.inputs().to_owned(),
        data.targets().to_owned(),
        data.specimens(),
    )
}

fn read(bytes: &[u8]) -> emishield::Result<Dataset> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Table::read(&file)?.select().dataset()
}

fn forms(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (header, body) = clean.split_once('\n').unwrap();
    let each_line = |change: &dyn Fn(&str) -> String| {
        clean.lines().map(|line| change(line) + "\n").collect::<String>()
    };
    let quoted = |line: &str| {
        line.split(',').map(|cell| format!("\"{cell}\"")).collect::<Vec<_>>().join(",")
    };
    let with_units = |open: &str, close: &str| {
        [("_ghz", "GHz"), ("_mm", "mm"), ("_db", "dB"), ("_pct", "%")]
            .iter()
            .fold(header.to_owned(), |header, (from, to)| {
                header.replace(from, &format!("{open}{to}{close}"))
            })
    };
    let bracketed = with_units("[", "]");
    let (names, units): (Vec<_>, Vec<_>) = bracketed
        .split(',')
        .map(|name| {
            name.split_once('[')
                .map_or((name, ""), |(name, unit)| (name, unit.trim_end_matches(']')))
        })
        .unzip();
    let semicolons = clean.replace(',', ";");
    let texts = [
        ("semicolons", semicolons.clone()),
        ("decimal commas", semicolons.replace('.', ",")),
        ("quoted decimal commas", each_line(&quoted).replace('.', ",")),
        ("tabs", clean.replace(',', "\t")),
        ("tabs and decimal commas", clean.replace(',', "\t").replace('.', ",")),
        ("runs of spaces", each_line(&|line| format!("  {}", line.replace(',', "   ")))),
        ("spaces and decimal commas", clean.replace(',', " ").replace('.', ",")),
        ("spaces and units", format!("{}\n{body}", with_units(" (", ")")).replace(',', "  ")),
        ("spaces after commas", clean.replace(',', " , ")),
        ("quotes after spaces", each_line(&quoted).replace(',', ", ")),
        ("byte-order mark", format!("\u{feff}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("no last line end", clean.trim_end().to_owned()),
        ("title rows", format!("Shielding, lab 2\nDate,2024\n,,,\n\n{clean}")),
        ("a separator hint", format!("sep=;\n{semicolons}")),
        ("comments", format!("# made by hand, in May, 2024\n{header}\n# a note, with, many, commas, in, it\n{body}# the end\n")),
        ("a header as a comment", format!("# {clean}")),
        ("other usual names", clean.replace("specimen", "Sample ID").replace("frequency_ghz", "f (GHz)")),
        ("per cent signs", clean.lines().enumerate().map(|(n, line)| if n == 0 { line.to_owned() } else { line.replacen(',', ";", 1).replacen(',', "%,", 1).replace(';', ",") } + "\n").collect()),
        ("remarks", format!("{header},Remarks\n{}", body.replacen('\n', ",cracked\n", 2))),
        ("a fence", format!("```csv\n{clean}```\n")),
        ("names with spaces, apart by more", clean.replace(',', "   ").replace('_', " ")),
        ("a note beside it", format!("{header}\n{}", body.replacen('\n', ",,max,31\n", 1))),
        ("units and comments", format!("{}\n{}\n,as weighed,,by caliper\n{body}", names.join(","), units.join(","))),
        ("ruled lines", format!("{header}\n-,-,-\n{body}=====\n")),
        ("wide brackets", format!("{}\n{body}", with_units("（", "）"))),
        ("empty rows", each_line(&|line| format!("\n{line}\n,,,"))),
        ("empty columns", each_line(&|line| format!(",{line},,"))),
        ("row numbers", clean.lines().enumerate().map(|(n, line)| if n == 0 { format!(",{line}\n") } else { format!("{},{line}\n", n - 1) }).collect()),
        ("letter case", clean.lines().enumerate().map(|(n, line)| if n % 2 == 0 { line.to_uppercase() } else { line.to_lowercase() } + "\n").collect()),
        ("units in brackets", format!("{}\n{body}", with_units(" (", ")").replace('_', " "))),
        ("short names", format!("{}\n{body}", bracketed.replace("frequency", "freq"))),
        ("a row of units", format!("{}\n{}\n{body}", names.join(","), units.join(","))),
        ("other scripts", clean.replace("water_cement", "水灰比").replace("coating", "revêtement")),
        ("a typographic minus", clean.replace('-', "−")),
    ];
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(bytes).collect()
    };
    let mut forms: Vec<_> =
        texts.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
    forms
        .extend([("UTF-16 LE", utf_16(u16::to_le_bytes)), ("UTF-16 BE", utf_16(u16::to_be_bytes))]);
    forms
}

#[test]
fn every_form_gives_the_same_dataset() {
    for clean in [MORTAR, TEXTILE] {
        let expected = essence(&dataset(clean));
        for (name, bytes) in forms(clean) {
            assert!(
                essence(&read(&bytes).unwrap_or_else(|error| panic!("{name}: {error}")))
                    == expected,
                "{name}"
            );
        }
    }
}

#[test]
fn a_table_of_many_chunks_keeps_its_rows_and_its_line_numbers() {
    let row = |n: usize| {
        if n % 5000 == 4999 {
            format!("{n},{}.5,\"two\r\nlines\"\r\n", n % 7)
        } else {
            format!("{n},{}.5,0\r\n", n % 7)
        }
    };
    let text = format!("a,b,note\r\n{}", (0..60_000).map(row).collect::<String>());
    let table = Table::parse(&text).unwrap();
    assert!(table.numbers("a").unwrap().into_iter().eq((0..60_000).map(f64::from)));
    assert_fails(
        Table::parse(&format!("{text}x,1,0")).unwrap().numbers("a"),
        &["line 60014 (data row 60001)"],
    );
}

#[test]
fn a_table_without_a_header_keeps_its_first_row() {
    for text in [
        "1,2,3\n4,5,6\n",
        "Title\n1;2;3\n4;5;6\n",
        "1 2 3\n4 5 6",
        "1,0\t2,0\t3,0\n4,0\t5,0\t6,0\n",
    ] {
        assert_eq!(dataset(text).targets().to_vec(), [3.0, 6.0], "{text}");
    }
    assert_fails(read(b"1,2x,3\n4,5,6\n7,8,9\n"), &["line 1", "`2x`"]);
    let body = MORTAR.split_once('\n').unwrap().1;
    assert_fails(read(body.as_bytes()), &["`column_1`", "group"]);
    assert_eq!(
        Table::parse(body).unwrap().select().group(["column_1"]).dataset().unwrap().inputs(),
        dataset(MORTAR).inputs()
    );
    assert_eq!(
        Table::reader().header_line(1).parse("1,2\n3,4\n").unwrap().numbers("2").unwrap(),
        [4.0]
    );
}

#[test]
fn ambiguous_numbers_name_the_setting() {
    for text in [
        "x,y\n\"1,234\",2.5\n3,4\n",
        "x;y\n1,234;2\n3;4\n",
        "x;y\n1.234;2\n3;4\n",
        "x;y\n1.234;2,5\n3;4,5\n",
    ] {
        assert_fails(read(text.as_bytes()), &["line 2", "column `x`", "decimal mark"]);
    }
    assert_eq!(
        Table::reader()
            .decimal(Decimal::Comma)
            .parse("x;y\n1.234;2,5\n")
            .unwrap()
            .numbers("x")
            .unwrap(),
        [1234.0]
    );
    assert_eq!(dataset("x;y\n1,234;2,5\n").inputs()[[0, 0]], 1.234);
    assert_fails(read(b"x,y\n1,5,2,5\n3,5,4,5\n"), &["line 2", "4 cells", "decimal comma"]);
}

#[test]
fn a_bad_cell_is_an_error_at_its_place_and_never_a_category() {
    for (cell, cause) in [
        ("", "empty"),
        ("n/a", "missing"),
        ("NaN", "missing"),
        ("0.4O", "not a finite number"),
        ("inf", "not a finite number"),
        ("5 mm", "unit"),
        ("#DIV/0!", "not a finite"),
    ] {
        assert_fails(
            read(format!("a,b,y\n1,2,3\n\n4,{cell},6\n7,8,9\n").as_bytes()),
            &["line 4 (data row 2), column `b`", cause],
        );
        assert_fails(
            read(format!("a,b,y\n1,{cell},3\n4,5,6\n7,8,9\n").as_bytes()),
            &["line 2 (data row 1), column `b`", cause],
        );
    }
    assert_fails(read(b"a,b,y\n1,2,3\n4,5\n"), &["line 3", "`y`", "empty"]);
    assert_fails(read(b"a,y\n4mm,1\n10mm,2\n"), &["line 2", "unit"]);
    assert_eq!(
        Table::parse("a,y\n1,1\nx,2\n")
            .unwrap()
            .select()
            .category("a")
            .dataset()
            .unwrap()
            .schema()
            .inputs()[0]
            .levels(),
        ["1", "x"]
    );
}

#[test]
fn tables_that_would_be_misread_are_refused() {
    assert_fails(read(b"a,y,note\n1,2,\"open\n3,4,x\n5,6,x\n"), &["line 2", "quote"]);
    assert_fails(read(b"specimen,a,y\nA,1,2\nB,3,4\nMean,2,3\n"), &["line 4", "summary"]);
    assert_fails(read(b"a,a,y\n1,2,3\n"), &["two columns"]);
    assert_fails(read(b"a,,y\n1,2,3\n"), &["column 2", "no name"]);
    assert_fails(read(b"fibre content water ratio se\n1 2 3\n4 5 6\n"), &["5 words", "3 cells"]);
    let batches = MORTAR.replace("specimen", "batch");
    assert_fails(read(batches.as_bytes()), &["`batch`", "group"]);
    assert_fails(
        read(
            batches
                .lines()
                .take(97)
                .collect::<Vec<_>>()
                .join(
                    "
",
                )
                .as_bytes(),
        ),
        &["`batch` holds 8", "group"],
    );
    assert_fails(read(b"a,y\n"), &["no rows"]);
    assert_fails(read(b""), &["empty"]);
    assert_fails(read(b"a\0,\0y\0"), &["utf-16"]);
}

#[test]
fn another_encoding_is_a_setting() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"Dicke (\xb5m);y\n1;2\n").unwrap();
    assert_fails(Table::read(&file), &["not UTF-8", "windows-1252"]);
    assert_eq!(
        Table::reader()
            .encoding("windows-1252")
            .read(&file)
            .unwrap()
            .dataset("y")
            .unwrap()
            .schema()
            .inputs()[0]
            .unit(),
        Some("µm")
    );
}

#[test]
fn units_are_converted_or_refused() {
    let model = Linear::trainer()
        .fit(&dataset(
            "thickness_mm,frequency_ghz,y\n10,1,11\n20,1,21\n10,2,12\n20,2,22\n15,1.5,16.5\n",
        ))
        .unwrap()
        .model;
    let value = |text: &str| {
        Table::parse(text).unwrap().predict(&model).map(|answers| answers.rows()[0].value.unwrap())
    };
    for text in [
        "FREQ [MHz],spare,Thickness (cm)\n1500,n/a,1.5\n",
        "thickness_m,frequency_hz\n0.015,1.5e9\n",
    ] {
        approx::assert_abs_diff_eq!(value(text).unwrap(), 16.5, epsilon = 1e-9);
    }
    assert_fails(value("thickness,frequency_ghz\n15,1.5\n"), &["in mm", "without a unit"]);
    assert_fails(value("thickness (ft),frequency_ghz\n15,1.5\n"), &["in mm", "in ft"]);
    assert_fails(value("thickness_cm,thickness_m,frequency_ghz\n1,1,1.5\n"), &["could be any"]);
    assert_fails(value("15,1.5\n"), &["no header"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let wide = format!(
        "{}\n{}",
        (0..3000).map(|c| format!("c{c},")).collect::<String>(),
        "1,".repeat(3000)
    );
    assert_kind(read(wide.as_bytes()), TooLarge, "limit of 2000");
    assert_kind(Table::parse(&"1,".repeat(17_000)), TooLarge, "16384 columns");
    let sparse = (0..16_000).map(|c| format!("c{c},")).collect::<String>() + &"\n1".repeat(7_000);
    assert_kind(Table::parse(&sparse), TooLarge, "100000000 cells");
    let levels =
        format!("c,y\n{}", (0..600).map(|level| format!("L{level},1\n")).collect::<String>());
    assert_fails(
        Table::parse(&levels).unwrap().select().category("c").dataset(),
        &["600 levels", "limit of 500"],
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(5 << 30).unwrap();
    assert_fails(Table::read(&file), &["4096 MiB"]);
    assert_fails(Model::load(&file), &["256 MiB"]);
}

#[cfg(not(feature = "xlsx"))]
#[test]
fn a_workbook_names_the_feature() {
    assert_fails(read(b"PK\x03\x04rest"), &["`xlsx` feature"]);
}

#[test]
fn a_table_of_sweeps_takes_the_thickness_that_was_set() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), "Freq(MHz),S21(DB)\n1000,-22\n2000,-24\n").unwrap();
    let mixes = Table::parse("file,fibre_pct,d_mm\na.csv,0.5,10\n").unwrap();
    let data = mixes.select().thickness("d_mm").dataset_of_sweeps("file", folder.path()).unwrap();
    assert_eq!((data.schema().thickness(), data.schema().frequency()), (Some(1), Some(2)));
}

#[test]
fn a_header_is_a_block_and_never_a_row_of_data() {
    let names = |table: &Table| table.names().collect::<Vec<_>>().join("|");
    let origin = table_case("origin_comments_row.txt");
    assert_eq!((&*names(&origin), origin.len()), ("Fibre (%)|Thickness (mm)|SE (dB)", 12));
    assert_eq!(
        names(&table_case("units_row_unknown.csv")),
        "Fibre (wt%)|Density (g/cm3)|Strength (MPa)"
    );
    for (header, expected) in [
        ("fibre_vol_pct,CNT (wt%),se_db\n%,%,dB", "fibre_vol_pct|CNT (wt%)|se_db"),
        ("a,b,y\nphr,°C,N/m", "a (phr)|b (°C)|y (N/m)"),
        ("Mix,,SE (dB)\nFibre (%),Thickness (mm),", "Fibre (%)|Thickness (mm)|SE (dB)"),
        ("Content (wt%),,SE\nCNT,Graphene,", "Content CNT (wt%)|Content Graphene (wt%)|SE"),
        ("Lab,North,Building B\nfibre,thickness_mm,y", "fibre|thickness_mm|y"),
        ("Lab,North,Building B\n\na,b,y", "a|b|y"),
    ] {
        assert_eq!(names(&Table::parse(&format!("{header}\n1,2,3\n4,5,6")).unwrap()), expected);
    }
    assert_kind(table_case("first_row_words.csv").select().dataset(), InvalidData, "line 2");
    for rows in [
        "a,b,y\nlow,thin,poor",
        "a,b,y\n#REF!,#REF!,#REF!",
        "a,b,y\n5 mm,2 mm,3 dB",
        "a,b,y\nnone,20,30",
    ] {
        assert_kind(read(format!("{rows}\n1,2,3\n4,5,6").as_bytes()), InvalidData, "line 2");
    }
    assert_kind(read(b"a,b,y\n%,mm,dB\nnone,n.d.,<1\n1,2,3\n4,5,6"), InvalidData, "line 3");
}

#[test]
fn only_a_whole_known_unit_is_converted() {
    let data = table_case("conductivity_s_per_m.csv").select().dataset().unwrap();
    let model = Linear::trainer().fit(&data).unwrap().model;
    let answers = table_case("conductivity_s_per_cm.csv").predict(&model).unwrap();
    approx::assert_abs_diff_eq!(answers.rows()[0].value.unwrap(), 40.0, epsilon = 0.1);

    let convert = |model_column: &str, table_column: &str| {
        let model = Linear::trainer()
            .fit(&dataset(&format!("{model_column},y\n0,0\n400,400\n800,800\n1200,1200")))
            .unwrap()
            .model;
        Table::parse(&format!("{table_column}\n1\n"))?
            .predict(&model)
            .map(|answers| answers.rows()[0].value.unwrap())
    };
    for (model_column, table_column, value) in [
        ("density (kg/m³)", "Density g/cm3", 1000.0),
        ("Rs (Ω/sq)", "rs_kohm_per_sq", 1000.0),
        ("cnt_wt_pct", "CNT (wt.%)", 1.0),
        ("Speed (m/s)", "SPEED [m / s]", 1.0),
    ] {
        approx::assert_abs_diff_eq!(
            convert(model_column, table_column).unwrap(),
            value,
            epsilon = 1e-9
        );
    }
    for (model_column, table_column) in [
        ("CNT (wt%)", "CNT (vol%)"),
        ("CNT (wt%)", "CNT (%)"),
        ("field V/m", "field V/cm"),
        ("bias (mV)", "bias (MV)"),
    ] {
        assert_kind(convert(model_column, table_column), InvalidData, "cannot be converted");
    }
    assert_eq!(
        table_case("thickener.csv").select().dataset().unwrap().schema().thickness(),
        Some(1)
    );
}

#[test]
fn labels_stay_text() {
    let data = table_case("labels.csv").select().dataset().unwrap();
    assert_eq!(
        (data.summary().specimens, data.schema().inputs()[0].levels()),
        (6, &["K".to_owned(), "Na".to_owned()][..])
    );
    let grades = Table::parse("grade;y\n1,5;2,5\n007;3\n7;4\n")
        .unwrap()
        .select()
        .category("grade")
        .dataset()
        .unwrap();
    let grade = &grades.schema().inputs()[0];
    assert_eq!(grade.levels(), ["1.5", "007", "7"]);
    assert_eq!((grade.level("1.50").ok(), grade.level("7.0").ok()), (Some(0.0), None));
}

#[test]
fn percentages_have_one_scale() {
    let data = dataset("fibre,y\n0,1\n0.5%,2\n");
    assert_eq!((data.schema().inputs()[0].unit(), data.inputs()[[1, 0]]), (Some("%"), 0.5));
    for text in ["fibre_pct,y\n0.5%,1\n0.007,2\n", "fibre_pct,y\n0.005,1\n0.7%,2\n"] {
        assert_kind(read(text.as_bytes()), InvalidData, "line 3");
    }
}
