//! Choosing a Gaussian process's variances and lengths by their evidence.

use ndarray::{Array1, Axis};

use crate::gp::covariance::{Component, Rows, Scope};
use crate::gp::process::Definition;
use crate::gp::warp::Warp;
use crate::numeric::kernel::InverseRoot;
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

/// A bend so slight that the evidence does not feel it, and so leaves it there.
const STRAIGHT: f64 = 1e-6;
/// The relative step of a central difference.
const STEP: f64 = 1e-4;

/// Two forms of process, which err differently enough for a blend to beat both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// Three scales of variation, in a warped target.
    Flexible,
    /// Two scales, in the target as it is.
    Plain,
}

/// The components for these rows, at the medians of their priors. The features span -1 to 1, and the
/// targets' variance is 1.
pub(super) fn prior(definition: &Definition, form: Form) -> Vec<Component> {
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
    ];
    if form == Form::Flexible {
        components.push(smooth(Scope::All, 0.4, 1.0));
    }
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
pub(super) fn tuned(definition: &Definition, form: Form) -> (Vec<Component>, f64) {
    let rows = definition.rows();
    let mut medians = logarithms(&definition.components).to_vec();
    let bend = medians.len();
    medians.push(if form == Form::Flexible { USUAL_BEND } else { STRAIGHT }.ln());
    let medians = Array1::from(medians);
    let best = descend(medians.clone(), EVALUATIONS, TOLERANCE, |trial| {
        let mut slope = evidence(
            &rows,
            &definition.targets,
            &definition.nuggets,
            &with_logarithms(&definition.components, trial),
            trial[bend].exp(),
        )?;
        let departure = (trial - &medians) / PRIOR_WIDTH;
        slope.cost += departure.dot(&departure) / 2.0;
        slope.gradient += &(departure / PRIOR_WIDTH);
        Some(slope)
    });
    (with_logarithms(&definition.components, &best), best[bend].exp())
}

/// For each component, the logarithms of its standard deviation and of its lengths.
fn logarithms(components: &[Component]) -> Array1<f64> {
    let mut logarithms = Vec::new();
    for Component { variance, precisions, .. } in components {
        logarithms.push(variance.ln() / 2.0);
        logarithms.extend(precisions.iter().map(|precision| -precision.ln() / 2.0));
    }
    logarithms.into()
}

fn with_logarithms(components: &[Component], logarithms: &Array1<f64>) -> Vec<Component> {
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

/// Minus the logarithm of the evidence, and its gradient (Rasmussen and Williams 2006, Eqs. 5.8 and 5.9).
/// The bend is the last parameter.
fn evidence(
    rows: &Rows,
    targets: &[f64],
    nuggets: &[f64],
    components: &[Component],
    bend: f64,
) -> Option<Slope> {
    let root = InverseRoot::of(&rows.covariance(components), nuggets)?;
    let misfit = |bend: f64| {
        let warp = Warp::new(targets, bend);
        root.whiten(&warp.forward(targets)).pow2().sum() / 2.0
            + targets.iter().map(|&target| warp.unit_at(target).ln()).sum::<f64>()
    };
    let by_bend =
        (misfit(bend * (1.0 + STEP)) - misfit(bend / (1.0 + STEP))) / (2.0 * STEP.ln_1p());
    let weights = root.solve(&Warp::new(targets, bend).forward(targets));
    let mut sensitivity = root.inverse();
    for (mut row, &weight) in sensitivity.axis_iter_mut(Axis(0)).zip(&weights) {
        row.scaled_add(-weight, &weights);
    }
    let derivatives =
        parallel::map(components.len(), |index| rows.derivatives(&components[index], &sensitivity));
    Some(Slope {
        cost: misfit(bend) + root.log_determinant() / 2.0,
        gradient: derivatives.into_iter().flatten().map(|sum| sum / 2.0).chain([by_bend]).collect(),
    })
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::util::random::Random;

    #[test]
    fn the_gradient_agrees_with_differences() {
        let mut random = Random::new(3, 0);
        let features =
            Array2::from_shape_fn((21, 2), |(row, axis)| [random.signed(), (row % 3) as f64][axis]);
        let rows = Rows::new(
            features,
            (0..21).map(|row| [row / 12, row / 6, row / 3]).collect(),
            |axis| axis == 1,
        );
        let targets: Vec<_> = (0..21).map(|_| random.normal()).collect();
        let components = [
            (Scope::All, 2),
            (Scope::Source, 0),
            (Scope::Mix, 0),
            (Scope::Specimen, 2),
            (Scope::Point, 0),
        ]
        .map(|(scope, lengths)| Component {
            scope,
            variance: 0.3,
            precisions: vec![1.7; lengths],
        });
        let at = |x: &Array1<f64>| {
            evidence(
                &rows,
                &targets,
                &[0.0; 21],
                &with_logarithms(&components, x),
                x[x.len() - 1].exp(),
            )
            .unwrap()
        };
        let x: Array1<f64> = logarithms(&components).into_iter().chain([0.8]).collect();
        for (slope, unit) in at(&x).gradient.iter().zip(Array2::<f64>::eye(x.len()).rows()) {
            let step = &unit * 1e-5;
            approx::assert_abs_diff_eq!(
                *slope,
                (at(&(&x + &step)).cost - at(&(&x - &step)).cost) / 2e-5,
                epsilon = 1e-6
            );
        }
    }
}
