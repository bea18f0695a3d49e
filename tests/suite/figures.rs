use emishield::dataset::Column;
use emishield::explain::{Importance, PartialDependence};
use emishield::measurement::{Quantity, Specimen, Sweep};
use emishield::physics::{ReflectionMap, Relative};
use emishield::plot::{self, Figure};
use emishield::prelude::*;

use crate::support::*;

const HOSTILE: [&str; 2] = ["<b>&\"", "=1+1"];

fn texts(figure: &Figure) -> Vec<String> {
    let svg = figure.to_svg().unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(!svg.contains("NaN") && !document.descendants().any(|node| node.has_tag_name("b")));
    document
        .descendants()
        .filter(|node| node.is_text())
        .filter_map(|node| node.text())
        .map(|text| text.trim().to_owned())
        .collect()
}

fn hostile_data() -> Dataset {
    let schema = Schema::new(
        [
            Column::new(HOSTILE[0]),
            Column::new(HOSTILE[1]),
            Column::category("c\u{1}", ["<b>", "]]>"]),
            "freq_hz".into(),
        ],
        "y</text>",
    )
    .unwrap();
    let rows: Vec<_> = scattered::<3>(40)
        .into_iter()
        .map(|[a, b, c]| [a, b, f64::from(c > 0.0), 2.0 + c])
        .collect();
    Dataset::from_rows(
        schema,
        &rows,
        &rows.iter().map(|row| 3.0 * row[0] + row[1]).collect::<Vec<_>>(),
    )
    .unwrap()
}

#[test]
fn names_stay_text_in_svg() {
    let data = hostile_data();
    let model = Linear::trainer().fit(&data).unwrap().model;
    for name in HOSTILE {
        let figures = [
            plot::against_input(&data, name).unwrap(),
            plot::against_frequency(&data, "c\u{1}").unwrap().caption(name),
            plot::dependence(&PartialDependence::of(&model, &data, name).unwrap()),
            plot::importance(&Importance::of(&model, &data, 0).unwrap()),
            plot::sweeps([(name, &Sweep::new(&[0.0, 1e9], &[5.0, 5.0]).unwrap())]),
        ];
        assert!(figures.iter().all(|figure| texts(figure).iter().any(|text| text == name)));
    }
}

#[test]
fn names_stay_text_in_csv() {
    let model =
        Linear::trainer().fit(&hostile_data().select_inputs(&HOSTILE).unwrap()).unwrap().model;
    let mut output = Vec::new();
    Table::parse("<b>&\",=1+1\n9,0\n0,9\n")
        .unwrap()
        .predict(&model)
        .unwrap()
        .write_csv(&mut output)
        .unwrap();
    let statuses: Vec<_> = csv::Reader::from_reader(&output[..])
        .records()
        .map(|record| record.unwrap()[2].to_owned())
        .collect();
    assert!(
        statuses[0].starts_with("<b>&\" = 9") && statuses[1].starts_with("'=1+1 = 9"),
        "{statuses:?}"
    );
}

#[test]
fn figures_name_their_axes_and_mark_the_best() {
    let split = Splitter::new(70.0, 15.0, 15.0).split(&dataset(MORTAR)).unwrap();
    let Fitted { model, report } = Mlp::trainer().fit_split(&split).unwrap();
    let training = texts(&plot::training(&report, model.schema().target()));
    assert!(
        ["Epoch", "MSE (dB²)", "validation", &format!("best, epoch {}", report.best_epoch)]
            .iter()
            .all(|label| training.iter().any(|text| text == label))
    );
    let agreement = texts(&plot::split_agreement(&model, &split).unwrap());
    assert_eq!(agreement.iter().filter(|text| text.contains(": r = ")).count(), 4);
    assert!(agreement.contains(&"Predicted SE (dB)".to_owned()));
}

/// The attributes of each path that is drawn inside the axes.
fn paths(figure: &Figure, attributes: &[&str]) -> Vec<String> {
    let svg = figure.to_svg().unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let inside = document.descendants().filter(|node| {
        node.has_tag_name("path")
            && node.parent().is_some_and(|parent| parent.has_attribute("overflow"))
    });
    inside
        .map(|path| {
            attributes.iter().filter_map(|&name| path.attribute(name)).collect::<Vec<_>>().join(" ")
        })
        .collect()
}

