//! Runs each reader on any text, and uses whatever it accepts. The fuzzers share this file.

use emishield::io::{Export, MatlabNetwork, Touchstone};
use emishield::measurement::{Extraction, MeasuredMaterial, Sweep};
use emishield::ndarray::Array2;
use emishield::physics::{Layer, Stack};
use emishield::prelude::*;
use serde_json::Value;

fn sweep(sweep: &Sweep) {
    assert!(sweep.mean_se_db().is_finite() && sweep.frequencies_hz().is_sorted());
    let middle = sweep.points()[0].frequency_hz.midpoint(sweep.least().frequency_hz);
    assert!(sweep.at(middle).unwrap().se_db.is_finite());
}

fn material(material: &MeasuredMaterial) {
    let wall = Stack::new([Layer::slab(0.01, material.clone())]);
    assert!(
        material
            .points()
            .iter()
            .flat_map(|point| wall.se_db(point.frequency_hz))
            .all(f64::is_finite)
    );
}

fn model(model: &Model) {
    let middle: Vec<_> =
        model.domain().ranges().map(|range| range.start().midpoint(*range.end())).collect();
    let rows =
        Array2::from_shape_fn(
            (33, middle.len()),
            |(row, input)| if row == 1 { 0.0 } else { middle[input] },
        );
    assert!(
        model
            .predict_each(&rows)
            .unwrap()
            .iter()
            .flatten()
            .chain(&model.predict_one(&middle))
            .all(|value| value.is_finite())
    );
    assert!(
        model
            .predict_intervals(&rows, 0.8)
            .iter()
            .flatten()
            .flatten()
            .all(|interval| interval.lower <= interval.upper)
    );
    assert_eq!(&Model::from_json(&model.to_json()).unwrap(), model);
}

pub(crate) fn table(text: &str) {
    let Ok(table) = Table::parse(text) else { return };
    table.sweep().iter().for_each(sweep);
    for data in
        [table.select().dataset(), table.select().dataset_of_complete_rows().map(|(data, _)| data)]
            .into_iter()
            .flatten()
    {
        assert!(
            data.len() <= table.len() * table.names().len()
                && !data.summary().to_string().is_empty()
        );
        if let Ok(Fitted { model: linear, report }) = Linear::trainer().fit(&data) {
            assert!(
                report
                    .coefficients()
                    .iter()
                    .flat_map(|c| c.p_value)
                    .all(|p| (0.0..=1.0).contains(&p))
            );
            table
                .predict(&linear)
                .iter()
                .for_each(|answers| assert_eq!(answers.rows().len(), table.len()));
            model(&linear.into());
        }
    }
}

pub(crate) fn export(text: &str) {
    let mixes = Table::parse("specimen,x\nA,1\nCNT-1,2").unwrap();
    for reader in [
        Export::reader(),
        Export::reader().parameter("S21 dB deg").frequency_unit("GHz").curve("1"),
    ] {
        let Ok(export) = reader.parse(text) else { continue };
        for curve in export.curves() {
            assert!(
                curve.values().iter().all(|values| values.len() == curve.frequencies_hz().len())
            );
        }
        export.sweep().iter().for_each(sweep);
        for is_non_magnetic in [false, true] {
            let extraction =
                Extraction::new().thickness_m(2e-3).holder_m(5e-3).non_magnetic(is_non_magnetic);
            export
                .two_port()
                .and_then(|sweep| extraction.extract(&sweep))
                .iter()
                .for_each(material);
        }
        export.material().iter().for_each(material);
        export.sweeps().iter().flatten().for_each(|(_, own)| sweep(own));
        mixes.select().dataset_of_curves(&export).iter().for_each(|data| assert!(!data.is_empty()));
    }
}

pub(crate) fn touchstone(text: &str) {
    if let Ok(network) = Touchstone::parse(text) {
        [network.sweep(1, 2), network.sweep(network.ports(), 1)].iter().flatten().for_each(sweep);
    }
}

pub(crate) fn matlab(text: &str) {
    if let Ok(network) = MatlabNetwork::parse(text).and_then(|file| file.output(file.outputs())) {
        model(&network.into());
    }
}

/// Signs the text anew, so that it reaches the checks behind the checksum.
pub(crate) fn model_file(text: &str) {
    let signed = serde_json::from_str(text)
        .ok()
        .filter(Value::is_object)
        .map_or_else(|| text.to_owned(), signed);
    Model::from_json(&signed).iter().for_each(model);
}

/// The checksum as `docs/file-formats.md` describes it.
pub(crate) fn signed(mut file: Value) -> String {
    fn bytes(value: &Value) -> Vec<u8> {
        let own = match value {
            Value::Null => b"n".to_vec(),
            Value::Bool(value) => value.to_string().as_bytes()[..1].to_vec(),
            Value::Number(number) => (number.as_f64().unwrap() + 0.0).to_le_bytes().to_vec(),
            Value::String(text) => text.clone().into_bytes(),
            Value::Array(items) => items.iter().flat_map(bytes).collect(),
            Value::Object(fields) => fields
                .iter()
                .flat_map(|(key, value)| [key.as_bytes(), &bytes(value)].concat())
                .collect(),
        };
        [&own[..], b";"].concat()
    }
    let hash =
        bytes(&file["model"]).into_iter().fold(14_695_981_039_346_656_037_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(1_099_511_628_211)
        });
    file["checksum"] = format!("{hash:016x}").into();
    file.to_string()
}
