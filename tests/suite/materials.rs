//! A measured material: in a wall, on metal, under a law, and as what papers report.

use std::f64::consts::TAU;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::ErrorKind::{Declined, InvalidData, InvalidSetting};
use emishield::io::Export;
use emishield::measurement::{Constants, Extraction, Law, MeasuredMaterial, Quantity, Specimen};
use emishield::physics::{Fixture, Incidence, Layer, Permittivity, ReflectionMap, Relative, Stack};
use emishield::prelude::*;
use num_complex::Complex64;

use crate::support::*;

const FILLED: Holder = Holder { cutoff_hz: 0.0, thickness_m: 2e-3, lines_m: [0.0; 2] };
const LOSSY: [Complex64; 2] = [Complex64::new(12.0, -6.0), Complex64::new(1.5, -0.3)];

fn table(text: &str) -> emishield::Result<MeasuredMaterial> {
    Export::parse(text)?.material()
}

fn extracted(holder: Holder, material: impl Fn(f64) -> [Complex64; 2], noise: f64) -> Specimen {
    let sweep = Export::parse(&holder.touchstone(&band([2e9, 18e9], 161), material, noise))
        .unwrap()
        .two_port()
        .unwrap();
    Specimen::extracted("A", &sweep, &Extraction::new().thickness_m(holder.thickness_m)).unwrap()
}

#[test]
fn one_specimen_answers_for_a_wall_of_any_thickness() {
    let material = extracted(FILLED, |_| LOSSY, 0.0).material().unwrap().clone();
    let wall = Stack::new([Layer::slab(0.03, material.clone())]);
    let expected = Holder { thickness_m: 0.03, ..FILLED }.scattering(5.55e9, LOSSY[0], LOSSY[1]);
    assert_abs_diff_eq!(
        wall.se_db(5.55e9).unwrap(),
        -20.0 * expected[1].norm().log10(),
        epsilon = 1e-9
    );
    assert_kind(wall.se_db(1.9e9), Declined, "band");

    let mut csv = Vec::new();
    material.write_csv(&mut csv).unwrap();
    assert_eq!(table(str::from_utf8(&csv).unwrap()).unwrap().at(5.55e9), material.at(5.55e9));
    assert_eq!(
        serde_json::from_str::<MeasuredMaterial>(&serde_json::to_string(&material).unwrap())
            .unwrap(),
        material
    );
}

#[test]
fn noise_and_resonances_do_not_keep_a_material_out_of_a_wall() {
    let specimen =
        extracted(Holder { thickness_m: 0.01, ..FILLED }, |_| [2.5.into(), Complex64::ONE], 1e-3);
    let material = specimen.material().unwrap();
    assert!(material.points().iter().any(|point| point.value.is_err()));
    let mut csv = Vec::new();
    material.write_csv(&mut csv).unwrap();
    for material in [material.clone(), table(str::from_utf8(&csv).unwrap()).unwrap()] {
        let wall = Stack::new([Layer::slab(0.02, material)]);
        for ghz in band([2.0, 17.0], 100) {
            assert_abs_diff_eq!(
                wall.se_db(ghz * 1e9).unwrap(),
                slab_db(2.5.into(), 0.0, 20.0, ghz),
                epsilon = 0.3
            );
        }
    }
}

#[test]
fn tables_of_constants_are_read_in_any_spelling() {
    let expected = Relative { real: 11.0, loss: 4.0 };
    for header in [
        "f (GHz),e',e''",
        "Frequency (GHz),ε′,ε″",
        "freq_ghz,eps_real,eps_imag",
        "Freq [GHz],Permittivity (real),Permittivity loss",
    ] {
        assert_eq!(
            table(&format!("{header}\n8,12,4\n12,10,4")).unwrap().at(10e9),
            Ok(expected),
            "{header}"
        );
    }
    assert_eq!(table("f (GHz),Re(eps),Im(eps)\n8,12,-4\n12,10,-4").unwrap().at(10e9), Ok(expected));
    assert_kind(table("f (GHz),e',e''\n8,12,-4\n12,10,-4").unwrap().at(10e9), InvalidData, "gain");
    assert_kind(table("f (GHz),e',e'',u'\n8,12,4,2"), InvalidData, "no loss");
    assert_kind(table("f (GHz),e',e''\n8,12,4\n9,x,4"), InvalidData, "line 3");
    assert_kind(table("f (GHz),S21 (dB)\n8,-12"), InvalidData, "ε′");
    let nan = Constants {
        permittivity: Relative { real: f64::NAN, loss: 0.0 },
        permeability: Relative::VACUUM,
    };
    assert_kind(MeasuredMaterial::new([(1e9, nan)]), InvalidData, "point 1");
}

