use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use emishield::physics::*;
use proptest::prelude::*;

use crate::support::{assert_fails, seeded, slab_db};

fn conductive(permittivity: f64, conductivity_s_per_m: f64) -> Conductive {
    Conductive { permittivity, conductivity_s_per_m }
}

#[track_caller]
fn assert_four_decimals(found: &[f64], expected: &[f64]) {
    assert_abs_diff_eq!(found, expected, epsilon = 5.0001e-5);
}

#[test]
fn slabs_have_their_reference_values() {
    let (copper, matched) = (Conductive::COPPER, Relative { real: 2.0, loss: 1.0 });
    let steel =
        Layer::magnetic_slab(508e-6, conductive(1.0, 5.8e6), Relative { real: 1000.0, loss: 0.0 });
    // SE, R, A, M and the mismatch loss.
    for (layer, hz, expected) in [
        (Layer::slab(50.8e-6, copper), 100e6, [154.9085, 88.1399, 66.7685, 0.0, 45.5751]),
        (Layer::slab(10e-6, copper), 1e6, [100.7688, 108.1398, 1.3143, -8.6854, 47.3738]),
        (Layer::slab(10e-9, copper), 1e9, [40.8477, 78.1402, 0.0416, -37.3340, 17.4333]),
        (Layer::slab(1e-3, copper), 10e9, [13211.5545, 68.1410, 13143.4135, 0.0, 35.5756]),
        (steel, 10e3, [154.9085, 88.1399, 66.7685, 0.0, 45.5751]),
        (
            Layer::slab(2e-3, conductive(1.0, 100.0)),
            10e9,
            [45.8437, 11.4225, 34.4204, 0.0008, 7.2024],
        ),
        (
            Layer::slab(10e-3, conductive(10.0, 10.0)),
            1e9,
            [28.2944, 11.4487, 16.7849, 0.0608, 7.3105],
        ),
        (Layer::slab(0.2, Itu::CONCRETE), 2.4e9, [14.5711, 1.4553, 13.0706, 0.0452, 0.7751]),
        (Layer::magnetic_slab(0.05, matched, matched), 1e9, [9.1021, 0.0, 9.1021, 0.0, 0.0]),
    ] {
        let (terms, power) =
            (layer.schelkunoff(hz).unwrap(), Stack::new([layer]).response(hz).unwrap());
        assert_four_decimals(
            &[
                power.se_db,
                terms.reflection_db,
                terms.absorption_db,
                terms.multiple_reflection_db,
                power.mismatch_db.unwrap(),
            ],
            &expected,
        );
    }
}

#[test]
fn stacks_have_their_reference_values() {
    let (sheet, concrete) = (Layer::sheet(10.0), Layer::slab(0.1, Itu::CONCRETE));
    let at_1_ghz =
        |layers: &[&Layer]| Stack::new(layers.iter().copied().cloned()).response(1e9).unwrap();
    let gap = Layer::slab(0.299_792_458 / 4.0, Relative::VACUUM);
    let sheets =
        [at_1_ghz(&[&sheet]), at_1_ghz(&[&sheet, &sheet]), at_1_ghz(&[&sheet, &gap, &sheet])];
    assert_four_decimals(&sheets.map(|power| power.se_db), &[25.9493, 31.7482, 57.4815]);
    assert!(sheets[0].dissipation_db > sheets[0].mismatch_db && sheets[0].reflected > 0.9);

    let (front, back) = (at_1_ghz(&[&sheet, &concrete]), at_1_ghz(&[&concrete, &sheet]));
    assert_four_decimals(
        &[front.se_db, back.se_db, front.reflected, back.reflected],
        &[25.1367, 25.1367, 0.9069, 0.0032],
    );
    let oblique = [Incidence::Te { angle_deg: 45.0 }, Incidence::Tm { angle_deg: 45.0 }];
    assert_four_decimals(
        &oblique.map(|incidence| {
            Stack::new([Layer::slab(0.2, Itu::CONCRETE)]).incidence(incidence).se_db(1e9).unwrap()
        }),
        &[9.1135, 7.4059],
    );
}

