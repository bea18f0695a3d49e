//! The laboratories, in four groups.

use emishield::physics::Fixture;

use super::plans::{self, at_loadings, evenly, geometrically};
use super::report::Required;
use super::{Laboratory, Scatter, Spans, laws, named};

/// Every laboratory, with its group.
pub(crate) fn all() -> impl Iterator<Item = (&'static str, Laboratory)> {
    [("learning", learning()), ("designing", designing()), ("sheets", sheets()), ("walls", walls())]
        .into_iter()
        .flat_map(|(group, members)| members.into_iter().map(move |member| (group, member)))
}

/// A group, or the one laboratory of this name.
pub(crate) fn select(name: &str) -> Vec<Laboratory> {
    let chosen = all().filter(|(group, laboratory)| name == *group || name == laboratory.name);
    chosen.map(|(_, laboratory)| laboratory).collect()
}

impl Laboratory {
    fn called(self, name: &'static str, title: &'static str) -> Self {
        Self { name, title, ..self }
    }
}

fn noise(noise_db: f64) -> Scatter {
    Scatter { noise_db, ..Scatter::default() }
}

fn x_band() -> Vec<f64> {
    evenly([8.2, 12.4], 6)
}

/// Twenty well-spread mixes of a fibre mortar. The others say how they differ from it.
fn control() -> Laboratory {
    Laboratory {
        name: "control",
        title: "Twenty spread mixes",
        law: laws::fibre_mortar,
        inputs: named! { filler_pct: 0.1..=2.0, thickness_mm: [5.0, 10.0] },
        plan: plans::latin_hypercube,
        mixes: 20,
        replicates: 1,
        sources: 1,
        scatter: noise(0.15),
        ghz: vec![1.0, 1.5, 2.2, 3.3, 4.5, 6.0],
        band_mean: false,
        fixture: Fixture::FreeSpace,
        question: None,
        thicker_walls: false,
        reference: named! { filler_pct: 1.1, thickness_mm: 10.0 },
        free: Vec::new(),
        is_buildable: |_| true,
        required: Required::USUAL,
    }
}

fn batches() -> Laboratory {
    let inputs = control().inputs.with("thickness_mm", [10.0]);
    Laboratory { law: laws::uneven_batches, inputs, mixes: 6, replicates: 4, ..control() }
}

/// So many of a process's six factors, all of which a design may choose.
fn process(factors: usize) -> Laboratory {
    let mut inputs: Spans = named! {
        filler_pct: 0.2..=2.0, length_mm: 3.0..=12.0, dispersant_pct: 0.1..=0.8,
        mixing_min: 2.0..=15.0, water_cement: 0.35..=0.55, fume_pct: 0.0..=15.0,
    };
    let mut reference = named! {
        filler_pct: 1.0, length_mm: 9.0, dispersant_pct: 0.4,
        mixing_min: 5.0, water_cement: 0.45, fume_pct: 7.0,
    };
    inputs.0.truncate(factors);
    reference.0.truncate(factors);
    Laboratory {
        law: laws::interacting,
        free: inputs.names(),
        inputs,
        reference,
        mixes: 24,
        ..control()
    }
}

/// Inputs that do nothing, and that a design is free to choose.
fn idle(count: usize) -> Laboratory {
    let names =
        ["sand_cement", "ash_pct", "slag_pct", "vibration_min", "plasticiser_pct", "defoamer_pct"];
    let mut laboratory = Laboratory { mixes: 16, free: names[..count].into(), ..control() };
    for name in &names[..count] {
        laboratory.inputs.set(name, 1.0..=3.0);
        laboratory.reference.set(name, 2.0);
    }
    laboratory
}