#[test]
fn a_law_is_fitted_to_a_measured_material() {
    let debye = |hz: f64| {
        4.0 + 9.0 / Complex64::new(1.0, TAU * hz * 3e-11)
            - Complex64::I * 0.8 / (TAU * hz * 8.854_187_812_8e-12)
    };
    let specimen = extracted(FILLED, |hz| [debye(hz), LOSSY[1]], 3e-4);
    let fitted = specimen.material().unwrap().fit(Law::ConductiveDebye).unwrap();
    assert!(fitted.is_determined(), "{fitted}");
    for (parameter, truth) in fitted.parameters().iter().zip([4.0, 9.0, 3e-11, 0.8]) {
        assert_relative_eq!(parameter.value, truth, max_relative = 0.01, epsilon = 0.0);
    }
    assert_abs_diff_eq!(fitted.permeability_at(9e9).unwrap().loss, 0.3, epsilon = 0.01);
    assert!(!specimen.material().unwrap().fit(Law::Constant).unwrap().is_determined());

    let plain = extracted(FILLED, |hz| [debye(hz), Complex64::ONE], 3e-4)
        .material()
        .unwrap()
        .fit(Law::ConductiveDebye)
        .unwrap();
    assert_eq!(plain.extrapolating().permeability_at(30e9), Ok(Relative::VACUUM));
}

#[test]
fn papers_quantities_follow_their_definitions() {
    let specimen = extracted(FILLED, |_| LOSSY, 0.0).with_density_kg_per_m3(500.0);
    let [s11, s21, ..] = FILLED.scattering(10e9, LOSSY[0], LOSSY[1]);
    let (r, t) = (s11.norm_sqr(), s21.norm_sqr());
    let total = -10.0 * t.log10();
    let skin_depth_mm = -299.792_458 / (TAU * 10.0 * (LOSSY[0] * LOSSY[1]).sqrt().im);
    let expected = [
        total,
        -10.0 * (1.0 - r).log10(),
        -10.0 * (t / (1.0 - r)).log10(),
        r,
        1.0 - r - t,
        t,
        total / 0.5,
        total / 0.5 / 0.2,
        12.0,
        6.0,
        1.5,
        0.3,
        TAU * 10e9 * 8.854_187_812_8e-12 * 6.0,
        0.5,
        0.2,
        skin_depth_mm,
    ];
    let means = specimen.band_means(10e9..=10e9).unwrap();
    for (quantity, expected) in Quantity::all().zip(expected) {
        assert_relative_eq!(means.of(quantity).unwrap(), expected, max_relative = 1e-9);
        assert_eq!(
            [quantity.to_string().parse(), quantity.column().name().parse()],
            [Ok(quantity), Ok(quantity)]
        );
    }
    // The conductivity is a straight line in frequency, so its mean is its middle.
    let conductivity = specimen.spectrum(Quantity::Conductivity).unwrap();
    assert_relative_eq!(
        conductivity.mean(8.25e9..=11.75e9).unwrap(),
        expected[12],
        max_relative = 1e-9
    );
    assert_kind(specimen.band_means(1e9..=3e9), Declined, "specimen `A`");
    assert_kind(
        extracted(FILLED, |_| LOSSY, 0.0).spectrum(Quantity::SpecificSe),
        InvalidSetting,
        "density",
    );
}