#[test]
fn permittivities_have_their_reference_values() {
    let (relaxation_time_s, conductivity_s_per_m) = (1.0 / (TAU * 1e9), 0.0);
    let laws: [(&dyn Permittivity, _); 3] = [
        (
            &ColeCole {
                high_frequency: 3.4,
                strength: 2.7,
                relaxation_time_s,
                exponent: 0.3,
                conductivity_s_per_m,
            },
            [4.75, 0.3241],
        ),
        (
            &Debye { high_frequency: 3.4, strength: 2.7, relaxation_time_s, conductivity_s_per_m },
            [4.75, 1.35],
        ),
        (
            &Jonscher {
                high_frequency: 4.39,
                susceptibility: 7.49,
                exponent: 0.4,
                reference_hz: 1e9,
            },
            [11.88, 10.3091],
        ),
    ];
    for (law, expected) in laws {
        let Relative { real, loss } = law.at(1e9).unwrap();
        assert_four_decimals(&[real, loss], &expected);
    }
}

#[test]
fn copper_reflects_as_mil_hdbk_419a_says() {
    for (hz, expected) in [(1e3, 138.0), (1e6, 108.0), (100e6, 88.0), (10e9, 68.0)] {
        assert_eq!(good_conductor_reflection_db(5.8e7, 1.0, hz).unwrap().round(), expected);
        assert_eq!(
            Layer::slab(1e-3, Conductive::COPPER).schelkunoff(hz).unwrap().reflection_db.round(),
            expected
        );
    }
}

#[test]
fn extremes_stay_finite() {
    assert!(
        Stack::new([Layer::slab(1e3, Conductive::COPPER)]).response(1e11).unwrap().se_db > 1e10
    );
    let mirror = [Layer::sheet(1e-3), Layer::slab(0.075, Relative::VACUUM)];
    assert!(Stack::new(mirror.iter().cycle().take(2000).cloned()).se_db(1e9).unwrap() > 1e5);
    // At the critical angle the wave inside does not propagate at all.
    let critical = Stack::new([Layer::slab(0.1, Relative { real: 0.25, loss: 0.0 })])
        .incidence(Incidence::Waveguide { cutoff_hz: 0.5e9 });
    assert_abs_diff_eq!(
        critical.se_db(1e9).unwrap(),
        critical.se_db(1e9 + 1.0).unwrap(),
        epsilon = 1e-6
    );
    assert_eq!(Stack::new([]).se_db(1e9).unwrap(), 0.0);
}

#[test]
fn impossible_inputs_are_errors() {
    let se_db = |layer, hz| Stack::new([Layer::sheet(10.0), layer]).se_db(hz);
    assert_fails(se_db(Layer::slab(-0.1, Itu::BRICK), 1e9), &["layer 2", "thickness"]);
    assert_fails(se_db(Layer::slab(0.1, Relative { real: 4.0, loss: -0.1 }), 1e9), &["gain"]);
    assert_fails(se_db(Layer::slab(0.1, conductive(4.0, -1.0)), 1e9), &["conductivity"]);
    assert_fails(se_db(Layer::slab(0.1, Itu::CONCRETE), 0.5e9), &["1 to 100 GHz"]);
    assert_fails(se_db(Layer::sheet(0.0), 1e9), &["sheet resistance"]);
    assert_fails(se_db(Layer::sheet(1.0), f64::NAN), &["frequency"]);
    assert_fails(
        Stack::new([]).incidence(Incidence::Te { angle_deg: 90.0 }).se_db(1e9),
        &["angle"],
    );
    assert_fails(
        Stack::new([]).incidence(Incidence::Waveguide { cutoff_hz: 6.557e9 }).se_db(1e9),
        &["cut-off"],
    );
    assert_fails(Layer::slab(0.1, Relative::VACUUM).skin_depth_m(1e9), &["without loss"]);
}

fn decades(range: std::ops::Range<f64>) -> impl Strategy<Value = f64> {
    range.prop_map(|power| 10f64.powf(power))
}