#[test]
fn every_specimen_can_be_told_apart() {
    let sweep = Sweep::from_magnitudes(&[8e9, 12e9], &[0.8, 0.7], &[0.1, 0.05]).unwrap();
    let name = |number| format!("Epoxy with multi-walled nanotubes, ball-milled, batch {number}");
    let specimens: Vec<_> =
        (0..35).map(|number| Specimen::new(name(number), sweep.clone())).collect();
    let figure = plot::spectra(&specimens, Quantity::SeReflection).unwrap();
    let lines: std::collections::HashSet<_> =
        paths(&figure, &["stroke", "stroke-width", "stroke-dasharray"])
            .into_iter()
            .filter(|style| style.contains("1.6"))
            .collect();
    assert_eq!(lines.len(), 35);
    for figure in [figure, plot::shielding_bars(&specimens, 8e9..=12e9).unwrap()] {
        assert_eq!(
            texts(&figure)
                .into_iter()
                .filter(|text| text.starts_with("Epoxy"))
                .collect::<std::collections::HashSet<_>>()
                .len(),
            35
        );
    }
}

#[test]
fn labels_read_as_people_write_them() {
    for (name, label) in [
        ("cnt_wt_pct", "CNT (wt%)"),
        ("CNT (wt.%)", "CNT (wt%)"),
        ("fibre_vol_pct", "Fibre (vol%)"),
        ("eps_loss", "ε″"),
        ("t_mm", "t (mm)"),
    ] {
        let figure = plot::against_input(&dataset(&format!("{name},y\n1,2\n3,4")), name).unwrap();
        assert!(texts(&figure).contains(&label.to_owned()), "{name}");
    }
}

#[test]
fn a_caller_sets_size_labels_limits_and_series() {
    let sweep = Sweep::new(&[8e9, 12e9], &[31.0, 34.0]).unwrap();
    let figure = plot::sweeps([("A", &sweep)])
        .size(336, 250)
        .title("T")
        .x_label("f")
        .y_label("S")
        .y_limits(0.0..=100.0)
        .with_points("B", [(9.0, 50.0)]);
    assert!(figure.to_svg().unwrap().contains("width=\"336\" height=\"250\""));
    assert!(
        ["T", "f", "S", "0", "100", "A", "B"]
            .iter()
            .all(|&text| texts(&figure).contains(&text.to_owned()))
    );
    assert_kind(
        figure.clone().x_limits(2.0..=1.0).to_svg(),
        emishield::ErrorKind::InvalidSetting,
        "limits",
    );
    assert_kind(figure.size(0, 10).to_svg(), emishield::ErrorKind::InvalidSetting, "size");
}

#[test]
fn a_parity_plot_is_square() {
    let set =
        emishield::metrics::Comparison { observed: &[1.0, 2.0, 9.0], predicted: &[2.0, 3.0, 4.0] };
    let svg = plot::agreement(&Column::new("se_db"), [("test", set)])
        .unwrap()
        .size(900, 400)
        .to_svg()
        .unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let axes = document.descendants().find(|node| node.has_attribute("overflow")).unwrap();
    assert_eq!(axes.attribute("width"), axes.attribute("height"));
}

#[test]
fn a_map_has_a_class_only_where_the_loss_reaches_it() {
    let map = ReflectionMap::new(
        Relative { real: 9.0, loss: 2.0 },
        &band([1e-3, 4e-3], 31),
        &band([8e9, 12e9], 41),
    )
    .unwrap();
    let drawn =
        paths(&plot::reflection_map(&map), &["d"]).iter().filter(|path| !path.is_empty()).count();
    assert_eq!(drawn, 1 + (-map.deepest().1.least_db / 5.0) as usize);
}

#[test]
fn degenerate_data_still_draws() {
    for rows in
        [&[][..], &[[5.0]], &[[1e-300], [2e-300]], &[[-1e100], [1e100]], &[[1e9], [1e9 + 1e-6]]]
    {
        assert!(
            texts(&plot::against_input(&of_rows(rows, |_, [x]| x), "x1").unwrap())
                .contains(&"x1".to_owned())
        );
    }
}

#[test]
fn explanations_recover_a_known_plane() {
    let data = of_rows(&scattered::<3>(2000), |_, [a, b, _]| 3.0 * a + b);
    let model = Linear::trainer().fit(&data).unwrap().model;
    // Shuffling a uniform input of slope s gives an RMSE of s·√(2/3).
    let rises: Vec<_> = Importance::of(&model, &data, 1)
        .unwrap()
        .inputs
        .iter()
        .map(|input| input.rmse_increase / (2f64 / 3.0).sqrt())
        .collect();
    approx::assert_abs_diff_eq!(&rises[..], &[3.0, 1.0, 0.0][..], epsilon = 0.08);
    let points = PartialDependence::of(&model, &data, "x1").unwrap().points;
    approx::assert_abs_diff_eq!(
        (points[24].mean - points[0].mean) / (points[24].value - points[0].value),
        3.0,
        epsilon = 1e-9
    );
}
