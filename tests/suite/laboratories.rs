//! The physical learner in simulated laboratories, whose laws are not its own.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::ErrorKind;
use emishield::physics::{Fixture, Layer, Permittivity, Stack};
use emishield::prelude::*;
use num_complex::Complex64;

use crate::simulator::formulas::{Wave, with_leak_db};
use crate::simulator::score::Accuracy;
use crate::simulator::{
    Laboratory, Law, Mix, Named, Random, Scatter, Span, Specimen, catalogue, named, plans, report,
};
use crate::support::*;

fn scatter(specimen_db: f64, noise_db: f64) -> Scatter {
    Scatter { specimen_db, noise_db, ..Scatter::default() }
}

/// Fifteen mixes, one from each stratum of the loadings.
fn mortar(law: Law) -> Laboratory {
    Laboratory {
        law,
        inputs: named! {
            filler_pct: 0.2..=3.0, water_cement: 0.35..=0.55, thickness_mm: [6.0, 9.0, 12.0],
        },
        plan: |laboratory, random| {
            let count = laboratory.mixes as f64;
            let loading = |mix| 0.2 + 2.8 * (mix as f64 + random.uniform(0.0, 1.0)) / count;
            plans::at_loadings(
                &Vec::from_iter((0..laboratory.mixes).map(loading)),
                laboratory,
                random,
            )
        },
        mixes: 15,
        ghz: vec![0.8, 1.3, 2.0, 3.0, 4.2, 5.5],
        scatter: scatter(0.4, 0.15),
        ..laboratory("control")
    }
}

impl Laboratory {
    fn at_thicknesses(&self, mm: impl Into<Span>) -> Self {
        Self { inputs: self.inputs.clone().with("thickness_mm", mm), ..self.clone() }
    }

    /// How a model does on the cast of this seed.
    fn accuracy(&self, model: &dyn Predict, seed: u64) -> Accuracy {
        Accuracy::of(&self.answers(model, &self.rows(seed)))
    }
}

/// The SE of a mortar's row under a law that draws nothing.
fn truth(law: Law, [filler, water, mm, ghz]: [f64; 4], cutoff_hz: f64) -> f64 {
    let mix = named! { filler_pct: filler, water_cement: water, thickness_mm: mm };
    law(&mut Specimen { mix, batch: 0.0, random: Random::new(0) }, Wave { ghz, cutoff_hz })
}

fn conductivity(mix: &Mix) -> f64 {
    0.04 + 5.0 * (1.0 - (-mix["filler_pct"].powi(2) / 3.0).exp()) * (1.45 - mix["water_cement"])
}

fn permittivity(mix: &Mix) -> f64 {
    4.0 + 4.0 * mix["filler_pct"]
}

fn plain(Specimen { mix, .. }: &mut Specimen, wave: Wave) -> f64 {
    wave.slab_db(permittivity(mix), conductivity(mix), mix["thickness_mm"])
}

#[test]
fn six_mixes_give_intervals_that_cover_and_widen_with_thickness() {
    let few = Laboratory { mixes: 6, scatter: scatter(0.8, 0.15), ..mortar(plain) };
    let new = Laboratory { mixes: 60, ..few.clone() };
    let (mut covered, mut unsafe_when_thick) = (0.0, 0.0);
    for seed in 0..12 {
        let data = few.cast(seed);
        let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
        assert!(model.slab().is_some(), "{report}");
        covered += new.accuracy(&model, 100 + seed).coverage / 12.0;
        unsafe_when_thick += new.at_thicknesses([48.0]).accuracy(&model, 200 + seed).below / 12.0;
        // Six random ratios need not straddle the middle of their range.
        let water = data.inputs().column(1).mean().unwrap();
        let width = |mm| {
            let interval = model.predict_interval(&[1.5, water, mm, 2.0], 0.9).unwrap();
            interval.upper - interval.lower
        };
        assert!(width(48.0) > 2.0 * width(9.0));
    }
    assert!(
        (0.85..=0.98).contains(&covered) && unsafe_when_thick < 0.12,
        "{covered} and {unsafe_when_thick}"
    );
}

