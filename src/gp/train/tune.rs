//! Choosing a Gaussian process's variances and lengths by their evidence.

use ndarray::Array1;

use super::evidence::{Block, Warped};
use crate::gp::covariance::{Component, Covariance, Scope};
use crate::gp::process::Definition;
use crate::numeric::optimize::lbfgs::{Slope, descend};
use crate::util::parallel;

/// The standard deviation of the prior on each logarithm: a factor of four either way is ordinary.
const PRIOR_WIDTH: f64 = 1.3;
/// Further steps gain little that shows on new rows.
const EVALUATIONS: usize = 28;
/// A gain in the logarithm of the evidence that is too small to matter.
const TOLERANCE: f64 = 0.03;

/// The median of the prior of the warp's bend: nearly a straight line.
pub(super) const USUAL_BEND: f64 = 0.5;

/// The components for these rows, at the medians of their priors. The features span -1 to 1, and the
/// targets' variance is 1.
pub(super) fn prior(definition: &Definition) -> Vec<Component> {
    let features = definition.features.len();
    // Distances grow as the root of the number of features, so the lengths must too.
    let smooth = |scope, deviation: f64, length: f64| Component {
        scope,
        variance: deviation * deviation,
        precisions: vec![1.0 / (length * length * features as f64); features],
    };
    let constant = |scope, deviation: f64| Component {
        scope,
        variance: deviation * deviation,
        precisions: vec![],
    };
    let count =
        |level: usize| definition.labels.chunk_by(|a, b| a[..=level] == b[..=level]).count();
    let [sources, mixes, specimens] = [0, 1, 2].map(count);

    let mut components = vec![
        smooth(Scope::All, 1.0, 2.0),
        smooth(Scope::All, 0.2, 0.5),
        constant(Scope::Point, 0.1),
        smooth(Scope::All, 0.4, 1.0),
    ];
    if sources > 1 {
        components.push(constant(Scope::Source, 0.2));
    }
    if mixes < specimens {
        components.push(constant(Scope::Mix, 0.1));
    }
    if specimens < definition.labels.len() {
        components.push(smooth(Scope::Specimen, 0.1, 1.0));
    }
    components
}

/// The most probable components and bend of the warp, under log-normal priors around these components.
pub(super) fn tuned(definition: &Definition) -> (Vec<Component>, f64) {
    let mut medians = logarithms(&definition.components).to_vec();
    let bend = medians.len();
    medians.push(USUAL_BEND.ln());
    let medians = Array1::from(medians);
    let blocks = Block::all(definition);
    let best = descend(medians.clone(), EVALUATIONS, TOLERANCE, |trial| {
        let covariance = Covariance::new(&with_logarithms(&definition.components, trial));
        let departure = (trial - &medians) / PRIOR_WIDTH;
        let mut total =
            Slope { cost: departure.dot(&departure) / 2.0, gradient: departure / PRIOR_WIDTH };
        let warped = Warped::new(&definition.targets, trial[bend].exp());
        for own in parallel::map(blocks.len(), |block| blocks[block].evidence(&covariance, &warped))
        {
            let Slope { cost, gradient } = own?;
            total.cost += cost;
            total.gradient += &gradient;
        }
        Some(total)
    });
    (with_logarithms(&definition.components, &best), best[bend].exp())
}

/// For each component, the logarithms of its standard deviation and of its lengths.
pub(super) fn logarithms(components: &[Component]) -> Array1<f64> {
    let mut logarithms = Vec::new();
    for Component { variance, precisions, .. } in components {
        logarithms.push(variance.ln() / 2.0);
        logarithms.extend(precisions.iter().map(|precision| -precision.ln() / 2.0));
    }
    logarithms.into()
}

pub(super) fn with_logarithms(
    components: &[Component],
    logarithms: &Array1<f64>,
) -> Vec<Component> {
    let mut squares = logarithms.iter().map(|logarithm| (2.0 * logarithm).exp());
    let mut components = components.to_vec();
    for Component { variance, precisions, .. } in &mut components {
        *variance = squares.next().expect("there is a logarithm for each parameter");
        precisions
            .iter_mut()
            .zip(&mut squares)
            .for_each(|(precision, square)| *precision = 1.0 / square);
    }
    components
}
