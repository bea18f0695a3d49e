//! Fuzzes the reader that `READER` names: `table`, `export`, `touchstone`, `matlab` or `model`.
#![no_main]

use std::sync::LazyLock;

#[path = "../tests/suite/exercise.rs"]
mod exercise;

static READER: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("READER").as_deref() {
    Ok("table") => exercise::table,
    Ok("export") => exercise::export,
    Ok("touchstone") => exercise::touchstone,
    Ok("matlab") => exercise::matlab,
    Ok("model") => exercise::model_file,
    _ => panic!("set READER to table, export, touchstone, matlab or model"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| READER(&String::from_utf8_lossy(bytes)));