#[test]
fn a_percolation_threshold_is_found() {
    let law: Law = |Specimen { mix, .. }, wave| {
        let s_per_m = 0.03 + 4.0 * (mix["filler_pct"] - 1.4).max(0.0).powf(1.6);
        wave.slab_db(permittivity(mix), s_per_m, mix["thickness_mm"])
    };
    let model = Slab::trainer().fit(&mortar(law).cast(1)).unwrap().model;
    for filler in [0.7, 1.3, 1.7, 2.5] {
        let row = [filler, 0.45, 12.0, 2.0];
        assert_abs_diff_eq!(model.predict_one(&row).unwrap(), truth(law, row, 0.0), epsilon = 0.7);
    }
}

#[test]
fn a_magnetic_filler_is_found_and_goes_into_a_layer() {
    fn permeability(filler: f64, ghz: f64) -> Complex64 {
        1.0 + 1.5 * filler / Complex64::new(1.0, ghz / 2.5)
    }
    let law: Law = |Specimen { mix, .. }, wave| {
        let mu = permeability(mix["filler_pct"], wave.ghz);
        wave.magnetic_slab_db(permittivity(mix), mu, 0.2 * conductivity(mix), mix["thickness_mm"])
    };
    let Fitted { model, report } = Slab::trainer().fit(&mortar(law).cast(2)).unwrap();
    assert!(report.is_magnetic && report.describes_data, "{report}");
    let row = [2.0, 0.45, 24.0, 3.0];
    let material = model.material(&row).unwrap();
    assert_relative_eq!(
        material.permeability_at(3e9).unwrap().loss,
        -permeability(2.0, 3.0).im,
        max_relative = 0.35
    );
    assert_kind(material.at(20e9), ErrorKind::Declined, "band");
    assert_relative_eq!(
        Stack::new([Layer::slab(0.024, material)]).se_db(3e9).unwrap(),
        truth(law, row, 0.0),
        max_relative = 0.1
    );
    assert!(!Slab::trainer().fit(&mortar(plain).cast(2)).unwrap().report.is_magnetic);
}

#[test]
fn a_ceiling_is_found_and_not_promised_past() {
    let leaking = mortar(|specimen, wave| with_leak_db(plain(specimen, wave), 17.0));
    let Fitted { model, report } = Slab::trainer().fit(&leaking.cast(3)).unwrap();
    assert_abs_diff_eq!(report.ceiling_db.unwrap(), 17.0, epsilon = 1.0);
    assert!(model.predict_interval(&[2.5, 0.45, 48.0, 3.0], 0.9).unwrap().lower < 17.0);
    assert_eq!(Slab::trainer().fit(&mortar(plain).cast(3)).unwrap().report.ceiling_db, None);
}

#[test]
fn a_waveguides_rows_give_a_wall_in_free_space() {
    let in_guide = Laboratory {
        ghz: vec![8.2, 9.0, 10.0, 11.0, 12.4],
        scatter: scatter(0.2, 0.15),
        fixture: Fixture::WR90,
        ..mortar(plain).at_thicknesses([2.0, 3.0, 4.5])
    };
    let data = in_guide.cast(4);
    let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
    assert!(report.held_out.rmse < 0.5 && model.score(&data).unwrap().rmse < 0.4, "{report}");
    let row = [2.0, 0.45, 3.0, 8.2];
    assert!(truth(plain, row, 6.557e9) > truth(plain, row, 0.0) + 2.5);
    assert_abs_diff_eq!(model.predict_one(&row).unwrap(), truth(plain, row, 0.0), epsilon = 0.3);

    assert_kind(Auto::trainer().physical(false).fit(&data), ErrorKind::InvalidSetting, "waveguide");
    assert_kind(mortar(plain).cast(4).with_fixture(Fixture::WR90), ErrorKind::InvalidData, "row 1");
}

