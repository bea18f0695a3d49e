//! A dependent with no default features, which only evaluates a model and the physics.

use emishield::physics::{Layer, Stack};
use emishield::published::{self, CementMix};
use emishield::{Predict, Result};

fn main() -> Result<()> {
    let mix = CementMix { fibre_vol_pct: 0.5, water_cement: 0.3, sand_cement: 1.2, thickness_mm: 100.0, aspect_ratio: 250.0 };
    let model = published::cement_linear();
    assert!((model.predict_one(&mix.at_ghz(1.1))? - 45.558).abs() < 1e-9);
    assert!(model.predict_one(&mix.at_ghz(30.0)).is_err());
    assert!((Stack::new([Layer::sheet(10.0)]).se_db(1e9)? - 25.9493).abs() < 5e-5);
    Ok(())
}
