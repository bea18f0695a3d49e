use emishield::physics::Fixture;
use emishield::prelude::*;

use crate::support::*;

fn thin_and_thick(data: &Dataset) -> (Dataset, Dataset) {
    partition(data, |row| data.inputs()[[row, 3]] > 10.0)
}

/// The RMSE on the 20 and 30 mm specimens, after training on those up to 10 mm.
fn extrapolation(name: &str, data: &Dataset) -> (f64, Slab) {
    let (thin, thick) = thin_and_thick(data);
    let Fitted { model, report } = Slab::trainer().fit(&thin).unwrap();
    let network =
        |seed| Mlp::trainer().seed(seed).fit(&thin).unwrap().model.score(&thick).unwrap().rmse;
    let (rmse, answered) = (
        model.score(&thick).unwrap().rmse,
        model.predict_each(&thick.inputs()).unwrap().iter().flatten().count(),
    );
    println!(
        "simulated {name}: slab {rmse:.2} dB, answering {answered} of {} rows; a network, mean of 10 seeds, {:.1} dB",
        thick.len(),
        (0..10).map(network).sum::<f64>() / 10.0
    );
    assert!(report.describes_data && report.thickness_range[1] >= 30.0, "{report}");
    (rmse, model)
}

#[test]
fn thin_specimens_predict_thick_ones() {
    let (rmse, model) = extrapolation("mortar", &dataset(MORTAR));
    assert!(rmse < 2.0);
    // The table's law gives 1.36 S/m for this mix, which at 1 GHz is a loss of 24.5.
    approx::assert_relative_eq!(
        model.permittivity(&[0.7, 0.4, 1.0, 10.0, 625.0, 1.0]).unwrap().loss,
        24.5,
        max_relative = 0.1
    );
    assert_fails(model.predict_one(&[0.7, 0.4, 1.0, 1000.0, 625.0, 1.0]), &["thickness_mm"]);
}

#[test]
fn they_do_so_under_another_material_law() {
    assert!(extrapolation("saturating mortar", &resimulated(saturating_law)).0 < 2.0);
}

#[test]
fn data_that_is_no_slab_is_reported_and_not_extrapolated() {
    let ignoring_thickness = resimulated(|[fibre, water, sand, _, aspect, ghz], _| {
        mortar_law([fibre, water, sand, 10.0, aspect, ghz])
    });
    let resonant =
        resimulated(|row, _| mortar_law(row) + 15.0 * (-row[5].ln().powi(2) * 4.0).exp());
    let additive = resimulated(|[fibre, water, _, thickness, _, ghz], _| {
        20.0 + 8.0 * fibre - 10.0 * water + 0.1 * thickness - 2.0 * ghz
    });
    for data in [ignoring_thickness, resonant, additive] {
        let Fitted { model, report } = Slab::trainer().fit(&data).unwrap();
        assert!(
            !report.describes_data && report.to_string().contains("does not describe"),
            "{report}"
        );
        assert_fails(model.predict_one(&[0.7, 0.4, 1.0, 45.0, 625.0, 1.0]), &["thickness_mm"]);
        assert_kind(
            model.permittivity(&[0.7, 0.4, 1.0, 10.0, 625.0, 1.0]),
            emishield::ErrorKind::Declined,
            "does not describe",
        );
    }
}

#[test]
fn a_guides_band_is_noted_until_the_fixture_is_set() {
    let mut text = "specimen,thickness_mm,frequency_ghz,se_db\n".to_owned();
    for mm in [2.0, 3.0, 4.0, 5.0] {
        for ghz in [8.2, 10.0, 12.4] {
            text += &format!("S{mm},{mm},{ghz},{}\n", 6.0 + 2.0 * mm + 0.1 * ghz);
        }
    }
    let data = Table::parse(&text).unwrap().dataset("se_db").unwrap();
    for fixture in [None, Some(Fixture::FreeSpace), Some(Fixture::Coaxial), Some(Fixture::WR90)] {
        let data = fixture.into_iter().try_fold(data.clone(), Dataset::with_fixture).unwrap();
        let report = Auto::trainer().fit(&data).unwrap().report;
        assert_eq!(report.notes.iter().any(|note| note.contains("WR-90")), fixture.is_none());
    }
}

#[test]
fn it_needs_units_and_specimens() {
    assert_fails(Slab::trainer().fit(&dataset(TEXTILE)), &["thickness_mm"]);
    assert_fails(
        Slab::trainer().fit(&dataset(&MORTAR.replace("thickness_mm", "thickness"))),
        &["`thickness` needs a unit"],
    );
    assert_fails(
        Slab::trainer().fit(&dataset(&MORTAR.replacen("857,0.1,", "857,0,", 1))),
        &["row 1", "frequency_ghz above 0"],
    );
    assert_fails(
        Slab::trainer().fit(&partition(&dataset(MORTAR), |row| row >= 24).0),
        &["at least 3 specimens"],
    );
}
