//! From the properties of eight specimens to their ε and μ.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use num_complex::Complex64;

use super::properties::*;
use crate::numeric::kernel::functions::{exp, ln, rotation};
use crate::numeric::kernel::{Complex8, Eight};
use crate::physics::conduction_loss;

/// Eight frequencies, and their places in the measured band.
#[derive(Clone)]
pub(super) struct Frequencies {
    /// σ/(ωε₀) for 1 S/m.
    unit_loss: Eight,
    /// v.
    pub(super) log_ratio: Eight,
    /// Cosines across the band, each over its order.
    pub(super) cosines: [Eight; RIPPLES],
}

/// The parts of ε and μ.
#[derive(Clone, Copy)]
pub(super) struct Response<S: Simd> {
    pub(super) susceptibility: f64x8<S>,
    /// σ/(ωε₀).
    pub(super) conduction: f64x8<S>,
    /// 1/(1 + jf/fᵣ), and χ times that.
    pub(super) lag: Complex8<S>,
    pub(super) relaxing: Complex8<S>,
    pub(super) permittivity: Complex8<S>,
    pub(super) permeability: Complex8<S>,
}

impl Frequencies {
    pub(super) fn new(hz: Eight, band: LogRange) -> Self {
        dispatch!(Level::new(), simd => {
            let log_hz = ln(hz.load(simd));
            let mut cosines = [Eight::ZERO; RIPPLES];
            if band.half_width > 0.0 {
                let first = rotation(((log_hz - band.middle) / band.half_width + 1.0) * FRAC_PI_2).re;
                let (mut previous, mut own) = (f64x8::splat(simd, 1.0), first);
                for (order, cosine) in (1..).map(f64::from).zip(&mut cosines) {
                    *cosine = (own * order.recip()).into();
                    (previous, own) = (own, first * own * 2.0 - previous);
                }
            }
            Self {
                unit_loss: hz.map(#[inline(always)] |hz| conduction_loss(1.0, hz)),
                log_ratio: (log_hz - band.mean).into(),
                cosines,
            }
        })
    }

    /// The slope and the curvature already do the work of the first two cosines.
    #[inline(always)]
    pub(super) fn dispersion_terms(&self) -> &[Eight] {
        &self.cosines[2..][..DISPERSIONS]
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn response<S: Simd>(
        &self,
        simd: S,
        materials: &Materials,
        log_thickness: &Eight,
        conditions: &Conditions,
    ) -> Response<S> {
        let relaxation = conditions.relaxation;
        let v = self.log_ratio.load(simd);
        let mut dispersion = v * v.mul_add(
            materials[CONDUCTIVITY_CURVATURE].load(simd),
            materials[CONDUCTIVITY_BY_FREQUENCY].load(simd),
        );
        for (weight, term) in materials[DISPERSION..].iter().zip(self.dispersion_terms()) {
            dispersion = weight.load(simd).mul_add(term.load(simd), dispersion);
        }
        let log_conductivity = materials[CONDUCTIVITY].load(simd)
            + materials[CONDUCTIVITY_BY_THICKNESS].load(simd) * log_thickness.load(simd)
            + dispersion * conditions.dispersive();
        let conduction = exp(log_conductivity)
            * self.unit_loss.load(simd)
            * conditions.conducting_share().recip();
        let susceptibility = exp(v.mul_add(
            materials[PERMITTIVITY_BY_FREQUENCY].load(simd),
            materials[PERMITTIVITY].load(simd),
        ));
        let one = Complex8::real(simd, 1.0);
        let mut own = Response {
            susceptibility,
            conduction,
            lag: one,
            relaxing: Complex8::real(simd, 0.0),
            permittivity: Complex8 { re: susceptibility + 1.0, im: -conduction },
            permeability: one,
        };
        if relaxation != Relaxation::None {
            let ratio = exp(v - materials[RELAXATION_FREQUENCY].load(simd));
            own.lag = Complex8 { im: ratio, ..one }.inverse();
            own.relaxing = own.lag.scale(exp(materials[RELAXATION_STRENGTH].load(simd)));
            if relaxation == Relaxation::Magnetic {
                own.permeability = own.relaxing + 1.0;
            } else {
                own.permittivity = own.permittivity + own.relaxing;
            }
        }
        own
    }

    /// Each material's ε and μ, at the thickness τ.
    pub(super) fn constants(
        &self,
        materials: &Materials,
        log_thickness: &Eight,
        conditions: &Conditions,
    ) -> [[Complex64; 2]; 8] {
        dispatch!(Level::new(), simd => {
            let own = self.response(simd, materials, log_thickness, conditions);
            std::array::from_fn(|lane| {
                [own.permittivity, own.permeability].map(|z| Complex64::new(z.re[lane], z.im[lane]))
            })
        })
    }
}