/// What the learner makes of a plan.
fn learning() -> Vec<Laboratory> {
    let synergy = Laboratory {
        law: laws::synergy,
        inputs: named! { cnt_pct: 0.0..=3.0, graphene_pct: 0.0..=8.0, thickness_mm: [2.0] },
        reference: named! { cnt_pct: 1.5, graphene_pct: 4.0, thickness_mm: 2.0 },
        mixes: 16,
        ghz: x_band(),
        ..control()
    };
    let factorial = Laboratory { replicates: 3, required: Required::MAY_DECLINE, ..process(4) };
    vec![
        Laboratory { required: Required::USUAL.rmse_db(1.0), ..control() },
        batches().called("batches", "Six uneven batches"),
        Laboratory { law: laws::with_calipers, ..batches() }.called("batches-calipers", "Batches, with measured thicknesses"),
        Laboratory {
            law: laws::resonant,
            inputs: named! { titanate_pct: 0.0..=40.0, thickness_mm: [10.0, 15.0, 20.0] },
            reference: named! { titanate_pct: 25.0, thickness_mm: 15.0 },
            mixes: 12,
            ghz: evenly([2.0, 12.0], 51),
            scatter: noise(0.05),
            required: Required::USUAL.rmse_db(0.7),
            ..control()
        }.called("resonant", "A resonant dielectric"),
        Laboratory {
            law: laws::kinds_of_filler,
            inputs: named! {
                kind: ["black", "cnt", "graphite"], filler_pct: 0.2..=2.0, thickness_mm: [5.0, 10.0],
            },
            reference: named! { filler_pct: 1.5, kind: "cnt", thickness_mm: 10.0 },
            plan: plans::few_of_some_kinds,
            required: Required::MAY_DECLINE,
            ..control()
        }.called("rare-kinds", "Rarely cast kinds of filler"),
        Laboratory {
            law: laws::building,
            inputs: named! { material: laws::BUILDING_MATERIALS.map(|material| material.name) },
            reference: named! { thickness_mm: 250.0, material: "concrete" },
            plan: plans::building_products,
            question: Some(plans::thicker_product),
            ghz: evenly([3.0, 8.0], 21),
            required: Required::MAY_DECLINE,
            ..control()
        }.called("building", "Building materials"),
        synergy.clone().called("synergy", "Two fillers in synergy"),
        Laboratory { plan: plans::each_filler_alone, required: Required::MAY_DECLINE, ..synergy }.called("synergy-unmixed", "Two fillers, never cast together"),
        Laboratory {
            plan: plans::one_at_a_time,
            required: Required::MAY_DECLINE.rmse_db(5.5),
            ..factorial.clone()
        }.called("one-at-a-time", "One factor at a time"),
        Laboratory {
            plan: plans::taguchi_l9,
            inputs: process(4).inputs.with("thickness_mm", [10.0]),
            ..factorial
        }.called("taguchi-l9", "A Taguchi L9 array"),
        Laboratory {
            law: laws::clumping,
            reference: control().reference.with("filler_pct", 0.9),
            mixes: 12,
            required: Required::MAY_DECLINE,
            ..control()
        }.called("clumping", "Fibres that clump"),
        Laboratory {
            law: laws::cracked,
            reference: control().reference.with("filler_pct", 1.4),
            ..control()
        }.called("cracked", "Some cracked specimens"),
        Laboratory { mixes: 10, ghz: vec![10.0], ..control() }.called("one-frequency", "One frequency"),
        Laboratory { mixes: 10, ghz: x_band(), band_mean: true, ..control() }.called("band-mean", "The band's mean alone"),
    ]
}

/// What a design may do with a model.
fn designing() -> Vec<Laboratory> {
    vec![
        Laboratory { law: laws::with_conductivity, ..control() }.called("conductivity", "A measured conductivity"),
        Laboratory { law: laws::with_density, ..batches() }.called("batches-density", "Batches, with measured densities"),
        Laboratory {
            law: laws::compound,
            inputs: named! {
                carbon_pct: 0.0..=20.0, fibre_pct: 0.0..=8.0, talc_pct: 0.0..=30.0,
                thickness_mm: [2.0, 4.0],
            },
            reference: named! { carbon_pct: 10.0, fibre_pct: 4.0, talc_pct: 15.0, thickness_mm: 4.0 },
            free: vec!["talc_pct"],
            ghz: x_band(),
            is_buildable: |design| {
                let parts = ["carbon_pct", "fibre_pct", "talc_pct", "resin_pct"];
                (parts.iter().flat_map(|part| design.value(part)).sum::<f64>() - 100.0).abs() < 0.1
            },
            ..control()
        }.called("sum-to-100", "Parts that sum to 100%"),
        idle(2).called("idle-2", "Two idle inputs"),
        idle(6).called("idle-6", "Six idle inputs"),
        Laboratory { mixes: 40, ..idle(6) }.called("idle-6-of-40", "Six idle inputs, 40 mixes"),
        Laboratory {
            inputs: process(6).inputs.with("thickness_mm", [5.0, 10.0]),
            reference: process(6).reference.with("thickness_mm", 10.0),
            ..process(6)
        }.called("six-inputs", "Six interacting inputs"),
        process(6).called("six-no-thickness", "Six inputs, and no thickness"),
        Laboratory { law: laws::rippled, mixes: 12, ghz: evenly([1.0, 6.0], 51), ..control() }.called("ripple", "A standing wave's ripple"),
    ]
}