#[test]
fn any_quantity_of_a_folder_of_sweeps_is_a_target() {
    let folder = tempfile::tempdir().unwrap();
    let mut mixes = "file,cnt_wt_pct,Thickness (mm),Density (g/cm3)\n".to_owned();
    let guide = Holder { cutoff_hz: 299_792_458.0 / 45.72e-3, ..FILLED };
    for (cnt, thickness_mm) in [(1.0, 2.0), (2.0, 3.0), (3.0, 2.0)] {
        let holder = Holder { thickness_m: thickness_mm / 1e3, ..guide };
        let text = holder.touchstone(
            &band([8.2e9, 12.4e9], 21),
            |_| [Complex64::new(5.0, -2.0 * cnt), Complex64::ONE],
            0.0,
        );
        std::fs::write(folder.path().join(format!("{cnt}.s2p")), text).unwrap();
        mixes += &format!("{cnt}.s2p,{cnt},{thickness_mm},0.5\n");
    }
    let extraction = Extraction::new().fixture(Fixture::WR90);
    let table = Table::parse(&mixes).unwrap();
    let specimens = table.select().specimens("file", folder.path(), &extraction).unwrap();
    let losses = specimens.dataset(Quantity::PermittivityLoss).unwrap();
    assert_abs_diff_eq!(losses.targets()[21], 4.0, epsilon = 1e-9);
    assert_eq!(
        (losses.len(), losses.fixture(), specimens.all()[1].name()),
        (63, Fixture::FreeSpace, "2")
    );
    let [total, specific, absorbed] =
        [Quantity::SeTotal, Quantity::SpecificSe, Quantity::SeAbsorption]
            .map(|target| specimens.dataset(target).unwrap());
    assert_eq!((total.fixture(), specific.targets()[5]), (Fixture::WR90, 2.0 * total.targets()[5]));
    assert_kind(Slab::trainer().fit(&absorbed), InvalidData, "total SE");
    assert_kind(Slab::trainer().fit(&losses), InvalidData, "total SE");

    std::fs::write(folder.path().join("2.s2p"), "# GHz S DB\n10 0 0 -20 5 0 0 0 0").unwrap();
    let specimens = table.select().specimens("file", folder.path(), &extraction).unwrap();
    assert_eq!(specimens.dataset(Quantity::SeTotal).unwrap().len(), 43);
    assert_kind(specimens.dataset(Quantity::SkinDepth), InvalidData, "2.s2p");
}

#[test]
fn reflection_loss_is_that_of_a_shorted_line() {
    let [permittivity, permeability] =
        LOSSY.map(|value| Relative { real: value.re, loss: -value.im });
    let material =
        MeasuredMaterial::new([1e9, 20e9].map(|hz| (hz, Constants { permittivity, permeability })))
            .unwrap();
    let expected = |thickness_m: f64, hz: f64| {
        let passage =
            Complex64::I * TAU * hz * thickness_m * (LOSSY[0] * LOSSY[1]).sqrt() / 299_792_458.0;
        let impedance = (LOSSY[1] / LOSSY[0]).sqrt() * passage.tanh();
        20.0 * ((impedance - 1.0) / (impedance + 1.0)).norm().log10()
    };
    let frequencies_hz = band([2e9, 18e9], 33);
    let thicknesses_m: Vec<_> = band([0.0, 5e-3], 501).into_iter().chain([7e-3, 0.1]).collect();
    let map = ReflectionMap::new(material.clone(), &thicknesses_m, &frequencies_hz).unwrap();
    for ((thickness, frequency), &loss_db) in map.losses_db().indexed_iter() {
        assert_abs_diff_eq!(
            loss_db,
            expected(thicknesses_m[thickness], frequencies_hz[frequency]),
            epsilon = 1e-8
        );
    }
    let stack = |thickness_m| Stack::new([Layer::slab(thickness_m, material.clone())]);
    let head_on = stack(2e-3).incidence(Incidence::Tm { angle_deg: 0.0 });
    assert_abs_diff_eq!(
        head_on.reflection_loss_db(9e9).unwrap(),
        expected(2e-3, 9e9),
        epsilon = 1e-9
    );
    let widths = thicknesses_m
        .iter()
        .map(|&thickness_m| stack(thickness_m).absorption(&frequencies_hz).unwrap().bandwidth_hz());
    assert_eq!(map.widest().1.bandwidth_hz(), widths.fold(0.0, f64::max));
    assert_kind(
        ReflectionMap::new(material.clone(), &[2e-3, 1e-3], &frequencies_hz),
        InvalidSetting,
        "thicknesses",
    );
    assert_kind(ReflectionMap::new(material, &[1e-3], &[30e9]), Declined, "band");
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_coax_specimen_absorbs_as_numpy_says() {
    let material = MeasuredMaterial::read(public("sweeps/coax_22-2.prn")).unwrap();
    for (thickness_m, least_db, at_ghz, band_ghz) in [
        (1.5e-3, -35.600, 10.72, [9.36, 12.16]),
        (2e-3, -29.153, 8.00, [6.48, 9.04]),
        (3e-3, -18.484, 4.88, [4.32, 5.44]),
    ] {
        let found = Stack::new([Layer::slab(thickness_m, material.clone())])
            .absorption(&material.frequencies_hz())
            .unwrap();
        assert_abs_diff_eq!(found.least_db, least_db, epsilon = 0.001);
        assert_abs_diff_eq!(
            &[found.least_at_hz, found.bands_hz[0][0], found.bands_hz[0][1]].map(|hz| hz / 1e9)[..],
            &[at_ghz, band_ghz[0], band_ghz[1]][..],
            epsilon = 1e-9
        );
    }
}