#[test]
fn a_measured_conductivity_goes_into_the_formula_even_if_it_is_off_by_a_factor() {
    const IN_S_PER_CM: &str = "Conductivity (S/cm)";
    let exact = Laboratory {
        law: |Specimen { mix, .. }, wave| {
            wave.slab_db(6.0, mix["conductivity_s_per_m"], mix["thickness_mm"])
        },
        inputs: named! { conductivity_s_per_m: [0.1, 0.3, 40.0, 100.0, 0.2], thickness_mm: [1.0, 2.0] },
        plan: plans::in_turn,
        mixes: 5,
        ghz: vec![1.0, 2.0, 4.0, 8.0],
        scatter: scatter(0.3, 0.1),
        ..laboratory("control")
    };
    let a_third = Laboratory {
        law: |Specimen { mix, .. }, wave| {
            wave.slab_db(6.0, 300.0 * mix[IN_S_PER_CM], mix["thickness_mm"])
        },
        inputs: Named(vec![(IN_S_PER_CM, [0.001, 0.003, 0.4, 1.0, 0.002].into())])
            .with("thickness_mm", [1.0, 2.0]),
        ..exact.clone()
    };
    for (laboratory, reading, s_per_m) in [(exact, 5.0, 5.0), (a_third, 0.05, 15.0)] {
        let model = Slab::trainer().fit(&laboratory.cast(0)).unwrap().model;
        assert_abs_diff_eq!(
            model.predict_one(&[reading, 2.0, 4.0]).unwrap(),
            slab_db(6.0.into(), s_per_m, 2.0, 4.0),
            epsilon = 0.8
        );
    }
}

#[test]
fn the_same_priors_suit_a_film_and_a_thick_wall() {
    let film: Law = |Specimen { mix, .. }, wave| {
        wave.slab_db(3.0, 2e3 * mix["filler_pct"].powi(2), mix["thickness_mm"])
    };
    let wall: Law = |Specimen { mix, .. }, wave| {
        let s_per_m = (0.03 + 0.04 * mix["filler_pct"]) * wave.ghz.powf(0.7);
        wave.slab_db(5.0 + mix["filler_pct"], s_per_m, mix["thickness_mm"])
    };
    for (thicknesses, law) in [([0.01, 0.02, 0.03], film), ([100.0, 200.0, 300.0], wall)] {
        let laboratory = mortar(law).at_thicknesses(thicknesses);
        let new = Laboratory { mixes: 60, ..laboratory.clone() };
        let mut covered = 0.0;
        for seed in 0..16 {
            let Fitted { model, report } = Slab::trainer().fit(&laboratory.cast(seed)).unwrap();
            let rmse = model.score(&new.cast(50 + seed)).unwrap().rmse;
            assert!(report.describes_data && rmse < 1.2, "{report}");
            covered += new.accuracy(&model, 50 + seed).coverage / 16.0;
        }
        assert!((0.82..=0.99).contains(&covered), "{thicknesses:?} cover {covered}");
    }
}

#[test]
fn the_held_out_error_of_three_mixes_is_small_under_every_seed() {
    let three_mixes = Laboratory {
        law: |Specimen { mix, random, .. }, wave| {
            let s_per_m = 1.5 * mix["cnt_wt_pct"].powf(1.5) * random.lognormal(0.04);
            wave.slab_db(5.0 + 4.0 * mix["cnt_wt_pct"], s_per_m, mix["thickness_mm"])
        },
        inputs: named! {
            cnt_wt_pct: [0.5, 0.5, 0.5, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0], thickness_mm: [5.0, 10.0, 20.0],
        },
        plan: plans::in_turn,
        mixes: 9,
        ghz: band([1.0, 6.0], 11),
        scatter: scatter(0.0, 0.2),
        ..laboratory("control")
    };
    let data = three_mixes.cast(0);
    let errors = [0, 1, 2, 3, 4, 5]
        .map(|seed| Slab::trainer().seed(seed).fit(&data).unwrap().report.held_out.rmse);
    println!("{errors:.2?}");
    assert!(errors.iter().all(|rmse| (0.3..3.0).contains(rmse)), "{errors:?}");
}

