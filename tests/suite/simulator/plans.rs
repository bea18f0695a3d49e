//! How laboratories choose their mixes and their frequencies.

use super::formulas::band;
use super::laws::BUILDING_MATERIALS;
use super::{Laboratory, Mix, Random, named, rounded};

pub(crate) fn evenly(ends: [f64; 2], points: usize) -> Vec<f64> {
    band(ends, points).into_iter().map(|value| rounded(value, 4)).collect()
}

pub(crate) fn geometrically(ends: [f64; 2], points: usize) -> Vec<f64> {
    band(ends.map(f64::ln), points).into_iter().map(|log| rounded(log.exp(), 4)).collect()
}

pub(crate) fn latin_hypercube(laboratory: &Laboratory, random: &mut Random) -> Vec<Mix> {
    let count = laboratory.mixes;
    let strata = laboratory.inputs.map(|_, _| random.shuffled(0..count));
    let mix = |number: usize| {
        laboratory.inputs.map(|name, span| {
            let stratum = strata.get(name).unwrap()[number];
            span.at_or_in_turn((stratum as f64 + random.uniform(0.0, 1.0)) / count as f64, stratum)
        })
    };
    (0..count).map(mix).collect()
}

/// Listed values take turns, and any other input is drawn at random.
pub(crate) fn in_turn(laboratory: &Laboratory, random: &mut Random) -> Vec<Mix> {
    let mix =
        |turn| laboratory.inputs.map(|_, span| span.at_or_in_turn(random.uniform(0.0, 1.0), turn));
    (0..laboratory.mixes).map(mix).collect()
}

/// The same, at these loadings. Questions still ask about those between them.
pub(crate) fn at_loadings(
    loadings: &[f64],
    laboratory: &Laboratory,
    random: &mut Random,
) -> Vec<Mix> {
    let mixes = in_turn(laboratory, random).into_iter().zip(loadings.iter().cycle());
    mixes.map(|(mix, &loading)| mix.with("filler_pct", loading)).collect()
}

/// They are sorted, so that each source gets a stretch of loadings to itself.
pub(crate) fn random_loadings(laboratory: &Laboratory, random: &mut Random) -> Vec<Mix> {
    let draw = |_| rounded(laboratory.inputs.draw(random)["filler_pct"], 2);
    let mut loadings: Vec<_> = (0..laboratory.mixes).map(draw).collect();
    loadings.sort_by(f64::total_cmp);
    at_loadings(&loadings, laboratory, random)
}

pub(crate) fn one_at_a_time(laboratory: &Laboratory, _: &mut Random) -> Vec<Mix> {
    let centre = laboratory.inputs.map(|_, span| span.at(0.5));
    let ends = (laboratory.inputs.0.iter())
        .flat_map(|(name, span)| [0.0, 1.0].map(|end| centre.clone().with(name, span.at(end))));
    [centre.clone()].into_iter().chain(ends).collect()
}

/// The first four inputs take the orthogonal array's columns in a random order.
pub(crate) fn taguchi_l9(laboratory: &Laboratory, random: &mut Random) -> Vec<Mix> {
    let columns = random.shuffled([(1, 0), (0, 1), (1, 1), (1, 2)]);
    let mix = |run: u8| {
        let mut levels = columns.iter().map(|(a, b)| (a * (run / 3) + b * (run % 3)) % 3);
        laboratory.inputs.map(|_, span| span.at(f64::from(levels.next().unwrap_or(1)) / 2.0))
    };
    (0..9).map(mix).collect()
}

pub(crate) fn each_filler_alone(_: &Laboratory, _: &mut Random) -> Vec<Mix> {
    let mix = |cnt: f64, graphene: f64| -> Mix {
        named! { cnt_pct: cnt, graphene_pct: graphene, thickness_mm: 2.0 }
    };
    let nanotubes = evenly([0.0, 3.0], 7).into_iter().map(|cnt| mix(cnt, 0.0));
    nanotubes.chain(evenly([1.0, 8.0], 6).into_iter().map(|graphene| mix(0.0, graphene))).collect()
}

pub(crate) fn few_of_some_kinds(laboratory: &Laboratory, random: &mut Random) -> Vec<Mix> {
    let mut mixes = Vec::new();
    for (kind, loadings) in [
        ("carbon", evenly([0.2, 2.0], 7)),
        ("steel", evenly([0.4, 2.0], 5)),
        ("black", vec![1.0, 2.0]),
        ("cnt", vec![0.5]),
        ("graphite", vec![1.0]),
    ] {
        for loading in loadings {
            mixes.push(
                laboratory.inputs.draw(random).with("kind", kind).with("filler_pct", loading),
            );
        }
    }
    mixes
}

pub(crate) fn building_products(_: &Laboratory, _: &mut Random) -> Vec<Mix> {
    let products = BUILDING_MATERIALS.iter().flat_map(|material| {
        material.measured_mm.iter().map(|&mm| named! { material: material.name, thickness_mm: mm })
    });
    products.collect()
}

/// A product that is thicker than any that was measured of its material.
pub(crate) fn thicker_product(random: &mut Random) -> Mix {
    let (material, mm) = random.choice([("drywall", 12.5), ("glass", 18.6), ("lumber", 75.0)]);
    named! { material: material, thickness_mm: mm }
}