fn incidence() -> impl Strategy<Value = Incidence> {
    (0.0..89.0, any::<bool>()).prop_map(|(angle_deg, te)| {
        if te { Incidence::Te { angle_deg } } else { Incidence::Tm { angle_deg } }
    })
}

/// A slab's thickness, permittivity and permeability.
fn material(lossy: bool) -> impl Strategy<Value = (f64, Conductive, Relative)> {
    let loss = f64::from(lossy);
    (decades(-7.0..-1.0), 1.0..30.0, decades(-3.0..6.0), 1.0..5.0, 0.0..2.0).prop_map(
        move |(thickness, real, sigma, mu, mu_loss)| {
            (thickness, conductive(real, loss * sigma), Relative { real: mu, loss: loss * mu_loss })
        },
    )
}

fn layers(lossy: bool) -> impl Strategy<Value = Vec<Layer>> {
    let slab = material(lossy)
        .prop_map(|(thickness, epsilon, mu)| Layer::magnetic_slab(thickness, epsilon, mu));
    prop::collection::vec(
        prop_oneof![3 => slab, u32::from(lossy) => decades(-1.0..4.0).prop_map(Layer::sheet)],
        1..5,
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn energy_is_conserved(lossless in layers(false), lossy in layers(true), incidence in incidence(), hz in decades(5.0..11.0)) {
        let [lossless, lossy] = [lossless, lossy].map(|layers| Stack::new(layers).incidence(incidence).response(hz).unwrap());
        assert_abs_diff_eq!(lossless.reflected + lossless.transmitted, 1.0, epsilon = 1e-9);
        prop_assert!(lossy.absorbed > -1e-12 && lossy.se_db > -1e-9);
        assert_abs_diff_eq!(lossy.reflected + lossy.absorbed + lossy.transmitted, 1.0, epsilon = 1e-9);
    }

    #[test]
    fn se_is_the_same_from_both_sides(layers in layers(true), incidence in incidence(), hz in decades(5.0..11.0)) {
        let back = Stack::new(layers.iter().rev().cloned()).incidence(incidence).se_db(hz).unwrap();
        approx::assert_relative_eq!(Stack::new(layers).incidence(incidence).se_db(hz).unwrap(), back, epsilon = 1e-8, max_relative = 1e-12);
    }

    #[test]
    fn splitting_a_layer_changes_nothing((thickness, epsilon, mu) in material(true), share in 0.0..1.0, incidence in incidence(), hz in decades(5.0..11.0)) {
        let se_db = |shares: &[f64]| Stack::new(shares.iter().map(|share| Layer::magnetic_slab(share * thickness, epsilon, mu))).incidence(incidence).se_db(hz).unwrap();
        approx::assert_relative_eq!(se_db(&[1.0]), se_db(&[share, 1.0 - share]), epsilon = 1e-8, max_relative = 1e-12);
    }

    #[test]
    fn the_terms_add_up((thickness, epsilon, mu) in material(true), hz in decades(5.0..11.0)) {
        let layer = Layer::magnetic_slab(thickness, epsilon, mu);
        let (terms, power) = (layer.schelkunoff(hz).unwrap(), Stack::new([layer]).response(hz).unwrap());
        approx::assert_relative_eq!(terms.reflection_db + terms.absorption_db + terms.multiple_reflection_db, power.se_db, epsilon = 1e-8, max_relative = 1e-12);
        approx::assert_relative_eq!(power.mismatch_db.unwrap(), -10.0 * (1.0 - power.reflected).log10(), epsilon = 1e-6);
    }

    #[test]
    fn a_slab_follows_the_closed_form(real in 1.0..30.0, sigma in decades(-3.0..1.5), mm in 0.1..100.0, ghz in 0.01..12.0) {
        let se_db = Stack::new([Layer::slab(mm / 1e3, conductive(real, sigma))]).se_db(ghz * 1e9).unwrap();
        assert_abs_diff_eq!(se_db, slab_db(real.into(), sigma, mm, ghz), epsilon = 1e-8);
    }
}
