//! A dependent with only the `serde` feature, which embeds saved models. CI runs it natively and as WebAssembly.

use emishield::prelude::*;

const MODELS: [&str; 2] = [include_str!("../../fixtures/v2/auto_physical.json"), include_str!("../../fixtures/v2/auto.json")];

/// The lower 90% bound that one of the models gives a simulated wall.
#[unsafe(no_mangle)]
pub extern "C" fn lower_bound_db(model: usize) -> f64 {
    let model = Model::from_json(MODELS[model]).unwrap();
    let row = model.schema().row([("filler_pct", 1.0), ("thickness_mm", 10.0), ("frequency_ghz", 2.0)]).unwrap();
    model.predict_interval(&row, 0.9).unwrap().lower
}
