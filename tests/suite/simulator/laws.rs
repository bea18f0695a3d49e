//! How a specimen's SE follows from its mix.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::formulas::{Wave, with_leak_db};
use super::{Mix, Specimen, rounded};

/// The standard deviations of a composite's log conductivity, and of an offset in its SE.
struct Variability {
    batch: f64,
    specimen: f64,
    offset_db: f64,
}

const USUAL: Variability = Variability { batch: 0.06, specimen: 0.05, offset_db: 0.4 };

impl Specimen {
    /// A lognormal factor, a part of which the batch shares.
    fn factor(&mut self, batch_sd: f64, specimen_sd: f64) -> f64 {
        (batch_sd * self.batch).exp() * self.random.lognormal(specimen_sd)
    }

    fn composite_db(
        &mut self,
        wave: Wave,
        permittivity: impl Into<Complex64>,
        s_per_m: f64,
        variability: Variability,
    ) -> f64 {
        let s_per_m = s_per_m * self.factor(variability.batch, variability.specimen);
        wave.slab_db(permittivity, s_per_m, self.mix.or("thickness_mm", 10.0))
            + self.random.normal(variability.offset_db)
    }

    fn fibre_mortar_db(&mut self, wave: Wave, s_per_m: f64, variability: Variability) -> f64 {
        self.composite_db(wave, 5.0 + 5.0 * self.mix["filler_pct"], s_per_m, variability)
    }
}

fn fibre_conductivity(pct: f64) -> f64 {
    0.03 + 5.0 * pct.powf(1.6) / (1.0 + 0.4 * pct)
}

pub(crate) fn fibre_mortar(specimen: &mut Specimen, wave: Wave) -> f64 {
    specimen.fibre_mortar_db(wave, fibre_conductivity(specimen.mix["filler_pct"]), USUAL)
}

/// Batches differ much more than their replicates do.
pub(crate) fn uneven_batches(specimen: &mut Specimen, wave: Wave) -> f64 {
    let variability = Variability { batch: 0.25, specimen: 0.02, offset_db: 0.2 };
    specimen.fibre_mortar_db(wave, fibre_conductivity(specimen.mix["filler_pct"]), variability)
}

pub(crate) fn with_calipers(specimen: &mut Specimen, wave: Wave) -> f64 {
    let mm = specimen.mix["thickness_mm"] * specimen.random.lognormal(0.03);
    specimen.mix.set("thickness_mm", rounded(mm, 2));
    uneven_batches(specimen, wave)
}

pub(crate) fn with_density(specimen: &mut Specimen, wave: Wave) -> f64 {
    let density = 2.1 - 0.05 * specimen.mix["filler_pct"] + specimen.random.normal(0.02);
    specimen.mix.set("density_g_cm3", rounded(density, 3));
    uneven_batches(specimen, wave)
}

pub(crate) fn with_conductivity(specimen: &mut Specimen, wave: Wave) -> f64 {
    let s_per_m = fibre_conductivity(specimen.mix["filler_pct"]) * specimen.factor(0.2, 0.15);
    let measured = 0.7 * s_per_m * specimen.random.lognormal(0.08);
    specimen.mix.set("conductivity_s_per_m", rounded(measured, 4));
    specimen.fibre_mortar_db(wave, s_per_m, Variability { batch: 0.0, specimen: 0.03, ..USUAL })
}

/// A standing wave in the fixture, whose phase changes at each mounting.
pub(crate) fn rippled(specimen: &mut Specimen, wave: Wave) -> f64 {
    let phase = specimen.random.uniform(0.0, TAU);
    fibre_mortar(specimen, wave) + 1.5 * (TAU * wave.ghz / 0.7 + phase).sin()
}

/// One specimen in seven has a crack or a poor contact.
pub(crate) fn cracked(specimen: &mut Specimen, wave: Wave) -> f64 {
    let se_db = fibre_mortar(specimen, wave);
    let is_cracked = specimen.random.uniform(0.0, 7.0) < 1.0;
    if is_cracked { with_leak_db(se_db, specimen.random.uniform(12.0, 22.0)) } else { se_db }
}

/// Past 1.2% the fibres ball up: SE falls again, and scatters more.
pub(crate) fn clumping(specimen: &mut Specimen, wave: Wave) -> f64 {
    let pct = specimen.mix["filler_pct"];
    let s_per_m = fibre_conductivity(pct) / (1.0 + (pct / 1.5).powi(6));
    specimen.fibre_mortar_db(wave, s_per_m, Variability { batch: 0.04 + 0.06 * pct * pct, ..USUAL })
}

