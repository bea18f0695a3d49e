use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::measurement::*;
use emishield::physics::*;
use emishield::prelude::*;

use crate::support::*;

#[test]
fn a_band_has_its_least_and_its_mean() {
    let sweep = Sweep::new(&[4e9, 1e9, 2e9], &[40.0, 10.0, 20.0]).unwrap();
    assert_eq!(sweep.frequencies_hz(), [1e9, 2e9, 4e9]);
    assert_abs_diff_eq!(sweep.mean_se_db(), 25.0, epsilon = 1e-12);
    // Halfway between magnitudes of 0.1 and 0.01.
    assert_abs_diff_eq!(
        sweep.band(3e9..=4e9).unwrap().least().se_db,
        -20.0 * 0.055f64.log10(),
        epsilon = 1e-12
    );
    assert_fails(sweep.band(3e9..=5e9), &["5e9 Hz is outside"]);
    assert_fails(sweep.at(f64::NAN), &["outside"]);
    assert_fails(Sweep::from_magnitudes(&[1e9], &[0.5], &[0.0]), &["point 1", "above 0"]);
    assert_fails(
        Sweep::from_powers(&[1e9], Powers { without_specimen: &[-3.0], with_specimen: &[-30.0] }),
        &["not dBm"],
    );
}

#[test]
fn a_reference_on_other_frequencies_must_be_resampled() {
    let (load, reference) = (
        Sweep::new(&[1e9, 2e9], &[30.0, 31.0]).unwrap(),
        Sweep::new(&[0.5e9, 2.5e9], &[2.0, 2.0]).unwrap(),
    );
    assert_fails(load.relative_to(&reference), &["point 1", "resample"]);
    let fabric = load.relative_to(&reference.resampled(&load.frequencies_hz()).unwrap()).unwrap();
    assert_eq!((fabric.points()[0].se_db, fabric.points()[1].se_db), (28.0, 29.0));
}

#[test]
fn a_reflection_of_one_leaves_the_total_valid() {
    let point = Sweep::from_magnitudes(&[1e9], &[1.002], &[0.001]).unwrap().least();
    let split = point.power_split().unwrap();
    assert_eq!((split.se_db, split.mismatch_db, split.dissipation_db), (60.0, None, None));
}

#[test]
fn grades_have_exclusive_lower_limits() {
    assert_eq!(
        [5.0, 5.1, 20.0, 25.92, 30.1].map(|se_db| Use::General.grade(se_db)),
        [None, Some(Grade::Fair), Some(Grade::Good), Some(Grade::VeryGood), Some(Grade::Excellent)]
    );
    assert_eq!(
        [20.0, 26.86, 60.0, f64::NAN].map(|se_db| Use::Professional.grade(se_db)),
        [None, Some(Grade::Fair), Some(Grade::VeryGood), None]
    );
}

#[test]
fn points_at_the_noise_floor_are_not_learnt_from() {
    let sweep = Sweep::new(&[1e9, 2e9], &[50.0, 79.0])
        .unwrap()
        .with_noise_floor(&Sweep::new(&[1e9, 2e9], &[90.0, 80.0]).unwrap())
        .unwrap();
    assert_fails(
        Dataset::from_sweeps(["fibre"], [([1.0], &sweep)]),
        &["specimen 1", "noise floor"],
    );
    assert_eq!(
        Dataset::from_sweeps(["fibre"], [([1.0], &sweep.above_noise_floor().unwrap())])
            .unwrap()
            .len(),
        1
    );
}

/// A simulated sweep with 0.2% noise.
fn simulated(layer: Layer, hz: &[f64], seed: usize) -> Sweep {
    let stack = Stack::new([layer]);
    let magnitudes = |(point, &hz): (usize, &f64)| {
        let (power, wobble) =
            (stack.response(hz).unwrap(), |k: usize| 0.002 * noise(1000 * seed + 2 * point + k));
        ((power.reflected.sqrt() + wobble(0)).abs(), power.transmitted.sqrt() * (1.0 + wobble(1)))
    };
    let (s11, s21): (Vec<_>, Vec<_>) = hz.iter().enumerate().map(magnitudes).unzip();
    Sweep::from_magnitudes(hz, &s11, &s21).unwrap()
}