/// Mixes of ten inputs, the first of which is a filler. Each loading comes in both thicknesses.
fn ten_inputs(mixes: usize) -> Laboratory {
    let filler = named! { x0: [0.0, 0.3, 0.6, 1.0, 1.5, 2.0] };
    let amounts = (["x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9"].into_iter())
        .fold(filler, |inputs, name| inputs.with(name, -1.0..=1.0));
    let thicknesses: [f64; 12] = std::array::from_fn(|turn| [5.0, 10.0][turn / 6]);
    Laboratory {
        law: |Specimen { mix, .. }, wave| {
            let others = (0.4 * mix["x1"] - 0.3 * mix["x2"] * mix["x3"]).exp();
            let s_per_m = 0.03 + 3.0 * mix["x0"].powi(2) * others;
            wave.slab_db(5.0 + 3.0 * mix["x0"], s_per_m, mix["thickness_mm"])
        },
        inputs: amounts.with("thickness_mm", thicknesses),
        plan: plans::in_turn,
        mixes,
        ghz: vec![1.0, 2.5, 6.0],
        scatter: scatter(0.4, 0.0),
        ..laboratory("control")
    }
}

/// 30 mixes of ten inputs to train on and 60 to test. Each draw has its own mixes and noise.
fn ten_input_laboratory(draw: usize) -> (Dataset, Dataset) {
    let (mut rows, mut targets) = (Vec::new(), Vec::new());
    for (mix, amounts) in scattered::<10>(90 * (draw + 1)).into_iter().enumerate().skip(90 * draw) {
        let filler = [0.0, 0.3, 0.6, 1.0, 1.5, 2.0][mix % 6];
        let sigma =
            0.03 + 3.0 * filler * filler * (0.4 * amounts[1] - 0.3 * amounts[2] * amounts[3]).exp();
        for ghz in [1.0, 2.5, 6.0] {
            let mm = [5.0, 10.0][mix / 6 % 2];
            targets
                .push(slab_db((5.0 + 3.0 * filler).into(), sigma, mm, ghz) + 0.4 * gaussian(mix));
            rows.push([&[filler], &amounts[1..], &[mm, ghz]].concat());
        }
    }
    let names = (0..10)
        .map(|input| format!("x{input}"))
        .chain(["thickness_mm".to_owned(), "frequency_ghz".to_owned()]);
    let data = Dataset::from_rows(Schema::new(names, "se_db").unwrap(), &rows, &targets).unwrap();
    partition(&data, |row| row >= 90)
}

#[test]
fn ten_mix_inputs_and_a_control_without_filler_train() {
    let (train, test) = ten_input_laboratory(0);
    let [one, two] =
        [1, 2].map(|threads| on_threads(threads, || Slab::trainer().fit(&train).unwrap().model));
    let rmse = one.score(&test).unwrap().rmse;
    let without_physics =
        GaussianProcess::trainer().fit(&train).unwrap().model.score(&test).unwrap().rmse;
    assert!(one == two && rmse < 0.75 * without_physics, "{rmse} and {without_physics}");
}

/// Coverage is a promise over draws: that of a single one is often ten points off.
#[test]
fn intervals_cover_with_ten_mix_inputs() {
    let covered = [0, 1, 2].map(|seed| {
        let model = Slab::trainer().fit(&ten_inputs(30).cast(seed)).unwrap().model;
        ten_inputs(60).accuracy(&model, 100 + seed).coverage
    });
    assert!((0.85..0.98).contains(&(covered.iter().sum::<f64>() / 3.0)), "{covered:?}");
}

#[test]
fn every_laboratory_has_its_own_name_and_a_table_that_reads() {
    for (_, listed) in catalogue::all() {
        let data = laboratory(listed.name).cast(0);
        assert_eq!(data.summary().specimens % listed.replicates, 0, "{}", listed.name);
    }
}

#[test]
fn the_table_says_that_it_is_simulated_and_is_the_same_on_any_threads() {
    let [one, two] = [1, 2]
        .map(|threads| on_threads(threads, || report::table(&[laboratory("one-frequency")], 2)));
    assert!(one == two && one.starts_with("Simulated") && one.contains("Designs pass"), "{one}");
}
