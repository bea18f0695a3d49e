//! ε and μ from two-port sweeps: simulated ones, and then the public measured ones.

use approx::assert_abs_diff_eq;
use emishield::ErrorKind::{InvalidData, InvalidSetting};
use emishield::io::Export;
use emishield::measurement::{
    Constants, Extraction, Law, MaterialFit, MaterialPoint, MeasuredMaterial, Scattering, TwoPort,
    Undetermined,
};
use emishield::physics::{Fixture, Relative};
use num_complex::Complex64;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::*;

const X_BAND: [f64; 2] = [8.2e9, 12.4e9];
const WR90_HZ: f64 = 299_792_458.0 / 45.72e-3;

fn complex(value: Relative) -> Complex64 {
    Complex64::new(value.real, -value.loss)
}

fn parts(value: Constants) -> [f64; 4] {
    [
        value.permittivity.real,
        value.permittivity.loss,
        value.permeability.real,
        value.permeability.loss,
    ]
}

fn two_port(text: &str) -> TwoPort {
    Export::parse(text).unwrap().two_port().unwrap()
}

/// A simulated measurement.
#[derive(Clone, Debug)]
struct Case {
    holder: Holder,
    band_hz: [f64; 2],
    points: usize,
    permittivity: Complex64,
    /// ε″ at the last frequency from conduction, and Δε and Δμ of a relaxation there.
    conduction: f64,
    relaxations: [f64; 2],
    permeability: Complex64,
}

impl Case {
    fn material(&self, hz: f64) -> [Complex64; 2] {
        let ratio = hz / self.band_hz[1];
        let [electric, magnetic] =
            self.relaxations.map(|strength| strength / Complex64::new(1.0, 2.0 * ratio));
        [
            self.permittivity + electric - Complex64::I * self.conduction / ratio,
            self.permeability + magnetic,
        ]
    }

    fn is_magnetic(&self) -> bool {
        self.material(1e9)[1] != Complex64::ONE
    }

    fn extraction(&self) -> Extraction {
        let Holder { cutoff_hz, thickness_m, lines_m: [first, second] } = self.holder;
        let fixture =
            if cutoff_hz > 0.0 { Fixture::Waveguide { cutoff_hz } } else { Fixture::Coaxial };
        Extraction::new()
            .fixture(fixture)
            .thickness_m(thickness_m)
            .holder_m(first + thickness_m + second)
    }

    /// Without allowance for calibration or tolerances.
    fn exact_extraction(&self) -> Extraction {
        self.extraction()
            .calibration_uncertainty(0.0)
            .holder_tolerance_m(0.0)
            .thickness_tolerance_m(0.0)
    }

    fn sweep(&self, noise: f64) -> TwoPort {
        two_port(&self.holder.touchstone(
            &band(self.band_hz, self.points),
            |hz| self.material(hz),
            noise,
        ))
    }

    /// Each determined point's four errors, over their uncertainties.
    fn scores(&self, material: &MeasuredMaterial) -> Vec<f64> {
        let scores = |point: &MaterialPoint| {
            let [permittivity, permeability] = self.material(point.frequency_hz);
            let truth = [permittivity.re, -permittivity.im, permeability.re, -permeability.im];
            let (found, uncertainty) = (parts(point.value.ok()?), parts(point.uncertainty?));
            Some(
                (0..4)
                    .filter(move |&part| uncertainty[part] > 0.0)
                    .map(move |part| (found[part] - truth[part]).abs() / uncertainty[part]),
            )
        };
        material.points().iter().filter_map(scores).flatten().collect()
    }

    fn in_x_band(thickness_m: f64, permittivity: Complex64) -> Self {
        Self {
            holder: Holder { cutoff_hz: WR90_HZ, thickness_m, lines_m: [0.013, 0.031] },
            band_hz: X_BAND,
            points: 201,
            permittivity,
            conduction: 0.0,
            relaxations: [0.0; 2],
            permeability: Complex64::ONE,
        }
    }
}

