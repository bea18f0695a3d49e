//! The main job, from outside the checkout: read, train, save, load and predict.

use emishield::prelude::*;

fn main() -> emishield::Result<()> {
    let table = Table::read(std::env::args().nth(1).expect("give the simulated mortar table"))?;
    Model::from(Auto::trainer().fit(&table.dataset("se_db")?)?.model).save("model.json")?;
    let answer = Model::load("model.json")?.predict_interval(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5], 0.9)?;
    // The law that made the table gives 15.5 dB here.
    assert!(answer.lower < 15.5 && 15.5 < answer.upper, "{answer}");
    Ok(())
}
