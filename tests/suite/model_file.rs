use approx::assert_relative_eq;
use emishield::model::Domain;
use emishield::prelude::*;
use emishield::{ErrorKind, published};
use serde_json::Value;

use crate::exercise::signed;
use crate::support::*;

/// Each fixture's format version and name.
pub(crate) const KINDS: [(u8, &str); 17] = [
    (1, "linear"),
    (1, "mlp"),
    (1, "published"),
    (1, "slab"),
    (1, "auto"),
    (1, "calibrated"),
    (2, "linear"),
    (2, "mlp"),
    (2, "published"),
    (2, "calibrated"),
    (2, "slab_from_v1"),
    (2, "auto_from_v1"),
    (2, "physical"),
    (2, "auto_physical"),
    (2, "gaussian_process"),
    (2, "auto"),
    (2, "mean"),
];

pub(crate) fn fixture(version: u8, name: &str) -> String {
    std::fs::read_to_string(format!("tests/fixtures/v{version}/{name}.json")).unwrap()
}

/// The expected values come from a Python program that was written from the format's description.
#[test]
fn stored_files_keep_their_predictions() {
    for (version, name) in KINDS {
        let expected: Value = serde_json::from_str(&fixture(version, "expected")).unwrap();
        let model = Model::from_json(&fixture(version, name)).unwrap();
        for case in expected[name].as_array().unwrap() {
            let row: Vec<f64> = serde_json::from_value(case["row"].clone()).unwrap();
            let value = model
                .extrapolate(
                    &emishield::ndarray::aview1(&row).insert_axis(emishield::ndarray::Axis(0)),
                )
                .unwrap()[0];
            assert_relative_eq!(value, case["value"].as_f64().unwrap(), max_relative = 1e-10);
            assert_eq!(model.predict_one(&row).is_ok(), case["inside"], "{name} at {row:?}");
            if let Some(margin) = case["margin_80"].as_f64() {
                assert_relative_eq!(
                    model.predict_interval(&row, 0.8).unwrap().upper - value,
                    margin,
                    max_relative = if name.contains("physical") { 1e-5 } else { 1e-7 }
                );
            }
        }
        assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    }
}

#[test]
fn every_kind_reloads_to_the_same_bits() {
    let (mortar, textile) = (dataset(MORTAR), dataset(TEXTILE));
    let awkward = Linear::new(
        Schema::new(["x"], "y").unwrap(),
        Domain::new([f64::NEG_INFINITY..=f64::INFINITY]).unwrap(),
        0.09144338512092887,
        vec![1.5777777777770001],
    );
    let models: [Model; 10] = [
        awkward.unwrap().into(),
        published::cement_linear().into(),
        published::cement_network().into(),
        Mlp::trainer().hidden([4, 3]).fit(&textile).unwrap().model.into(),
        Conformal::new(Linear::trainer()).fit(&textile).unwrap().model.into(),
        GaussianProcess::trainer().fit(&textile).unwrap().model.into(),
        Auto::trainer().fit(&mortar).unwrap().model.into(),
        Auto::trainer().physical(false).fit(&mortar).unwrap().model.into(),
        Slab::trainer().fit(&mortar).unwrap().model.into(),
        Auto::trainer()
            .fit(&of_rows(&scattered::<2>(30), |row, [a, b]| a.signum() + b + 0.1 * noise(row)))
            .unwrap()
            .model
            .into(),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    for model in models {
        model.save(&file).unwrap();
        assert_eq!(Model::load(&file).unwrap(), model);
        assert_eq!(
            serde_json::from_str::<Model>(&serde_json::to_string_pretty(&model).unwrap()).unwrap(),
            model
        );
    }
}

#[test]
fn a_damaged_edited_or_newer_file_says_so() {
    let text = Model::from(published::cement_network()).to_json();
    assert_fails(Model::from_json(&text[..text.len() / 2]), &["damaged"]);
    assert_fails(Model::from_json(&text.replace("6.874", "6.875")), &["edited"]);
    assert_fails(Model::from_json("[1]"), &["not a model file"]);
    assert_fails(Model::from_json(&"[".repeat(100_000)), &["not a model file"]);
    let newer = Model::from_json(&text.replace("\"version\":", "\"version\":10")).unwrap_err();
    assert!(
        newer.kind() == ErrorKind::Unsupported
            && newer.to_string().contains("newer format version 10")
    );
    assert_fails(
        Model::from_json(&signed(serde_json::from_str(&text.replace("6.062,", "")).unwrap())),
        &["layer 2 takes 1 inputs"],
    );
}

#[test]
fn a_failed_save_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, old) = (folder.path().join("model.json"), Model::from(published::cement_linear()));
    old.save(&path).unwrap();
    // A file that is written in place would change under its other name too.
    std::fs::hard_link(&path, folder.path().join("link.json")).unwrap();
    Model::from(published::cement_network()).save(&path).unwrap();
    assert_eq!(Model::load(folder.path().join("link.json")).unwrap(), old);

    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    assert_fails(old.save(&path), &["model.json"]);
    assert_eq!(Model::load(&path).unwrap(), published::cement_network().into());
    assert_fails(old.save(folder.path().join("no/such.json")), &["such.json"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn saving_through_a_dangling_link_writes_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let [link, circle] = ["link.json", "circle.json"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("model.json", &link).unwrap();
    std::os::unix::fs::symlink("circle.json", &circle).unwrap();
    let model = Model::from(published::cement_linear());
    model.save(&link).unwrap();
    assert!(link.is_symlink() && Model::load(folder.path().join("model.json")).unwrap() == model);
    assert_kind(model.save(circle), ErrorKind::Io, "circle.json");
}
