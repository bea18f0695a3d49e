//! Simulation-based calibration (Talts and others 2018). If a truth is drawn from the prior and a table
//! from that truth, the truth's rank among the draws of a correct posterior is uniform.

use ndarray::Array1;

use super::average::probes;
use super::linearized::mixes;
use super::prior::Prior;
use super::problem::{Centres, Parameters, Problem};
use super::readings::Readings;
use super::scales::{SPECIMEN, Variances};
use super::structure::{Law, Loading, Structure};
use super::{sample, search};
use crate::dataset::{Checked, Dataset, Schema};
use crate::numeric::kernel::Eight;
use crate::slab::draws::{Draw, Draws};
use crate::slab::properties::*;
use crate::util::parallel;
use crate::util::random::Random;

const TABLES: usize = 300;
const BINS: usize = 10;
/// χ² with nine degrees of freedom passes this once in a thousand times.
const CRITICAL: f64 = 27.88;
const QUANTITIES: [&str; 4] =
    ["the SE of a new mix", "the SE of a thick wall", "the scatter in dB", "the scatter in ln σ"];

/// Twelve mixes in two thicknesses, at six frequencies. Its targets are replaced for each truth.
fn plan() -> Dataset {
    let sweep = |mix: u8| {
        let (filler, mm) = (0.2 + 0.16 * f64::from(mix), [5.0, 10.0][usize::from(mix % 2)]);
        [1.0, 1.5, 2.2, 3.3, 4.5, 6.0].map(|ghz| [filler, mm, ghz])
    };
    let rows: Vec<_> = (0..12).flat_map(sweep).collect();
    let schema = Schema::new(["filler_pct", "thickness_mm", "frequency_ghz"], "se_db").unwrap();
    Dataset::from_rows(schema, &rows, &vec![0.0; rows.len()]).unwrap()
}

fn quantities(prior: &Prior, draw: &Draw, variances: &Variances) -> [f64; 4] {
    let draws = Draws::from(vec![draw.clone()]);
    let [new_mix, thick_wall] =
        [[1.1, 7.0, 2.5], [1.5, 40.0, 2.5]].map(|row| draws.se_db(&prior.layout, &row)[0]);
    [new_mix, thick_wall, variances.0[SPECIMEN + OFFSET], variances.0[SPECIMEN + CONDUCTIVITY]]
}

/// Draws a truth, and overwrites the readings with what it would measure. It gives the true quantities.
fn simulate(
    prior: &Prior,
    centres: &Centres,
    data: &mut Readings,
    random: &mut Random,
) -> [f64; 4] {
    let filler = Loading { input: 0, least: 0.2, greatest: 1.96 };
    let [percolating, smooth] =
        [Law::Percolation { filler, partner: None }, Law::Unknown].map(Structure::plain);
    let odds = (percolating.log_prior(prior) - smooth.log_prior(prior)).exp();
    let structure = if random.unit() < odds / (1.0 + odds) { &percolating } else { &smooth };

    let mut normals = |count: usize| Array1::from_shape_simple_fn(count, || random.normal());
    let variances =
        &prior.scales.at(&normals(prior.scales.hyperparameters), prior.without_relaxation);
    let deviations = ndarray::aview1(variances.of_weights()).sqrt();
    let weights = &(normals(deviations.len()) * deviations).to_vec();
    let law = &normals(structure.law.parameters(prior)).to_vec();
    let problem = Problem { prior, centres, data };
    let parameters = Parameters { structure, law, variances, weights };
    let truth = problem.draw(&parameters, [random.normal(), random.normal()]);

    let conditions = problem.conditions(structure);
    let shifts = problem.law(structure, law);
    let mixes = mixes(&data.features, &centres.properties.map(Eight::all), &shifts, weights);
    let mut noise =
        |variance: Eight| Eight::from_fn(|lane| variance[lane].sqrt() * random.normal());
    for (specimens, mut at) in data.specimens.iter_mut().zip(mixes) {
        let of_the_mix =
            specimens.readings.iter().map(|one| one.points.shielding(&at, &conditions).se_db);
        specimens.mean_db = of_the_mix.fold(Eight::ZERO, |sum, se_db| sum + se_db) / 6.0;
        let scatter = variances.of_level(SPECIMEN, specimens.mean_db);
        at.iter_mut().zip(scatter).for_each(|(property, variance)| *property += noise(variance));
        for reading in &mut specimens.readings {
            reading.se_db = reading.points.shielding(&at, &conditions).se_db
                + noise(variances.about_the_formula(specimens.mean_db));
        }
    }
    quantities(prior, &truth, variances)
}

/// One table's true quantities, and those of each draw.
fn trial(seed: u64) -> ([f64; 4], Vec<[f64; 4]>) {
    let plan = plan();
    let checked = Checked::new(&plan).unwrap();
    let prior = &Prior::new(&checked, 1).unwrap();
    let mut centres = Centres { properties: [0.0; COUNT], leak_db: 1e6 };
    centres.properties[PERMITTIVITY] = 1.8;
    let mut data = Readings::new(&plan, prior, seed);
    let truth = simulate(prior, &centres, &mut data, &mut Random::new(seed, 1_000));

    let problem = Problem { prior, centres: &centres, data: &data };
    let window = search::window(problem, &checked);
    let samples = sample::sample(problem, &window, &probes(&plan, &prior.layout), seed).unwrap();
    let samples = samples.by_mode.iter().flatten();
    (truth, samples.map(|one| quantities(prior, &one.draws[0], &one.variances)).collect())
}

/// Pearson's χ² of the truths' ranks, with each posterior stretched about its median by a factor.
fn chi_square(trials: &[([f64; 4], Vec<[f64; 4]>)], quantity: usize, stretch: f64) -> f64 {
    let mut counts = [0.0; BINS];
    for (truth, draws) in trials {
        let mut values: Vec<_> = draws.iter().map(|draw| draw[quantity]).collect();
        values.sort_by(f64::total_cmp);
        let median = values[values.len() / 2];
        let rank =
            values.partition_point(|value| median + stretch * (value - median) < truth[quantity]);
        counts[rank * BINS / (values.len() + 1)] += 1.0;
    }
    let expected = (TABLES / BINS) as f64;
    let chi_square = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    println!("{} times {stretch}: {counts:?}, χ² = {chi_square:.1}", QUANTITIES[quantity]);
    chi_square
}

#[test]
fn the_truth_has_a_uniform_rank_among_the_draws() {
    let trials = parallel::map(TABLES, |seed| trial(seed as u64));
    let chi_squares = [0, 1, 2, 3].map(|quantity| chi_square(&trials, quantity, 1.0));
    assert!(chi_squares.iter().all(|&chi_square| chi_square < CRITICAL), "{chi_squares:?}");
    // The test has the power to see a posterior that is a third too narrow.
    assert!(chi_square(&trials, 0, 0.67) > CRITICAL);
}
