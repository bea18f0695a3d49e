//! From the properties of eight specimens to their SE, and to its slopes.
//!
//! One slab has a closed form, which a stack's matrices have not. With the index n across the slab, its
//! impedance z and x = j·k·t·n, the transmission is 1/(eˣ·D), where D = 1 + (z - 1)²/4z·(1 - e⁻²ˣ).

use std::f64::consts::LN_2;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use num_complex::Complex64;

use super::properties::*;
use super::response::{Frequencies, Response};
use crate::numeric::kernel::functions::{decay, ln, rotation};
use crate::numeric::kernel::{Complex8, Eight};
use crate::physics::Incidence;
use crate::physics::wave::{DB_PER_NEPER, Wave};

/// Eight pairs of a thickness and a frequency, in one fixture.
#[derive(Clone)]
pub(super) struct Points {
    frequencies: Frequencies,
    /// τ.
    log_thickness: Eight,
    /// τ, as a share of half the measured range.
    place: Eight,
    /// k·t, which is NaN where there is no such wave.
    phase: Eight,
    sine_squared: Eight,
    cosine: Eight,
    transverse_magnetic: bool,
}

/// What a specimen would show, and how much of that is the model's misfit, less any leak.
pub(super) struct Shielding {
    pub(super) se_db: Eight,
    pub(super) correction_db: Eight,
}

/// The steps of the closed form, which its slopes use again.
struct Passage<S: Simd> {
    index: Complex8<S>,
    /// x.
    exponent: Complex8<S>,
    /// e⁻²ˣ.
    round_trip: Complex8<S>,
    /// z and 1/z.
    impedance: Complex8<S>,
    admittance: Complex8<S>,
    /// (z - 1)²/4z.
    mismatch: Complex8<S>,
    /// D.
    echoes: Complex8<S>,
    slab_db: f64x8<S>,
}

impl Points {
    pub(super) fn new(
        (hz, band): (Eight, LogRange),
        (thickness_m, thicknesses): (Eight, LogRange),
        incidence: Incidence,
    ) -> Self {
        let log_thickness = thickness_m.ln() - thicknesses.mean;
        let mut points = Self {
            frequencies: Frequencies::new(hz, band),
            log_thickness,
            // A narrow range counts as one of a factor of four, so that the misfit grows slowly past it.
            place: log_thickness / thicknesses.half_width.max(LN_2),
            phase: Eight::all(f64::NAN),
            sine_squared: Eight::ZERO,
            cosine: Eight::ZERO,
            transverse_magnetic: matches!(incidence, Incidence::Tm { .. }),
        };
        for lane in 0..8 {
            if let Ok(wave) = Wave::new(hz[lane], incidence) {
                points.phase[lane] = wave.wavenumber * thickness_m[lane];
                points.sine_squared[lane] = wave.sine_squared;
                points.cosine[lane] = wave.cosine;
            }
        }
        points
    }

    pub(super) fn constants(
        &self,
        materials: &Materials,
        conditions: &Conditions,
    ) -> [[Complex64; 2]; 8] {
        self.frequencies.constants(materials, &self.log_thickness, conditions)
    }

    pub(super) fn shielding(&self, materials: &Materials, conditions: &Conditions) -> Shielding {
        dispatch!(Level::new(), simd => {
            let own = self.frequencies.response(simd, materials, &self.log_thickness, conditions);
            let slab_db = self.passage(&own, conditions).slab_db;
            let correction_db = self.misfit_db(materials).load(simd) - leak(slab_db, materials, conditions).db;
            Shielding { se_db: (slab_db + correction_db).into(), correction_db: correction_db.into() }
        })
    }

