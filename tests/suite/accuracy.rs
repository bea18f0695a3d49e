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

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn unseen_mixes_and_papers() {
    for (path, columns, limit, declined) in [
        ("measured/literature_se.csv", 1, 18.2, 0.15),
        ("uci/concrete.csv", 7, 5.0, 0.1),
        ("measured/mortar_strength.csv", 10, 865.0, 0.1),
    ] {
        let trial = trial(path, &grouped(path, columns), true);
        assert!(trial.pooled_rmse <= limit && trial.declined < declined);
        assert_honest(&trial);
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_first_five_standard_splits() {
    for (name, limit) in [("yacht", 0.27), ("energy", 0.345), ("concrete", 3.9)] {
        let trial = trial(name, &standard_splits(name)[..5], true);
        assert!(trial.mean_rmse <= limit && (0.85..=0.96).contains(&trial.coverage));
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn each_building_material_left_out() {
    let data =
        Table::read(public("measured/building_materials.csv")).unwrap().dataset("se_db").unwrap();
    let specimens = data.specimens();
    let splits: Vec<_> =
        (0..10).map(|specimen| partition(&data, |row| specimens[row] == specimen)).collect();
    for (train, test) in &splits {
        let model = Auto::trainer().fit(train).unwrap().model;
        let intervals: Vec<_> = model
            .predict_intervals(&test.inputs(), 0.9)
            .unwrap()
            .into_iter()
            .zip(test.targets())
            .collect();
        let below = intervals
            .iter()
            .filter(|(own, target)| own.as_ref().is_ok_and(|own| **target < own.lower))
            .count();
        println!(
            "{} {} mm: RMSE {:.1} dB, {:.0}% covered, {below} of {} rows below",
            data.schema().inputs()[0].levels()[test.inputs()[[0, 0]] as usize],
            test.inputs()[[0, 1]],
            model.score(test).unwrap().rmse,
            100.0 * coverage(&model, test),
            test.len()
        );
    }
    // The table's standard deviation is 16.5 dB.
    assert!(trial("building materials", &splits, true).pooled_rmse < 16.5 / 2.0);
}
