//! The default learner's error and coverage on tables that it has not seen.

use emishield::prelude::*;

use crate::support::*;

#[derive(Debug, Default)]
struct Trial {
    /// Of all the test rows together, and the mean over the splits.
    pooled_rmse: f64,
    mean_rmse: f64,
    reported_rmse: f64,
    /// Among the rows that were answered.
    coverage: f64,
    declined: f64,
}

fn trial(name: &str, splits: &[(Dataset, Dataset)], physical: bool) -> Trial {
    let rows: f64 = splits.iter().map(|(_, test)| test.len() as f64).sum();
    let mut trial = Trial::default();
    for (train, test) in splits {
        let Fitted { model, report } = Auto::trainer().physical(physical).fit(train).unwrap();
        let (scores, share) = (model.score(test).unwrap(), test.len() as f64 / rows);
        trial.pooled_rmse += scores.mse * share;
        trial.mean_rmse += scores.rmse / splits.len() as f64;
        trial.reported_rmse += report.held_out.mse / splits.len() as f64;
        trial.coverage += coverage(&model, test) * share;
        trial.declined += model
            .predict_each(&test.inputs())
            .unwrap()
            .iter()
            .filter(|answer| answer.is_err())
            .count() as f64
            / rows;
    }
    trial.pooled_rmse = trial.pooled_rmse.sqrt();
    trial.reported_rmse = trial.reported_rmse.sqrt();
    trial.coverage /= 1.0 - trial.declined;
    println!("{name}: {trial:.3?}");
    trial
}

#[track_caller]
fn assert_honest(trial: &Trial) {
    assert!((0.85..=0.96).contains(&trial.coverage), "{trial:?}");
    assert!((trial.reported_rmse / trial.pooled_rmse - 1.0).abs() < 0.25, "{trial:?}");
}

/// A public table whose groups are its first so many columns.
fn grouped(path: &str, columns: usize) -> Vec<(Dataset, Dataset)> {
    let table = Table::read(public(path)).unwrap();
    grouped_splits(&table.select().group(table.names().take(columns)).dataset().unwrap())
}

#[test]
fn simulated_mortar() {
    let trial = trial("simulated mortar", &grouped_splits(&dataset(MORTAR)), true);
    assert!(trial.pooled_rmse < 0.70 && trial.declined < 0.1);
    assert_honest(&trial);
}

#[test]
#[ignore = "slow"]
fn simulated_mortar_without_physics_and_under_another_law() {
    assert!(
        trial("simulated mortar, without physics", &grouped_splits(&dataset(MORTAR)), false)
            .pooled_rmse
            <= 2.4
    );
    assert!(
        trial("simulated saturating mortar", &grouped_splits(&resimulated(saturating_law)), true)
            .pooled_rmse
            <= 2.4
    );
}

/// Each table's RMSE is held against that of 0.2.0, which blended seven candidates.
#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn public_tables() {
    let mut ratios = Vec::new();
    for (path, columns, earlier_rmse, declined) in [
        ("measured/literature_se.csv", 1, 18.1, 0.15),
        ("uci/concrete.csv", 7, 4.94, 0.1),
        ("measured/mortar_strength.csv", 10, 863.0, 0.1),
    ] {
        let trial = trial(path, &grouped(path, columns), true);
        assert!(trial.declined < declined);
        assert_honest(&trial);
        ratios.push(trial.pooled_rmse / earlier_rmse);
    }
    for (name, earlier_rmse) in [("yacht", 0.266), ("energy", 0.273), ("concrete", 3.79)] {
        let trial = trial(name, &standard_splits(name)[..5], true);
        assert!((0.85..=0.96).contains(&trial.coverage));
        ratios.push(trial.mean_rmse / earlier_rmse);
    }
    let geometric_mean = ratios.iter().product::<f64>().powf(1.0 / 6.0);
    println!("beside 0.2.0: {ratios:.3?}, and {geometric_mean:.3} in geometric mean");
    assert!(geometric_mean <= 1.02 && ratios.iter().all(|&ratio| ratio <= 1.08));
}