    /// Gives the SE, and writes its derivative by each property. The wave must be a fixture's, which is never TM.
    pub(super) fn linearize(
        &self,
        materials: &Materials,
        conditions: &Conditions,
        slopes: &mut Materials,
    ) -> Eight {
        dispatch!(Level::new(), simd => {
            let relaxation = conditions.relaxation;
            let own = self.frequencies.response(simd, materials, &self.log_thickness, conditions);
            let passage = self.passage(&own, conditions);
            let leak = leak(passage.slab_db, materials, conditions);
            let [by_epsilon, by_mu] = passage.slopes(&own, leak.kept * DB_PER_NEPER);

            let v = self.frequencies.log_ratio.load(simd);
            let by_conductivity = by_epsilon.im * own.conduction;
            let by_dispersion = by_conductivity * conditions.dispersive();
            let by_permittivity = by_epsilon.re * own.susceptibility;
            let by_relaxing = own.relaxing * if relaxation == Relaxation::Magnetic { by_mu } else { by_epsilon };
            slopes[CONDUCTIVITY] = by_conductivity.into();
            slopes[CONDUCTIVITY_BY_FREQUENCY] = (by_dispersion * v).into();
            slopes[CONDUCTIVITY_CURVATURE] = (by_dispersion * v * v).into();
            slopes[CONDUCTIVITY_BY_THICKNESS] = (by_conductivity * self.log_thickness.load(simd)).into();
            for (slope, term) in slopes[DISPERSION..].iter_mut().zip(self.frequencies.dispersion_terms()) {
                *slope = (by_dispersion * term.load(simd)).into();
            }
            slopes[PERMITTIVITY] = by_permittivity.into();
            slopes[PERMITTIVITY_BY_FREQUENCY] = (by_permittivity * v).into();
            slopes[RELAXATION_STRENGTH] = by_relaxing.re.into();
            slopes[RELAXATION_FREQUENCY] = (by_relaxing - by_relaxing * own.lag).re.into();
            slopes[LEAK] = (-leak.kept + 1.0).into();
            slopes[OFFSET] = Eight::all(1.0);
            slopes[RIPPLE..][..RIPPLES].copy_from_slice(&self.frequencies.cosines);
            slopes[OFFSET_BY_THICKNESS] = self.place;
            slopes[OFFSET_CURVATURE] = self.place * self.place;
            (passage.slab_db - leak.db + self.misfit_db(materials).load(simd)).into()
        })
    }

    #[inline(always)]
    pub(super) fn misfit_db(&self, materials: &Materials) -> Eight {
        let by_thickness =
            materials[OFFSET_BY_THICKNESS] + materials[OFFSET_CURVATURE] * self.place;
        let mut sum = materials[OFFSET] + by_thickness * self.place;
        for (&weight, &cosine) in materials[RIPPLE..].iter().zip(&self.frequencies.cosines) {
            sum += weight * cosine;
        }
        sum
    }