/// Fabrics and films.
fn sheets() -> Vec<Laboratory> {
    let fabric = || Laboratory {
        law: laws::fabric,
        inputs: named! {
            metal_gsm: 5.0..=40.0, plies: [1.0, 2.0, 3.0],
            coating: ["Ni", "NiCu", "Ag"], weave: ["taffeta", "knit"],
        },
        reference: named! { metal_gsm: 15.0, plies: 2.0, coating: "NiCu", weave: "taffeta" },
        mixes: 24,
        ghz: geometrically([0.03, 1.5], 8),
        scatter: noise(0.4),
        required: Required::USUAL.rmse_db(2.1),
        ..control()
    };
    let film = Laboratory {
        law: laws::film,
        inputs: named! { silver_pct: 40.0..=85.0, thickness_um: 5.0..=50.0 },
        reference: named! { thickness_um: 20.0, silver_pct: 70.0 },
        ghz: geometrically([0.03, 3.0], 8),
        scatter: noise(0.4),
        required: Required::USUAL.rmse_db(2.6),
        ..control()
    };
    vec![
        fabric().called("fabric", "Coated fabrics"),
        Laboratory {
            mixes: 12,
            free: vec!["plies", "coating", "weave"],
            is_buildable: |design| design.value("plies").is_ok_and(|plies| plies.fract() == 0.0),
            required: Required::USUAL.rmse_db(2.6),
            ..fabric()
        }.called("fabric-12", "Twelve fabrics, freely chosen"),
        Laboratory {
            law: laws::fabric_with_thickness,
            reference: fabric().reference.with("thickness_mm", 0.2),
            required: Required::USUAL.rmse_db(2.3),
            ..fabric()
        }.called("fabric-thickness", "Fabrics, with measured thicknesses"),
        Laboratory {
            inputs: fabric().inputs.with("plies", [1.0]),
            mixes: 18,
            question: Some(|random| named! {
                metal_gsm: random.uniform(8.0, 37.0), plies: random.choice([2.0, 3.0]),
                coating: random.choice(["Ni", "NiCu", "Ag"]), weave: random.choice(["taffeta", "knit"]),
            }),
            required: Required::EXTRAPOLATING,
            ..fabric()
        }.called("fabric-one-ply", "Several plies from one"),
        film.clone().called("film-pinholes", "A film with pinholes"),
        Laboratory {
            question: Some(|random| named! { silver_pct: random.uniform(45.0, 80.0), thickness_um: 200.0 }),
            reference: named! { silver_pct: 70.0, thickness_um: 200.0 },
            required: Required::MAY_DECLINE,
            ..film
        }.called("film-pinholes-4x", "That film, four times as thick"),
    ]
}

/// Two mix inputs, and questions about thicker walls.
fn walls() -> Vec<Laboratory> {
    let scatter = |specimen_db| Scatter { specimen_db, ..noise(0.2) };
    let smooth = || Laboratory {
        law: laws::smooth,
        inputs: named! {
            filler_pct: 0.1..=2.0, water_cement: 0.35..=0.55, thickness_mm: [5.0, 7.5, 10.0],
        },
        reference: named! { filler_pct: 1.0, water_cement: 0.45, thickness_mm: 10.0 },
        plan: plans::random_loadings,
        scatter: scatter(1.0),
        thicker_walls: true,
        required: Required::WALLS,
        ..control()
    };
    vec![
        smooth().called("smooth", "Smooth law"),
        Laboratory { scatter: scatter(0.3), ..smooth() }.called("precise", "Little scatter"),
        Laboratory { mixes: 6, ..smooth() }.called("six-mixes", "Six mixes"),
        Laboratory { mixes: 10, inputs: smooth().inputs.with("thickness_mm", [10.0]), ..smooth() }
            .called("one-thickness", "One thickness"),
        Laboratory {
            mixes: 8,
            replicates: 3,
            scatter: Scatter { batch_db: 2.0, ..scatter(0.5) },
            ..smooth()
        }
        .called("replicates", "Replicates, with batch scatter"),
        Laboratory {
            law: laws::percolating,
            mixes: 12,
            replicates: 3,
            scatter: scatter(0.5),
            ..smooth()
        }
        .called("percolation", "Percolation threshold"),
        Laboratory {
            law: laws::percolating,
            plan: |laboratory, random| at_loadings(&[0.1, 0.5, 1.25, 2.0], laboratory, random),
            scatter: scatter(0.5),
            ..smooth()
        }
        .called("four-loadings", "Four loadings"),
        Laboratory {
            plan: |laboratory, random| at_loadings(&[0.0, 0.1, 0.2, 0.5, 2.0], laboratory, random),
            mixes: 15,
            scatter: scatter(0.5),
            ..smooth()
        }
        .called("ladder", "A ladder of loadings"),
        Laboratory { law: laws::magnetic, ..smooth() }.called("magnetic", "Magnetic filler"),
        Laboratory { law: laws::aligned, ..smooth() }.called("aligned", "Aligned fibres"),
        Laboratory { law: laws::ceiling, required: Required::MAY_DECLINE_WALLS, ..smooth() }
            .called("ceiling", "Leakage ceiling"),
        Laboratory { law: laws::no_slab, required: Required::MAY_DECLINE_WALLS, ..smooth() }
            .called("no-slab", "Not a slab"),
        Laboratory {
            mixes: 24,
            sources: 6,
            scatter: Scatter { source_db: 3.0, ..scatter(1.0) },
            required: Required { coverage: 0.8..=0.98, ..Required::WALLS },
            ..smooth()
        }
        .called("literature", "Several sources"),
        Laboratory {
            inputs: smooth().inputs.with("thickness_mm", [2.0, 3.0, 4.0]),
            mixes: 15,
            scatter: scatter(0.3),
            ghz: vec![8.2, 9.0, 10.0, 11.0, 12.4],
            fixture: Fixture::WR90,
            ..smooth()
        }
        .called("waveguide", "Waveguide"),
    ]
}
