use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::dataset::{Column, Grouping};
use emishield::mapping::{Mapping, MinMax};
use emishield::ndarray::{Array1, Array2, array};
use emishield::prelude::*;
use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_value_that_is_not_finite_is_named_wherever_it_is() {
    for (row, column, value) in
        [(0, 0, f64::NAN), (7, 2, f64::INFINITY), (600, 1, f64::NAN), (1002, 2, f64::NEG_INFINITY)]
    {
        let (mut inputs, mut targets) = (Array2::zeros((1003, 3)), Array1::zeros(1003));
        let (schema, place) =
            (Schema::new(["a", "b", "c"], "y").unwrap(), format!("row {}:", row + 1));
        targets[row] = value;
        assert_fails(Dataset::new(schema.clone(), inputs.clone(), targets), &[&place, "y is"]);
        inputs[[row, column]] = value;
        assert_fails(
            Dataset::new(schema, inputs, Array1::zeros(1003)),
            &[&place, ["a is", "b is", "c is"][column]],
        );
    }
}

#[test]
fn wrong_shapes_names_and_levels_are_errors() {
    let schema =
        || Schema::new([Column::new("x"), Column::category("c", ["A", "B"])], "y").unwrap();
    assert_fails(
        Dataset::new(schema(), array![[1.0, 0.0]], array![1.0, 2.0]),
        &["1 rows", "2 targets"],
    );
    assert_fails(
        Dataset::from_rows(schema(), &[vec![1.0, 0.0], vec![1.0]], &[1.0, 2.0]),
        &["row 2"],
    );
    assert_fails(Dataset::from_rows(schema(), &[[1.0, 0.5]], &[1.0]), &["row 1", "`A`, `B`"]);
    assert_fails(
        Dataset::from_rows(schema(), &[[0.0, 0.0]; 3], &[0.0, 1e200, -1e200]),
        &["row 2", "limit"],
    );
    assert_fails(Schema::new(["x", "X "], "y"), &["two columns"]);
}

#[test]
fn the_summary_matches_pandas() {
    let summary = dataset(MORTAR).summary();
    assert_eq!((summary.rows, summary.specimens), (480, 40));
    let thickness = &summary.columns[3];
    assert_eq!(
        (thickness.role, thickness.unit.as_deref(), thickness.min, thickness.max),
        (emishield::dataset::Role::Thickness, Some("mm"), Some(4.0), Some(30.0))
    );
    assert_abs_diff_eq!(thickness.mean.unwrap(), 13.15, epsilon = 1e-12);
    assert_abs_diff_eq!(thickness.standard_deviation.unwrap(), 9.506090785, epsilon = 1e-8);
}

#[test]
fn a_seed_gives_the_same_split_in_every_release() {
    let split = Splitter::new(70.0, 15.0, 15.0)
        .seed(7)
        .split(&of_rows(&scattered::<1>(20), |_, _| 0.0))
        .unwrap();
    assert_eq!(split.positions[1..], [vec![8, 13, 19], vec![4, 9, 11]]);
}

#[test]
fn the_papers_splits_have_their_sizes() {
    let sizes = |rows, [train, validation, test]: [f64; 3]| {
        let data = of_rows(&vec![[0.0]; rows], |_, _| 0.0);
        Splitter::new(train, validation, test)
            .grouping(Grouping::Row)
            .split(&data)
            .unwrap()
            .positions
            .map(|part| part.len())
    };
    assert_eq!(sizes(346, [70.0, 0.0, 30.0]), [242, 0, 104]);
    assert_eq!(sizes(1440, [70.0, 15.0, 15.0]), [1008, 216, 216]);
    assert_eq!(sizes(3, [70.0, 15.0, 15.0]), [1, 1, 1]);
}

#[test]
fn a_split_within_sources_draws_from_each() {
    let data = of_rows(&scattered::<1>(100), |_, _| 0.0)
        .with_sources((0..100).map(|row| row % 10))
        .unwrap();
    let split = Splitter::new(70.0, 0.0, 30.0).within_sources(true).split(&data).unwrap();
    for source in 0..10 {
        assert_eq!(split.positions[2].iter().filter(|&&row| row % 10 == source).count(), 3);
    }
    assert_fails(
        Splitter::new(70.0, 0.0, 30.0).within_sources(true).split(&dataset(MORTAR)),
        &["source"],
    );
    assert_fails(Splitter::new(70.0, -1.0, f64::NAN).split(&data), &["shares"]);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_split_loses_no_row_and_keeps_specimens_whole(seed: u64, train in 1.0..99.0, test in 0.0..50.0, named: bool) {
        let table = Table::parse(MORTAR).unwrap();
        let data = if named { table.select() } else { table.select().group([""; 0]).inputs(table.names().skip(1).take(6)) }.dataset().unwrap();
        let (split, specimens) = (Splitter::new(train, 10.0, test).seed(seed).split(&data).unwrap(), data.specimens());
        // Two of the named specimens have the same mix.
        prop_assert_eq!(data.summary().specimens, if named { 40 } else { 39 });
        let mut rows = split.positions.concat();
        rows.sort_unstable();
        prop_assert_eq!(rows, (0..480).collect::<Vec<_>>());
        for part in &split.positions {
            prop_assert_eq!(part.len(), specimens.iter().filter(|&&specimen| part.iter().any(|&row| specimens[row] == specimen)).count());
        }
    }

    #[test]
    fn min_max_follows_eq_16_and_comes_back(min in -1e3..1e3, range in 1e-2..1e3, low in -5.0..5.0, x in -1e3..1e3) {
        let (mapping, mut value) = (MinMax::new(min..=min + range, low..=low + 2.0).unwrap(), [x]);
        mapping.forward(&mut value);
        assert_relative_eq!(value[0], 2.0 * (x - min) / range + low, max_relative = 1e-9, epsilon = 1e-9);
        mapping.inverse(&mut value);
        assert_abs_diff_eq!(value[0], x, epsilon = 1e-9);
    }
}

#[test]
fn a_constant_column_has_no_mapping() {
    assert_fails(MinMax::fit(&[0.3, 0.1 + 0.2, 0.3], 0.0..=1.0), &["two different values"]);
    assert_fails(MinMax::new(1.0..=1.0, 0.0..=1.0), &["rising"]);
}