/// The best dispersant rises with the fibre, long mixing breaks long fibres, and fume helps a wet mix.
pub(crate) fn interacting(specimen: &mut Specimen, wave: Wave) -> f64 {
    let mix = &specimen.mix;
    let (pct, minutes) = (mix["filler_pct"], mix["mixing_min"]);
    let dispersed = (-((mix["dispersant_pct"] - 0.15 - 0.25 * pct) / 0.5).powi(2)).exp();
    let length_mm = mix["length_mm"] / (1.0 + mix["length_mm"] * minutes / 80.0);
    let mixed = 1.0 - (-minutes / 2.0).exp();
    let wetness = (mix.or("water_cement", 0.45) - 0.45) * (1.0 - mix.or("fume_pct", 7.0) / 10.0);
    let effective_pct = pct * dispersed * (length_mm / 4.0).powf(0.6) * mixed;
    specimen.fibre_mortar_db(
        wave,
        fibre_conductivity(effective_pct) * (-3.0 * wetness).exp(),
        USUAL,
    )
}

/// Two fillers percolate sooner together than either does alone.
pub(crate) fn synergy(specimen: &mut Specimen, wave: Wave) -> f64 {
    let (cnt, graphene) = (specimen.mix["cnt_pct"], specimen.mix["graphene_pct"]);
    let network = (cnt / 0.8 + graphene / 4.0 + 1.5 * (cnt * graphene / 3.2).sqrt() - 1.0).max(0.0);
    let s_per_m = 0.01 + 1.5 * network.powf(1.8);
    specimen.composite_db(wave, 3.0 + 3.0 * cnt + 1.5 * graphene, s_per_m, USUAL)
}

/// The resin makes up the rest, and has its own column.
pub(crate) fn compound(specimen: &mut Specimen, wave: Wave) -> f64 {
    let [carbon, fibre, talc] =
        ["carbon_pct", "fibre_pct", "talc_pct"].map(|name| specimen.mix[name]);
    specimen.mix.set("resin_pct", rounded(100.0 - carbon - fibre - talc, 3));
    let network = (carbon + 2.5 * fibre - 5.0).max(0.0);
    let s_per_m = 0.02 + 0.02 * network.powf(1.9) * 100.0 / (100.0 - talc);
    specimen.composite_db(wave, 3.0 + 0.5 * carbon + fibre, s_per_m, USUAL)
}

/// Each kind of filler has its own percolation threshold.
pub(crate) fn kinds_of_filler(specimen: &mut Specimen, wave: Wave) -> f64 {
    let (threshold_pct, scale) = match specimen.mix.level("kind") {
        "carbon" => (0.2, 6.0),
        "steel" => (0.6, 5.0),
        "black" => (1.6, 1.5),
        "cnt" => (0.05, 2.0),
        "graphite" => (2.5, 1.0),
        other => panic!("{other} is no filler"),
    };
    let pct = specimen.mix["filler_pct"];
    let s_per_m = 0.05 + scale * (pct - threshold_pct).max(0.0).powf(1.3);
    specimen.composite_db(wave, 5.0 + 3.0 * pct, s_per_m, USUAL)
}

/// A dielectric with so little loss that its half-wave resonances show.
pub(crate) fn resonant(specimen: &mut Specimen, wave: Wave) -> f64 {
    let pct = specimen.mix["titanate_pct"];
    let permittivity = (6.0 + 0.6 * pct) * specimen.factor(0.02, 0.02) * Complex64::new(1.0, -0.02);
    specimen.composite_db(wave, permittivity, 0.002 * pct, Variability { offset_db: 0.1, ..USUAL })
}

pub(crate) struct BuildingMaterial {
    pub(crate) name: &'static str,
    permittivity: f64,
    s_per_m_at_1_ghz: f64,
    exponent: f64,
    pub(crate) measured_mm: &'static [f64],
}

#[rustfmt::skip]
pub(crate) const BUILDING_MATERIALS: [BuildingMaterial; 4] = [
    BuildingMaterial { name: "concrete", permittivity: 5.3, s_per_m_at_1_ghz: 0.09, exponent: 0.8, measured_mm: &[102.0, 203.0, 305.0] },
    BuildingMaterial { name: "drywall", permittivity: 2.7, s_per_m_at_1_ghz: 0.009, exponent: 0.9, measured_mm: &[7.0] },
    BuildingMaterial { name: "glass", permittivity: 6.3, s_per_m_at_1_ghz: 0.004, exponent: 1.3, measured_mm: &[5.7, 12.5] },
    BuildingMaterial { name: "lumber", permittivity: 2.0, s_per_m_at_1_ghz: 0.012, exponent: 1.07, measured_mm: &[37.0] },
];

