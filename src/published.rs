//! The cement paper's two models, exactly as printed.
//!
//! **They are for reproduction and comparison. To design a wall, retrain on your own specimens.**
//! Eq. 9 misses its own data's mean by 40 dB, and Eq. 13 gives impossible values almost everywhere.
//! [The papers](crate::manual::papers) has the evidence.
//!
//! ```
//! use emishield::Predict;
//! use emishield::published::{self, CementMix};
//!
//! let mix = CementMix { fibre_vol_pct: 0.5, water_cement: 0.3, sand_cement: 1.2, thickness_mm: 100.0, aspect_ratio: 250.0 };
//! let se_db = published::cement_linear().predict_one(&mix.at_ghz(1.1))?;
//! approx::assert_abs_diff_eq!(se_db, 45.558, epsilon = 1e-9);
//!
//! let declined = published::cement_network().predict_one(&mix.at_ghz(1.1)).unwrap_err();
//! assert!(declined.to_string().ends_with("the equation gives 32.4309 dB"));
//! # Ok::<(), emishield::Error>(())
//! ```

use std::ops::RangeInclusive;

use ndarray::array;

use crate::Result;
use crate::dataset::Schema;
use crate::linear::Linear;
use crate::mapping::MinMax;
use crate::mlp::{Activation, Layer, Mlp};
use crate::model::Domain;

const PAPER: &str = "Prediction Models of Shielding Effectiveness of Carbon Fibre Reinforced Cement-Based \
    Composites against Electromagnetic Interference, Sensors 23(4), 2084 (2023), doi:10.3390/s23042084";
const VALID: &str = "the printed coefficients are finite and fit the schema";

/// A carbon-fibre mortar specimen, as the cement paper describes one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub struct CementMix {
    /// Carbon fibre, in per cent by volume.
    pub fibre_vol_pct: f64,
    /// Water to cement, by mass.
    pub water_cement: f64,
    /// Sand to cement, by mass.
    pub sand_cement: f64,
    /// The specimen's thickness.
    pub thickness_mm: f64,
    /// The fibres' length over their diameter.
    pub aspect_ratio: f64,
}

impl CementMix {
    /// The row of inputs for this specimen at a frequency, in the order of Eqs. 9 and 13.
    pub fn at_ghz(&self, frequency_ghz: f64) -> [f64; 6] {
        [
            self.fibre_vol_pct,
            self.water_cement,
            self.sand_cement,
            self.thickness_mm,
            self.aspect_ratio,
            frequency_ghz,
        ]
    }
}

fn schema() -> Result<Schema> {
    Schema::new(
        [
            "fibre_vol_pct",
            "water_cement",
            "sand_cement",
            "thickness_mm",
            "aspect_ratio",
            "frequency_ghz",
        ],
        "se_db",
    )
}

/// Eq. 9. It answers for inputs inside the paper's Table 1, when the result is inside the measured
/// 10.2 to 68.13 dB. Even then the value is the paper's claim, which no measurement here confirms.
pub fn cement_linear() -> Linear {
    let build = || {
        let table_1 = Domain::new([
            0.05..=4.0,
            0.2..=0.5,
            0.8..=1.2,
            3.8..=100.0,
            250.0..=857.0,
            0.0009..=12.44,
        ])?;
        Linear::new(
            schema()?,
            table_1.with_output_range(10.2..=68.13)?,
            -730.81,
            vec![6.47, 691.49, 380.42, 1.078, -0.0071, 2.87],
        )
    };
    build().expect(VALID).with_source(format!("{PAPER}, Eq. 9"))
}

/// Eqs. 13 to 16, with the text's mapping onto 0 to 1. It declines every prediction, giving the
/// equation's value in the message; [`extrapolate`](crate::Predict::extrapolate) evaluates it.
pub fn cement_network() -> Mlp {
    network(0.0..=1.0).expect(VALID)
}

/// [`cement_network`] with MATLAB's default mapping, onto -1 to 1, which is no more plausible.
pub fn cement_network_matlab_mapping() -> Mlp {
    network(-1.0..=1.0).expect(VALID)
}

fn network(to: RangeInclusive<f64>) -> Result<Mlp> {
    let eq_14 = [0.5..=4.0, 0.3..=0.5, 1.0..=1.2, 3.9..=100.0, 100.0..=625.0, 0.7..=12.44];
    let inputs = eq_14
        .iter()
        .map(|from| MinMax::new(from.clone(), to.clone()))
        .collect::<Result<Vec<_>>>()?;
    let layers = [
        Layer {
            weights: array![
                [1.443, -2.049, 0.274, 3.154, -2.578, 6.874],
                [0.461, -0.769, -3.116, -0.192, -0.698, -0.549]
            ],
            biases: array![-2.782, 3.593],
            activation: Activation::Tansig,
        },
        Layer {
            weights: array![[6.062, -0.4057]],
            biases: array![-0.516],
            activation: Activation::Linear,
        },
    ];
    let domain = Domain::new(eq_14)?.with_refusal(
        "the printed weights of Eq. 13 give impossible values almost everywhere, so a plausible one is an accident: retrain on measurements",
    );
    Ok(Mlp::new(schema()?, domain, &inputs, &layers, MinMax::new(15.5..=68.13, to)?)?
        .with_source(format!("{PAPER}, Eqs. 13-16")))
}