    /// The sum of the squares of a specimen's own ripples, for weights of 1.
    pub(super) fn squared_ripples(&self) -> Eight {
        let own = &self.frequencies.cosines[..OWN_RIPPLES];
        own.iter().fold(Eight::ZERO, |sum, &cosine| sum + cosine * cosine)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn passage<S: Simd>(&self, own: &Response<S>, conditions: &Conditions) -> Passage<S> {
        let simd = own.conduction.simd;
        let product = own.permittivity * own.permeability;
        let index = Complex8 { re: product.re - self.sine_squared.load(simd), ..product }.sqrt();
        let exponent = Complex8 { re: -index.im, im: index.re }
            .scale(self.phase.load(simd) * conditions.conducting_share());
        let round_trip = rotation(exponent.im * -2.0).scale(decay(exponent.re * 2.0));
        // For TM this is 1/z, which gives the same mismatch.
        let facing = if self.transverse_magnetic { own.permittivity } else { own.permeability };
        let impedance = facing.scale(self.cosine.load(simd)) * index.inverse();
        let admittance = impedance.inverse();
        let mismatch = (impedance + admittance + -2.0) * 0.25;
        let echoes = mismatch - mismatch * round_trip + 1.0;
        let slab_db = ln(echoes.norm_sqr()).mul_add(0.5, exponent.re) * DB_PER_NEPER;
        Passage { index, exponent, round_trip, impedance, admittance, mismatch, echoes, slab_db }
    }
}

impl<S: Simd> Passage<S> {
    /// The derivatives of x + ln D by ε and by μ, for a TE wave, times `factor`.
    #[inline(always)]
    fn slopes(&self, own: &Response<S>, factor: f64x8<S>) -> [Complex8<S>; 2] {
        let over_echoes = self.echoes.inverse();
        let difference = (self.impedance - self.admittance) * 0.25;
        let by_log_impedance = (difference - difference * self.round_trip) * over_echoes;
        let by_log_index = self.exponent
            * (self.mismatch * self.round_trip * over_echoes * 2.0 + 1.0)
            - by_log_impedance;
        let by_product = by_log_index * (self.index * self.index).inverse() * 0.5;
        [
            (by_product * own.permeability).scale(factor),
            (by_product * own.permittivity + by_log_impedance * own.permeability.inverse())
                .scale(factor),
        ]
    }
}

/// What a leak takes from a slab's SE, as its power adds to the specimen's.
struct Leak<S: Simd> {
    db: f64x8<S>,
    /// The share of a change in the slab's SE that still shows.
    kept: f64x8<S>,
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn leak<S: Simd>(slab_db: f64x8<S>, materials: &Materials, conditions: &Conditions) -> Leak<S> {
    let simd = slab_db.simd;
    let one = f64x8::splat(simd, 1.0);
    let Some(ceilings_db) = &conditions.ceilings_db else {
        return Leak { db: f64x8::splat(simd, 0.0), kept: one };
    };
    let excess =
        (slab_db - ceilings_db.load(simd) - materials[LEAK].load(simd)) * (2.0 / DB_PER_NEPER);
    let weaker = decay(excess.abs());
    Leak {
        db: (excess.max(0.0) + ln(weaker + 1.0)) * (DB_PER_NEPER / 2.0),
        kept: excess.simd_gt(0.0).select(weaker, one) / (weaker + 1.0),
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::util::random::Random;

    /// From a 20 µm film to a 300 mm wall, and from an insulator to a metal.
    fn cases(
        incidences: &[Incidence],
        mut check: impl FnMut(Incidence, [Eight; 2], &Points, &Materials, Relaxation),
    ) {
        let mut random = Random::new(1, 0);
        let range = LogRange { mean: 22.5, middle: 23.0, half_width: 1.0 };
        for &incidence in incidences {
            for relaxation in
                [Relaxation::None, Relaxation::Dielectric, Relaxation::Magnetic].repeat(20)
            {
                let hz = Eight::from_fn(|_| 7e9 + 2e10 * random.unit());
                let thickness_m = Eight::from_fn(|_| 2e-5 * 1.5e4f64.powf(random.unit()));
                let mut materials: Materials =
                    std::array::from_fn(|_| Eight::from_fn(|_| 0.3 * random.normal()));
                materials[CONDUCTIVITY] = Eight::from_fn(|_| 3.0 + 12.0 * random.signed());
                let points = Points::new(
                    (hz, range),
                    (thickness_m, LogRange { mean: -5.0, ..range }),
                    incidence,
                );
                check(incidence, [hz, thickness_m], &points, &materials, relaxation);
            }
        }
    }

    #[test]
    fn it_agrees_with_a_stack_of_one_layer() {
        let incidences = [
            Incidence::Normal,
            Incidence::Te { angle_deg: 70.0 },
            Incidence::Tm { angle_deg: 55.0 },
            Incidence::Waveguide { cutoff_hz: 6.557e9 },
        ];
        cases(&incidences, |incidence, [hz, thickness_m], points, materials, relaxation| {
            let conditions = Conditions { relaxation, ..Conditions::PLAIN };
            let own = points.shielding(materials, &conditions);
            for (lane, [epsilon, mu]) in
                points.constants(materials, &conditions).into_iter().enumerate()
            {
                let wave = Wave::new(hz[lane], incidence).unwrap().through_slab(
                    thickness_m[lane],
                    epsilon,
                    mu,
                );
                let slab_db = own.se_db[lane] - own.correction_db[lane];
                assert_relative_eq!(slab_db, wave.se_db(), epsilon = 1e-10, max_relative = 1e-11);
            }
        });
    }

    #[test]
    fn its_slopes_agree_with_differences() {
        let incidences = [Incidence::Normal, Incidence::Waveguide { cutoff_hz: 6.557e9 }];
        cases(&incidences, |_, _, points, materials, relaxation| {
            for (ceilings_db, is_sheet) in
                [(None, false), (Some(Eight::all(20.0)), false), (None, true)]
            {
                let conditions = Conditions { relaxation, ceilings_db, is_sheet };
                let mut slopes = [Eight::ZERO; COUNT];
                let se_db = points.linearize(materials, &conditions, &mut slopes);
                assert_relative_eq!(
                    se_db.sum(),
                    points.shielding(materials, &conditions).se_db.sum(),
                    max_relative = 1e-9
                );
                for property in 0..COUNT {
                    let [below, above] = [-1e-6, 1e-6].map(|step| {
                        let mut moved = *materials;
                        moved[property] += Eight::all(step);
                        points.shielding(&moved, &conditions).se_db
                    });
                    let difference = (above - below) / 2e-6;
                    assert_relative_eq!(
                        &slopes[property].0[..],
                        &difference.0[..],
                        epsilon = 1e-3,
                        max_relative = 1e-4
                    );
                }
            }
        });
    }
}