/// Two products that are both called concrete, glass or lumber are not quite one material.
pub(crate) fn building(Specimen { mix, random, .. }: &mut Specimen, wave: Wave) -> f64 {
    let material = BUILDING_MATERIALS.iter().find(|it| it.name == mix.level("material")).unwrap();
    let s_per_m =
        material.s_per_m_at_1_ghz * wave.ghz.powf(material.exponent) * random.lognormal(0.25);
    wave.slab_db(material.permittivity * random.lognormal(0.08), s_per_m, mix["thickness_mm"])
}

pub(crate) fn fabric(specimen: &mut Specimen, wave: Wave) -> f64 {
    let (ohms_factor, openings_factor) = (specimen.factor(0.12, 0.12), specimen.factor(0.0, 0.15));
    let mix = &specimen.mix;
    let ohms_at_5_gsm = match mix.level("coating") {
        "Ni" => 8.0,
        "NiCu" => 1.0,
        "Ag" => 0.4,
        other => panic!("{other} is no coating"),
    };
    let ohms = ohms_at_5_gsm * (mix["metal_gsm"] / 5.0).powf(-1.7) * ohms_factor;
    let nanohenries = if mix.level("weave") == "knit" { 0.04 } else { 0.004 } * openings_factor;
    wave.sheet_db(ohms / mix["plies"], nanohenries / mix["plies"].powi(2))
}

pub(crate) fn fabric_with_thickness(specimen: &mut Specimen, wave: Wave) -> f64 {
    let ply_mm = if specimen.mix.level("weave") == "knit" { 0.35 } else { 0.1 };
    let mm = ply_mm * specimen.mix["plies"] * specimen.random.lognormal(0.04);
    specimen.mix.set("thickness_mm", rounded(mm, 3));
    fabric(specimen, wave)
}

/// A sprayed metal film. Pinholes leak more as the frequency rises, and differ much among specimens.
pub(crate) fn film(specimen: &mut Specimen, wave: Wave) -> f64 {
    let microns = specimen.mix["thickness_um"];
    let s_per_m = 2e6 * (specimen.mix["silver_pct"] / 80.0).powi(4) * specimen.factor(0.1, 0.1);
    let pinholes_db = 66.0 + 12.0 * (microns / 5.0).log10() + specimen.random.normal(4.0);
    with_leak_db(wave.slab_db(3.0, s_per_m, microns / 1e3), pinholes_db - 20.0 * wave.ghz.log10())
}

// The laws of walls draw nothing: their laboratories add the scatter.

fn wall_db(mix: &Mix, wave: Wave, permeability: Complex64, s_per_m: f64) -> f64 {
    let permittivity = 5.0 + 6.0 * mix["filler_pct"];
    let s_per_m = s_per_m * (1.0 + 1.5 * (0.45 - mix["water_cement"]));
    wave.magnetic_slab_db(permittivity, permeability, s_per_m, mix["thickness_mm"])
}

fn saturating_conductivity(mix: &Mix) -> f64 {
    0.05 + 4.0 * mix["filler_pct"].powf(1.4) / (1.0 + 0.3 * mix["filler_pct"])
}

pub(crate) fn smooth(Specimen { mix, .. }: &mut Specimen, wave: Wave) -> f64 {
    wall_db(mix, wave, Complex64::ONE, saturating_conductivity(mix))
}

pub(crate) fn percolating(Specimen { mix, .. }: &mut Specimen, wave: Wave) -> f64 {
    wall_db(mix, wave, Complex64::ONE, 0.02 + 9.0 * (mix["filler_pct"] - 0.8).max(0.0).powf(0.7))
}

pub(crate) fn magnetic(Specimen { mix, .. }: &mut Specimen, wave: Wave) -> f64 {
    let permeability = 1.0 + 2.0 * mix["filler_pct"] / Complex64::new(1.0, wave.ghz / 1.5);
    wall_db(mix, wave, permeability, 0.3 * saturating_conductivity(mix))
}

/// Fibres line up near the mould, so a thick wall conducts less than a thin specimen.
pub(crate) fn aligned(Specimen { mix, .. }: &mut Specimen, wave: Wave) -> f64 {
    let alignment = (mix["thickness_mm"] / 7.0).powf(-0.3);
    wall_db(mix, wave, Complex64::ONE, alignment * saturating_conductivity(mix))
}

/// Power also leaks round the specimen, so nothing measures above 20 dB.
pub(crate) fn ceiling(specimen: &mut Specimen, wave: Wave) -> f64 {
    with_leak_db(smooth(specimen, wave), 20.0)
}

pub(crate) fn no_slab(Specimen { mix, .. }: &mut Specimen, wave: Wave) -> f64 {
    let saturation = (mix["filler_pct"] * (mix["thickness_mm"] / 10.0).sqrt()).tanh();
    8.0 + 22.0 * saturation * (1.4 - mix["water_cement"]) + 3.0 * wave.ghz.ln()
}
