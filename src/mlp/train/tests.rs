//! The vector kernels against a plain network written here, on every instruction set.

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2};

use super::*;
use crate::dataset::Schema;
use crate::mlp::Activation::{Linear, Logsig, Tansig};
use crate::numeric::network::Statistic;
use crate::numeric::optimize::FirstOrder;

fn plain(shapes: &[Shape], weights: &[f64], row: &[f64]) -> f64 {
    let mut values = row.to_vec();
    let mut weights = weights.iter();
    for shape in shapes {
        let mut neuron = |_| {
            let sum = weights.next().unwrap()
                + values.iter().map(|value| value * weights.next().unwrap()).sum::<f64>();
            match shape.activation {
                Tansig => sum.tanh(),
                Logsig => 1.0 / (1.0 + (-sum).exp()),
                Linear => sum,
            }
        };
        values = (0..shape.neurons).map(&mut neuron).collect();
    }
    values[0]
}

fn check(rows: usize, inputs: usize, trainer: &MlpTrainer) {
    let mut random = Random::new(rows as u64, inputs as u64);
    let schema = Schema::new((0..inputs).map(|i| format!("x{i}")), "y").unwrap();
    let x = Array2::from_shape_fn((rows, inputs), |_| random.signed());
    let data =
        Dataset::new(schema.clone(), x, Array1::from_shape_fn(rows, |_| random.signed())).unwrap();
    let checked = Checked::new(&data).unwrap();
    let shapes = trainer.shapes(inputs);
    let weights: Vec<_> = (0..count_weights(&shapes).unwrap()).map(|_| random.signed()).collect();
    let outputs = |weights: &[f64]| {
        checked.rows().map(|row| plain(&shapes, weights, row)).collect::<Array1<f64>>()
    };

    let (expected, count) = (outputs(&weights), weights.len());
    let residuals = &expected - &data.targets();
    let mut jacobian = Array2::zeros((rows, count));
    for (p, mut column) in jacobian.columns_mut().into_iter().enumerate() {
        let moved = |step: f64| {
            outputs(
                &(0..count)
                    .map(|q| weights[q] + if q == p { step } else { 0.0 })
                    .collect::<Vec<_>>(),
            )
        };
        column.assign(&((moved(1e-5) - moved(-1e-5)) / 2e-5));
    }
    let jtj = jacobian.t().dot(&jacobian);
    let jte = jacobian.t().dot(&residuals).to_vec();

    let members = vec![Network { shapes: shapes.clone(), weights: weights.clone() }];
    let body = Ensemble::new(Encoding::plain(&schema), members, MinMax::IDENTITY).unwrap();
    for level in crate::numeric::kernel::levels() {
        let mut values = vec![0.0; rows];
        body.by_strips(level, inputs, &checked.inputs, &mut values, Statistic::Mean);
        assert_abs_diff_eq!(&values[..], expected.as_slice().unwrap(), epsilon = 1e-13);
        assert_eq!(
            body.of_one(level, &checked.inputs[..inputs]),
            values[0],
            "one row and a batch give the same bits"
        );

        let objective = || objective(level, &shapes, body.encoding(), body.target(), &checked);
        let mut gram = Array2::zeros((count, count));
        let mut gradient = vec![0.0; count];
        let tolerance = 1e-8 * rows as f64;
        let mut second_order = objective();
        // A pass at other weights must leave nothing stale behind.
        second_order.cost(&vec![0.1; count]);
        second_order.normal_equations(&weights, &mut gram, &mut gradient);
        assert_abs_diff_eq!(&gradient[..], &jte[..], epsilon = tolerance);
        for ((p, q), entry) in gram.indexed_iter().filter(|((p, q), _)| p <= q) {
            assert_abs_diff_eq!(*entry, jtj[[p, q]], epsilon = tolerance);
        }
        gradient.fill(0.0);
        approx::assert_relative_eq!(
            objective().gradient(&weights, &mut gradient),
            residuals.dot(&residuals),
            max_relative = 1e-12
        );
        assert_abs_diff_eq!(&gradient[..], &jte[..], epsilon = tolerance);
    }
}

#[test]
fn derivatives_agree_with_finite_differences_for_every_activation_and_depth() {
    for hidden in [&[][..], &[1], &[7], &[5, 3], &[2, 9, 4]] {
        for activation in [Tansig, Logsig, Linear] {
            for output in [Tansig, Logsig, Linear] {
                check(
                    45,
                    3,
                    &Mlp::trainer()
                        .hidden(hidden.iter().copied())
                        .activations([activation])
                        .output_activation(output),
                );
            }
        }
    }
    check(300, 9, &Mlp::trainer().hidden([4, 3, 2]).activations([Logsig, Linear, Tansig]));
}

#[test]
fn shards_and_recomputed_values_give_the_same_sums() {
    check(4_200, 2, &Mlp::trainer().hidden([3]));
    check(41_003, 2, &Mlp::trainer().hidden([5]));
}
