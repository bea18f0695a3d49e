//! Damaged files give errors or sound results, and never a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::{MORTAR, TEXTILE, seeded};
use crate::{exercise, matlab, model_file};

const PIECES: &[&str] = &[
    "",
    "\n",
    "\r",
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "#",
    "!",
    "[",
    "]",
    "(",
    ".",
    "-",
    "−",
    "é",
    "0",
    "1e308",
    "1e-320",
    "99999999999999999999",
    "nan",
    "'",
    "=",
    "%",
    "\u{feff}",
];

/// One of the texts, with a few stretches replaced.
fn damaged(texts: Vec<&'static str>) -> impl Strategy<Value = String> {
    (select(texts), prop::collection::vec((any::<Index>(), 0..6usize, select(PIECES)), 1..5))
        .prop_map(|(text, edits)| {
            let mut letters: Vec<_> = text.chars().collect();
            for (at, len, piece) in edits {
                let at = at.index(letters.len());
                letters.splice(at..letters.len().min(at + len), piece.chars());
            }
            letters.into_iter().collect()
        })
}

fn pointers(value: &Value, path: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .take(3)
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        _ => vec![],
    };
    children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, &format!("{path}/{key}")))
        .chain([path.to_owned()])
        .collect()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn tables(text in damaged(vec![&MORTAR[..400], &TEXTILE[..150], "Title\nf (MHz);S21 (dB)\n1,5;-20\n2,5;-21\n3;-22\n", "1 2\n3 4\n5 7\n", "Sample,x,SE (dB),\n,,1 GHz,2 GHz\nA,1,20,21\nB,2,30,31\n"])) {
        exercise::table(&text);
    }

    #[test]
    fn exports(text in damaged(vec![
        include_str!("../fixtures/traces/anritsu.csv"),
        include_str!("../fixtures/traces/cst.txt"),
        include_str!("../fixtures/traces/cst_columns.txt"),
        include_str!("../fixtures/traces/hfss.csv"),
        include_str!("../fixtures/traces/mag_deg.csv"),
        include_str!("../fixtures/traces/sheet_50_ohm.s2p"),
        "f (GHz),e',e'',u',u''\n8,12,4,1.2,0.4\n9,,,,\n12,10,4,1.0,0.4\n",
        include_str!("../fixtures/traces/parametric.csv"),
        include_str!("../fixtures/traces/two_traces.csv"),
    ])) {
        exercise::export(&text);
    }

    #[test]
    fn touchstone(text in damaged(vec![
        "# MHz S DB R 50\n1 -1 0 -20 0 -20 0 -1 0\n2 -1 0 -21 0 -21 0 -1 0\n1 2 3 4 5\n",
        "[Version] 2.0\n#\n[Number of Ports] 3\n[Matrix Format] Lower\n[Network Data]\n1 .9 0\n.1 0 .9 0\n.01 0 .001 0 .9 0\n[End]",
    ])) {
        exercise::touchstone(&text);
    }

    #[test]
    fn matlab_files(text in damaged(vec![matlab::OLD, matlab::NEW])) {
        exercise::matlab(&text);
    }

    #[test]
    fn model_files((version, name) in select(&model_file::KINDS[..]), place: Index, value in select(vec![json!(0), json!(7), json!(-1e308), json!(u64::MAX), json!([]), json!([[]]), json!(null), json!("")])) {
        let mut file: Value = serde_json::from_str(&model_file::fixture(version, name)).unwrap();
        let pointer = place.get(&pointers(&file["model"], "/model")).clone();
        *file.pointer_mut(&pointer).unwrap() = value;
        exercise::model_file(&file.to_string());
    }
}