/// Slabs from a fiftieth of a wavelength to six thick, at the top of the band, that pass at least about -70 dB.
fn cases() -> impl Strategy<Value = Case> {
    let lines = prop::sample::select(vec![
        (0.0, [0.1e9, 18e9]),
        (0.0, [2e9, 18e9]),
        (0.0, X_BAND),
        (WR90_HZ, X_BAND),
        (21.08e9, [26.5e9, 40e9]),
    ]);
    let dielectric =
        (1.5..40.0, -3.0..-0.3f64, prop::option::of(0.01..1.0), prop::option::of(0.05..0.5));
    let magnetic = prop::option::of((1.0..4.0, 0.01..0.6, prop::option::of(0.2..2.0)));
    let geometry = (-1.7..0.78f64, 0.0..0.08, 0.0..0.08, prop::sample::select(vec![101, 201, 401]));
    (lines, dielectric, magnetic, geometry).prop_map(
        |((cutoff_hz, ends), dielectric, magnetic, (decades, first, second, points))| {
            let (real, tangent, conduction, relaxation) = dielectric;
            let (mu, mu_tangent, mu_relaxation) = magnetic.unwrap_or((1.0, 0.0, None));
            let mut case = Case {
                holder: Holder { cutoff_hz, thickness_m: 0.0, lines_m: [first, second] },
                band_hz: ends,
                points,
                permittivity: real * Complex64::new(1.0, -10f64.powf(tangent)),
                conduction: real * conduction.unwrap_or(0.0),
                relaxations: [real * relaxation.unwrap_or(0.0), mu_relaxation.unwrap_or(0.0)],
                permeability: mu * Complex64::new(1.0, -mu_tangent),
            };
            let index = case.material(ends[1]).into_iter().product::<Complex64>().sqrt();
            let wavelengths =
                10f64.powf(decades).min(-7.0 * index.re / (std::f64::consts::TAU * index.im));
            case.holder.thickness_m = wavelengths * 299_792_458.0 / ends[1] / index.re;
            case
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn simulated_slabs_come_back(case in cases()) {
        for is_non_magnetic in [false, true].into_iter().take(if case.is_magnetic() { 1 } else { 2 }) {
            let settings = case.extraction().non_magnetic(is_non_magnetic);
            for point in settings.extract(&case.sweep(0.0))?.points() {
                let value = point.value.map_err(|reason| TestCaseError::fail(format!("{reason} at {}", point.frequency_hz)))?;
                for (found, truth) in [value.permittivity, value.permeability].into_iter().zip(case.material(point.frequency_hz)) {
                    prop_assert!((complex(found) - truth).norm() < 1e-9 * truth.norm(), "{found:?} for {truth}, non-magnetic: {is_non_magnetic}");
                }
            }
        }
    }
}

#[test]
fn uncertainties_cover_the_truth_under_noise() {
    let mut runner = proptest::test_runner::TestRunner::new(seeded(1));
    for is_non_magnetic in [false, true] {
        let mut scores = Vec::new();
        let mut unsure = 0;
        for number in 0..300 {
            let case =
                proptest::strategy::ValueTree::current(&cases().new_tree(&mut runner).unwrap());
            if is_non_magnetic && case.is_magnetic() {
                continue;
            }
            // The noise is not stated, and no allowance for tolerances hides it.
            let extraction = case.exact_extraction();
            let sweep = case.sweep([1e-4, 1e-3, 5e-3][number % 3]);
            let material = extraction.non_magnetic(is_non_magnetic).extract(&sweep).unwrap();
            unsure += usize::from(
                material.points().iter().any(|point| point.value == Err(Undetermined::Ambiguous)),
            );
            let own = case.scores(&material);
            assert!(
                own.iter().filter(|&&score| score > 4.0).count() <= 2 + own.len() / 25,
                "{case:?}"
            );
            scores.extend(own);
        }
        let share =
            scores.iter().filter(|&&score| score < 1.96).count() as f64 / scores.len() as f64;
        println!(
            "non-magnetic: {is_non_magnetic}, {} values, {share:.3} within 1.96 uncertainties, {unsure} ask for an estimate",
            scores.len()
        );
        assert!((0.93..0.97).contains(&share) && unsure <= 15);
    }
}

#[test]
fn tolerances_are_the_change_that_they_would_cause() {
    let case = Case::in_x_band(3e-3, Complex64::new(6.0, -0.5));
    let sweep = case.sweep(0.0);
    for is_non_magnetic in [false, true] {
        let exact = case.exact_extraction().non_magnetic(is_non_magnetic);
        let at = |extraction: Extraction| extraction.extract(&sweep).unwrap().points()[100];
        for (unsure, shifted) in [
            (exact.clone().thickness_tolerance_m(1e-7), exact.clone().thickness_m(3e-3 + 1e-7)),
            (exact.clone().holder_tolerance_m(1e-7), exact.clone().holder_m(0.047 + 1e-7)),
        ] {
            let (stated, moved) = (at(unsure), parts(at(shifted).value.unwrap()));
            let changes: Vec<_> = parts(stated.value.unwrap())
                .iter()
                .zip(moved)
                .map(|(a, b)| (a - b).abs())
                .collect();
            assert_abs_diff_eq!(
                &parts(stated.uncertainty.unwrap())[..],
                &changes[..],
                epsilon = 2e-7
            );
        }
    }
}

#[test]
fn what_the_data_cannot_determine_is_declined_with_the_reason() {
    let reasons = |case: &Case, is_non_magnetic| {
        let material =
            case.extraction().non_magnetic(is_non_magnetic).extract(&case.sweep(1e-4)).unwrap();
        assert!(case.scores(&material).iter().all(|&score| score < 4.0));
        material
            .points()
            .iter()
            .filter_map(|point| Some((point.frequency_hz, point.value.err()?)))
            .collect::<Vec<_>>()
    };
    // Half a wave at 10 GHz.
    let resonant =
        Case::in_x_band(0.299_792_458 / 20.0 / (4.0 - (WR90_HZ / 10e9).powi(2)).sqrt(), 4.0.into());
    let declined = reasons(&resonant, false);
    assert!(declined.len() > 5 && declined.iter().all(|&(hz, reason)| (hz - 10e9).abs() < 0.6e9 && reason == Undetermined::Resonance));
    assert_eq!(reasons(&resonant, true), []);

    let opaque = reasons(&Case::in_x_band(0.03, Complex64::new(20.0, -30.0)), true);
    assert!(
        opaque.len() == 201 && opaque.iter().all(|&(_, reason)| reason == Undetermined::Opaque)
    );

    // 50 µm of 3,000 S/m.
    let film = Case { conduction: 4350.0, ..Case::in_x_band(50e-6, 5.0.into()) };
    assert!(
        reasons(&film, false)
            .iter()
            .filter(|&&(_, reason)| reason == Undetermined::Reflective)
            .count()
            == 201
    );
    assert_eq!(reasons(&film, true), []);
}

#[test]
fn a_holder_is_measured_from_its_empty_sweep() {
    let case = Case::in_x_band(2e-3, Complex64::new(3.0, -0.1));
    let empty = Case { permittivity: Complex64::ONE, ..case.clone() }.sweep(0.0);
    let settings = Extraction::new().fixture("WR-90".parse().unwrap()).thickness_m(2e-3);
    for settings in [settings.clone(), settings.clone().holder_m(0.045)] {
        let value =
            settings.empty_holder(empty.clone()).extract(&case.sweep(0.0)).unwrap().points()[7]
                .value
                .unwrap();
        assert_abs_diff_eq!(&parts(value)[..], &[3.0, 0.1, 1.0, 0.0][..], epsilon = 1e-9);
    }
    assert_kind(
        settings.empty_holder(case.sweep(0.0)).extract(&case.sweep(0.0)),
        InvalidData,
        "the empty holder",
    );
}

#[test]
fn what_is_left_open_names_its_setting() {
    let case = Case {
        permeability: Complex64::new(2.0, -0.1),
        ..Case::in_x_band(0.02, Complex64::new(9.0, -0.2))
    };
    let sweep = case.sweep(0.0);
    let product = |material: MeasuredMaterial| parts(material.points()[0].value.unwrap())[0];
    let forward = TwoPort::new(
        sweep
            .points()
            .iter()
            .map(|point| Scattering::forward(point.frequency_hz, point.s11, point.s21)),
    )
    .unwrap();
    assert_kind(case.extraction().extract(&forward), InvalidSetting, "offset");
    assert_abs_diff_eq!(
        product(case.extraction().offset_m(0.013).extract(&forward).unwrap()),
        9.0,
        epsilon = 1e-9
    );

    let single = TwoPort::new([sweep.points()[0]]).unwrap();
    assert_kind(case.extraction().extract(&single), InvalidSetting, "offset");
    let open = case.extraction().offset_m(0.012).extract(&single).unwrap();
    assert!(
        open.points()[0].value == Err(Undetermined::Ambiguous)
            && open.notes()[0].contains("estimate")
    );
    assert_abs_diff_eq!(
        product(case.extraction().offset_m(0.012).estimate(20.0).extract(&single).unwrap()),
        9.0,
        epsilon = 1e-9
    );

    assert_kind(Extraction::new().extract(&sweep), InvalidSetting, "thickness");
    assert_kind(
        case.extraction().holder_m(0.01).extract(&sweep),
        InvalidSetting,
        "thicker than its holder",
    );
    assert_kind(case.extraction().thickness_m(f64::NAN).extract(&sweep), InvalidData, "thickness");
    assert_kind(
        case.extraction().fixture("WR-28".parse().unwrap()).extract(&sweep),
        InvalidSetting,
        "cut-off",
    );
    assert_kind(
        Export::parse("f (GHz),S11 (dB),S21 (dB)\n1,-1,-20").unwrap().two_port(),
        InvalidData,
        "phase",
    );
}

#[test]
fn a_guide_that_was_not_stated_is_an_error_and_a_coaxial_line_is_not() {
    for (thickness_m, permittivity) in
        [(2e-3, (4.4, 0.08)), (3e-3, (15.0, 9.0)), (2e-3, (30.0, 60.0)), (20e-3, (6.0, 0.7))]
    {
        for (noise, band_hz) in [(0.0, X_BAND), (1e-3, X_BAND), (1e-3, [8e9, 12e9])] {
            let mut case = Case {
                band_hz,
                ..Case::in_x_band(thickness_m, Complex64::new(permittivity.0, -permittivity.1))
            };
            case.holder.lines_m = [0.0; 2];
            let unstated = Extraction::new().thickness_m(thickness_m);
            for settings in [unstated.clone(), unstated.clone().non_magnetic(true)] {
                assert_kind(settings.extract(&case.sweep(noise)), InvalidSetting, "WR-90");
            }

            case.holder.cutoff_hz = 0.0;
            for permeability in [1.0, 1.15, 1.3, 1.5, 2.0].map(Complex64::from) {
                let material =
                    unstated.extract(&Case { permeability, ..case.clone() }.sweep(noise));
                assert!(material.unwrap().notes()[0].contains("no fixture was set"));
            }
        }
    }
}

#[test]
fn right_settings_are_never_taken_for_a_slip_and_most_slips_show() {
    let mut runner = TestRunner::new(seeded(0));
    let mut shown = [0; 4];
    for _ in 0..500 {
        let drawn = cases().new_tree(&mut runner).unwrap().current();
        for noise in [0.0, 1e-3] {
            drawn.extraction().extract(&drawn.sweep(noise)).unwrap();
            let alone =
                Case { holder: Holder { lines_m: [0.0; 2], ..drawn.holder }, ..drawn.clone() };
            let fixture = Fixture::Waveguide { cutoff_hz: drawn.holder.cutoff_hz };
            let filled = Extraction::new().fixture(fixture).thickness_m(drawn.holder.thickness_m);
            filled.extract(&alone.sweep(noise)).unwrap();
        }

        let mut case = Case { band_hz: X_BAND, points: 101, ..drawn };
        let Holder { thickness_m, lines_m: [first, second], .. } = case.holder;
        let unstated =
            Extraction::new().thickness_m(thickness_m).holder_m(first + thickness_m + second);
        case.holder.cutoff_hz = 0.0;
        unstated.extract(&case.sweep(1e-3)).unwrap();

        (case.permeability, case.relaxations[1]) = (Complex64::ONE, 0.0);
        let coaxial = case.sweep(1e-3);
        case.holder.cutoff_hz = WR90_HZ;
        let in_guide = case.sweep(1e-3);
        let alone = Case { holder: Holder { lines_m: [0.0; 2], ..case.holder }, ..case.clone() }
            .sweep(1e-3);
        let filled = Extraction::new().fixture(Fixture::WR90);
        let slips = [
            unstated.extract(&in_guide),
            case.extraction().extract(&coaxial),
            filled.clone().thickness_m(thickness_m / 10.0).extract(&alone),
            filled.thickness_m(thickness_m * 1e3).extract(&alone),
        ];
        for (count, slip) in shown.iter_mut().zip(slips) {
            *count +=
                usize::from(slip.is_err_and(|error| error.to_string().contains("non-magnetic")));
        }
    }
    println!("of 500 slips of each kind, {shown:?} show");
    assert!(shown.iter().all(|&count| count > 350));
}

#[test]
fn a_setting_that_contradicts_the_file_is_refused_or_noted() {
    let mut case = Case::in_x_band(2e-3, Complex64::new(6.6, -4.0));
    case.holder.lines_m = [0.0; 2];
    let with_header = |case: &Case| {
        let body = case.holder.touchstone(&band(X_BAND, 201), |hz| case.material(hz), 1e-3);
        two_port(&format!("! Sample thickness = 2 mm\n! Cutoff = 6.557 GHz\n{body}"))
    };
    let slips = [
        (Extraction::new().thickness_m(4e-3), "of 2 mm"),
        (Extraction::new().fixture("WR-112".parse().unwrap()), "a WR-90"),
    ];
    let magnetic = with_header(&Case { permeability: Complex64::new(3.0, -1.5), ..case.clone() });
    for (slip, truth) in slips {
        assert_kind(slip.extract(&with_header(&case)), InvalidSetting, truth);
        assert!(slip.extract(&magnetic).unwrap().notes()[0].contains(truth));
    }
}

#[test]
fn a_fit_to_magnitudes_doubts_a_forgotten_guide_and_a_thickness_in_millimetres() {
    let mut case = Case::in_x_band(2e-3, Complex64::new(6.6, -4.0));
    let fit = |case: &Case, settings: MaterialFit| {
        settings.fit(&case.sweep(1e-3).sweep().unwrap()).unwrap()
    };
    let usual = MaterialFit::new(Law::Constant, 2e-3);
    assert!(fit(&case, usual.clone().fixture(Fixture::WR90)).is_determined());
    assert!(fit(&case, usual.clone()).to_string().contains("WR-90"));
    assert!(
        !fit(&case, MaterialFit::new(Law::Constant, 2.0).fixture(Fixture::WR90)).is_determined()
    );
    case.holder.cutoff_hz = 0.0;
    assert!(fit(&case, usual).is_determined());
}

#[test]
fn a_header_gives_the_geometry() {
    let body = "frequency (GHz),s11r,s11i,s21r,s21i\n10,0.5,0,0.1,0.1\n";
    let geometry = |header: &str| two_port(&format!("{header}{body}")).geometry();
    let old = geometry(
        "Sample holder length =,6.95e-003 meters\nSample thickness =,2.0e-003 meters\nDistance to sample =,0 meters\nSample holder Fco =,6.557e+000 GHz\n",
    );
    assert_eq!(
        (old.thickness_m, old.holder_m, old.offset_m),
        (Some(2e-3), Some(6.95e-3), Some(0.0))
    );
    assert_eq!(old.fixture, Some(Fixture::Waveguide { cutoff_hz: 6.557e9 }));
    let new = geometry(
        "Sample Holder Type:, Coax/TEM,,,\nDistance to Sample:, 43.6 mm,,,\nSample Thickness:, 3.04 mm,,,\n",
    );
    assert_eq!(
        (new.fixture, new.thickness_m, new.holder_m),
        (Some(Fixture::Coaxial), Some(3.04e-3), None)
    );
    assert_eq!(
        two_port("! Thickness: 1,5 mm\n# GHz S RI\n1 .5 0 .1 0 .1 0 .5 0").geometry().thickness_m,
        Some(1.5e-3)
    );
}

#[test]
fn a_fit_to_magnitudes_doubts_a_magnetic_specimen() {
    let fit = |permeability| {
        let case = Case { permeability, ..Case::in_x_band(2e-3, Complex64::new(16.0, -0.5)) };
        MaterialFit::new(Law::Constant, 2e-3)
            .fixture(Fixture::WR90)
            .fit(&case.sweep(1e-3).sweep().unwrap())
            .unwrap()
    };
    assert!(fit(Complex64::ONE).is_determined());
    assert!(fit(Complex64::new(1.2, -0.45)).doubts.iter().any(|doubt| doubt.contains("magnetic")));
}

fn measured(name: &str) -> TwoPort {
    TwoPort::read(public(&format!("sweeps/{name}"))).unwrap()
}

fn determined(material: &MeasuredMaterial) -> Vec<([f64; 4], [f64; 4])> {
    let points = material.points().iter().filter(|point| point.frequency_hz > 0.1e9);
    points.filter_map(|point| Some((parts(point.value.ok()?), parts(point.uncertainty?)))).collect()
}

fn median_of(material: &MeasuredMaterial, part: usize) -> (f64, f64) {
    let mut points = determined(material);
    points.sort_by(|a, b| a.0[part].total_cmp(&b.0[part]));
    let (value, uncertainty) = points[points.len() / 2];
    (value[part], uncertainty[part])
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_coax_specimen_matches_its_instrument() {
    let sweep = measured("coax_22-2.txt");
    let ours = Extraction::new().extract(&sweep).unwrap();
    let theirs = MeasuredMaterial::read(public("sweeps/coax_22-2.prn")).unwrap();
    let error = |(ours, theirs): (&MaterialPoint, &MaterialPoint)| {
        let (ours, theirs) = (ours.value.unwrap(), theirs.value.unwrap());
        let share = |ours, theirs| (complex(ours) / complex(theirs) - 1.0).norm();
        share(ours.permittivity, theirs.permittivity)
            .max(share(ours.permeability, theirs.permeability))
    };
    let worst = ours.points().iter().zip(theirs.points()).map(error).fold(0.0, f64::max);
    println!(
        "coax: at worst {:.2}% from the instrument, at {} points",
        100.0 * worst,
        ours.points().len()
    );
    assert!(worst < 0.005 && ours.points().len() == theirs.points().len());

    let fit = MaterialFit::new(Law::Constant, 2e-3)
        .fit(&sweep.sweep().unwrap().band(8.2e9..=12.4e9).unwrap())
        .unwrap();
    assert!(!fit.is_determined(), "{fit}");
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_rexolite_airline_is_steady_through_its_resonances() {
    let sweep = measured("airline_rexolite.txt");
    let extraction = Extraction::new().thickness_m(0.14989);
    let all = sweep.points().iter().filter(|point| point.frequency_hz > 0.1e9).count() as f64;
    let steady = determined(&extraction.clone().non_magnetic(true).extract(&sweep).unwrap());
    let share =
        steady.iter().filter(|(value, _)| (value[0] - 2.475).abs() <= 0.006).count() as f64 / all;
    let free = determined(&extraction.extract(&sweep).unwrap());
    let worst = free
        .iter()
        .map(|(value, uncertainty)| {
            ((value[0] - 2.475) / uncertainty[0])
                .abs()
                .max(((value[2] - 1.0) / uncertainty[2]).abs())
        })
        .fold(0.0, f64::max);
    println!(
        "rexolite: {share:.3} within 0.006; with μ free {:.3} answered, at worst {worst:.2} uncertainties off",
        free.len() as f64 / all
    );
    assert!(share >= 0.98 && worst < 3.0 && free.len() as f64 > 0.8 * all);
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_empty_guide_explains_the_waveguide_specimens() {
    let empty = measured("wr90_AIR_d1_0_d2_0_delta_165.S2P");
    let guide = Extraction::new().fixture(Fixture::WR90).non_magnetic(true);
    let air = guide.clone().thickness_m(0.165).extract(&empty).unwrap();
    println!("air: {:?}", median_of(&air, 0));
    assert!(
        determined(&air).iter().filter(|(value, _)| (value[0] - 1.0).abs() < 0.004).count() == 1601
    );
    let free = guide.clone().thickness_m(0.165).non_magnetic(false).extract(&empty).unwrap();
    assert!([0, 2].iter().all(|&part| (median_of(&free, part).0 - 1.0).abs() < 0.01));

    for (name, thickness_m, by_magnitudes) in
        [("FR4_d1_82_d2_81_delta_2", 2e-3, 4.94), ("TPU_d1_82_d2_81.6_delta_1.4", 1.4e-3, 3.09)]
    {
        let sweep = measured(&format!("wr90_{name}.S2P"));
        let nominal = guide.clone().thickness_m(thickness_m).holder_m(0.165);
        let corrected = nominal.clone().empty_holder(empty.clone()).extract(&sweep).unwrap();
        let (value, uncertainty) = median_of(&nominal.extract(&sweep).unwrap(), 0);
        println!(
            "{name}: {value:.2} ± {uncertainty:.2}, and {:.2?} after {:?}",
            median_of(&corrected, 0),
            corrected.notes()
        );
        assert!(
            (value - by_magnitudes).abs() < 2.0 * uncertainty
                && (median_of(&corrected, 0).0 - by_magnitudes).abs() < 0.2
        );
    }
}

#[test]
fn a_slip_in_the_geometry_gives_no_material() {
    let mut case = Case::in_x_band(2e-3, Complex64::new(15.0, -20.0));
    let guide = Extraction::new().fixture(Fixture::WR90);
    assert_kind(
        guide.clone().thickness_m(2e-3).extract(&case.sweep(1e-3)),
        InvalidSetting,
        "holder's length",
    );

    case.holder.lines_m = [0.0; 2];
    let in_ghz =
        Extraction::new().fixture(Fixture::Waveguide { cutoff_hz: 6.557 }).thickness_m(2e-3);
    assert_kind(in_ghz.extract(&case.sweep(1e-3)), InvalidSetting, "hertz");
    assert_kind(
        guide.clone().thickness_m(2.0).extract(&case.sweep(1e-3)),
        InvalidSetting,
        "of 2 mm",
    );

    case.permeability = Complex64::new(2.0, -1.0);
    let determined = |thickness_m| {
        let material = guide.clone().thickness_m(thickness_m).extract(&case.sweep(1e-3)).unwrap();
        material.points().iter().filter(|point| point.value.is_ok()).count()
    };
    assert_eq!([2e-3, 2.0].map(determined), [201, 0]);
}

#[test]
fn a_whole_material_is_refused_as_a_permeability() {
    use emishield::physics::{Layer, Stack};

    let case = Case {
        permeability: Complex64::new(2.0, -0.5),
        ..Case::in_x_band(2e-3, Complex64::new(9.0, -2.0))
    };
    let material = case.extraction().extract(&case.sweep(0.0)).unwrap();
    let twice = Stack::new([Layer::magnetic_slab(0.01, material.clone(), material)]);
    assert_kind(twice.se_db(1e10), InvalidSetting, "Layer::slab");
}