#[test]
fn every_law_is_recovered_within_its_standard_errors() {
    let hz: Vec<_> = (1..=100).map(|i| f64::from(i) * 1e8).collect();
    let debye = Debye {
        high_frequency: 5.0,
        strength: 8.0,
        relaxation_time_s: 1e-10,
        conductivity_s_per_m: 0.0,
    };
    let cole = ColeCole {
        high_frequency: 5.0,
        strength: 8.0,
        relaxation_time_s: 1e-10,
        exponent: 0.7,
        conductivity_s_per_m: 0.0,
    };
    for (law, layer, truth) in [
        (Law::Constant, Layer::slab(0.03, Relative { real: 22.0, loss: 0.8 }), &[22.0, 0.8][..]),
        (
            Law::Conductive,
            Layer::slab(0.03, Conductive { permittivity: 7.0, conductivity_s_per_m: 0.3 }),
            &[7.0, 0.3],
        ),
        (Law::Debye, Layer::slab(0.03, debye), &[5.0, 8.0, 1e-10]),
        (
            Law::ConductiveDebye,
            Layer::slab(0.03, Debye { conductivity_s_per_m: 0.1, ..debye }),
            &[5.0, 8.0, 1e-10, 0.1],
        ),
        (Law::ColeCole, Layer::slab(0.03, cole), &[5.0, 8.0, 1e-10, 0.7]),
        (
            Law::Jonscher,
            Layer::slab(
                0.03,
                Jonscher {
                    high_frequency: 4.4,
                    susceptibility: 2.0,
                    exponent: 0.4,
                    reference_hz: 1e9,
                },
            ),
            &[4.4, 2.0, 0.4],
        ),
    ] {
        let material = MaterialFit::new(law, 0.03).fit(&simulated(layer, &hz, 0)).unwrap();
        assert!(material.is_determined(), "{material}");
        for (parameter, truth) in material.parameters().iter().zip(truth) {
            assert!(
                (parameter.value - truth).abs() < 4.0 * parameter.standard_error.unwrap(),
                "{material}"
            );
            assert_relative_eq!(parameter.value, truth, max_relative = 0.02, epsilon = 0.0);
        }
        assert_fails(material.at(20e9), &["outside the fitted band"]);
    }
}

#[test]
fn a_thin_conductor_does_not_determine_its_permittivity() {
    let hz: Vec<_> = (1..=50).map(|i| f64::from(i) * 3e7).collect();
    let sweep = simulated(
        Layer::slab(1e-4, Conductive { permittivity: 3.0, conductivity_s_per_m: 1000.0 }),
        &hz,
        1,
    );
    let material = MaterialFit::new(Law::Conductive, 1e-4).fit(&sweep).unwrap();
    assert_relative_eq!(material.parameters()[1].value, 1000.0, max_relative = 0.01);
    assert!(material.to_string().contains("does not determine `permittivity`"), "{material}");
    assert_fails(material.at(1e9), &["not determined"]);
    assert!(material.extrapolating().at(1e9).is_ok());
}

fn rms(errors: impl ExactSizeIterator<Item = f64>) -> f64 {
    (errors.len() as f64).recip().sqrt() * errors.map(|error| error * error).sum::<f64>().sqrt()
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_slab_formula_matches_the_measured_coax_specimen() {
    let (sweep, table) = (
        Sweep::read(public("sweeps/coax_22-2.txt")).unwrap(),
        Table::read(public("sweeps/coax_22-2.prn")).unwrap(),
    );
    let [e1, e2, u1, u2] = ["e'", "e''", "u'", "u''"].map(|name| table.numbers(name).unwrap());
    let error = |(i, point): (usize, &Point)| {
        let layer = Layer::magnetic_slab(
            2e-3,
            Relative { real: e1[i], loss: e2[i] },
            Relative { real: u1[i], loss: u2[i] },
        );
        Stack::new([layer]).se_db(point.frequency_hz).unwrap() - point.se_db
    };
    let rms = rms(sweep.points().iter().enumerate().map(error));
    println!("coax: {rms:.3} dB rms");
    assert!(rms < 0.05);
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn waveguide_fits_predict_the_rest_of_the_band() {
    let guide = Incidence::Waveguide { cutoff_hz: 6.557e9 };
    for (name, thickness_m, real, limit) in [
        ("FR4_d1_82_d2_81_delta_2", 2e-3, 4.9, 0.07),
        ("TPU_d1_82_d2_81.6_delta_1.4", 1.4e-3, 3.1, 0.04),
    ] {
        let (sweep, fit) = (
            Sweep::read(public(&format!("sweeps/wr90_{name}.S2P"))).unwrap(),
            MaterialFit::new(Law::Constant, thickness_m).incidence(guide),
        );
        let lower = sweep.band(8.2e9..=10.3e9).unwrap();
        let material = fit.fit(&lower).unwrap();
        assert!(material.is_determined(), "{material}");
        assert_abs_diff_eq!(material.parameters()[0].value, real, epsilon = 0.2);
        let stack = Stack::new([Layer::slab(thickness_m, material.clone().extrapolating())])
            .incidence(guide);
        let rms = rms(sweep
            .band(10.3e9..=12.4e9)
            .unwrap()
            .points()
            .iter()
            .map(|point| stack.se_db(point.frequency_hz).unwrap() - point.se_db));
        println!("{name}: {material}the rest: {rms:.3} dB rms");
        assert!(rms < limit);

        for part in [&lower, &sweep].into_iter().filter(|_| name.starts_with("TPU")) {
            let alone = fit
                .fit(
                    &Sweep::new(
                        &part.frequencies_hz(),
                        &part.points().iter().map(|point| point.se_db).collect::<Vec<_>>(),
                    )
                    .unwrap(),
                )
                .unwrap();
            println!("from |S21| alone: {alone}");
            assert!(!alone.is_determined());
        }
    }
}
