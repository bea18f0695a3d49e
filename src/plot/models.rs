//! Figures of models and their training.

use ndarray::{Array1, Array2};

use super::label::{label, label_in_a_sentence};
use super::panel::Panel;
use super::scale::Scale;
use super::series::{Mark, Series};
use super::style::{BLACK, Style, colour};
use super::{Figure, against_frequency, against_input};
use crate::Result;
use crate::dataset::{Column, Samples, Split, aligned, number_in_order};
use crate::design::Design;
use crate::error::ensure;
use crate::explain::{Importance, PartialDependence};
use crate::metrics::Comparison;
use crate::mlp::{Epoch, MlpReport};
use crate::model::{Predict, as_measured};
use crate::study::StudyReport;
use crate::util::span::span;
use crate::util::text;
use crate::validation::SearchReport;

/// Predicted against measured values of a target, with r and the RMSE, in a panel for each named set.
pub fn agreement<'a>(
    target: &Column,
    sets: impl IntoIterator<Item = (&'a str, Comparison<'a>)>,
) -> Result<Figure> {
    let sets: Vec<_> = sets.into_iter().collect();
    let diagonal =
        span(sets.iter().flat_map(|(_, set)| set.observed.iter().chain(set.predicted)).copied())
            .map(|end| (end, end));
    let panel = |(index, (name, set)): (usize, &(&str, Comparison<'_>))| {
        let scores = set.scores()?;
        let points = set.observed.iter().copied().zip(set.predicted.iter().copied());
        Ok(Panel {
            title: format!(
                "{name}: r = {}, RMSE = {}",
                text::statistic(scores.pearson_r),
                text::statistic(scores.rmse)
            ),
            x: Scale::linear(format!("Observed {}", label_in_a_sentence(target))),
            y: Scale::linear(format!("Predicted {}", label_in_a_sentence(target))),
            series: vec![
                Series::new("", Mark::Line, Style::GUIDE, diagonal),
                Series::new("", Mark::Dots, Style::plain(colour(index)), points),
            ],
            is_square: true,
        })
    };
    Ok(Figure::new(sets.iter().enumerate().map(panel).collect::<Result<_>>()?))
}

/// [`agreement`] for each part of a split and for all rows: Fig. 8 of both papers.
pub fn split_agreement(model: &dyn Predict, split: &Split) -> Result<Figure> {
    let mut sets = Vec::new();
    let mut all = ("all", Vec::new(), Vec::new());
    for (name, part) in split.parts() {
        let part = aligned(part, model.schema())?;
        let observed = part.targets().to_vec();
        let predicted = as_measured(model, &part)?;
        all.1.extend(&observed);
        all.2.extend(&predicted);
        sets.push((name, observed, predicted));
    }
    sets.extend((sets.len() > 1).then_some(all));
    agreement(
        model.schema().target(),
        sets.iter().map(|(name, observed, predicted)| (*name, Comparison { observed, predicted })),
    )
}

fn with_unit(name: &str, unit: Option<&str>, power: &str) -> String {
    unit.map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit}{power})"))
}

/// The error against the epoch, with the returned weights marked: the textile paper's Fig. 7.
pub fn training(report: &MlpReport, target: &Column) -> Figure {
    let errors = |epoch: &Epoch| [Some(epoch.training_mse), epoch.validation_mse, epoch.test_mse];
    let line = |(part, name): (usize, &str)| {
        let points: Vec<_> = report
            .history
            .iter()
            .filter_map(|epoch| Some((epoch.number as f64, errors(epoch)[part]?)))
            .collect();
        (!points.is_empty()).then(|| Series::new(name, Mark::Line, Style::distinct(part), points))
    };
    let mut series: Vec<_> =
        ["training", "validation", "test"].into_iter().enumerate().filter_map(line).collect();
    let best = report
        .history
        .get(report.best_epoch)
        .map(|best| (best.number as f64, best.validation_mse.unwrap_or(best.training_mse)));
    series.push(Series::new(
        format!("best, epoch {}", report.best_epoch),
        Mark::Ring,
        Style::plain(BLACK),
        best,
    ));
    Figure::single(
        &report.algorithm.to_string(),
        Scale::linear("Epoch"),
        Scale::logarithmic(with_unit("MSE", target.unit(), "²")),
        series,
    )
}

/// The held-out RMSE against the network's size, with the winner marked. The last word of a
/// candidate's name is its size, and what comes before names its line.
pub fn search<R>(report: &SearchReport<R>, target: &Column) -> Figure {
    let (families, sizes): (Vec<_>, Vec<_>) = report
        .candidates
        .iter()
        .map(|candidate| candidate.name.rsplit_once(' ').unwrap_or(("", &candidate.name)))
        .unzip();
    let lines = number_in_order(&families);
    let places = number_in_order(&sizes);
    let point = |index: usize| Some((places[index] as f64, report.candidates[index].scores?.rmse));
    let firsts = |numbers: &[usize]| crate::dataset::rows_by_label(numbers).into_iter().enumerate();
    let mut series: Vec<_> = firsts(&lines)
        .map(|(line, own)| {
            Series::new(
                families[own[0]],
                Mark::MarkedLine,
                Style::distinct(line),
                own.into_iter().filter_map(point),
            )
        })
        .collect();
    series.push(Series::new(
        "winner",
        Mark::Ring,
        Style::plain(BLACK),
        (report.winner < places.len()).then(|| point(report.winner)).flatten(),
    ));
    let mut x = Scale::linear("Hidden neurons");
    x.names = firsts(&places).map(|(_, own)| sizes[own[0]].to_owned()).collect();
    Figure::single(
        &format!("Held-out {}", report.grouping.plural()),
        x,
        Scale::logarithmic(with_unit("RMSE", target.unit(), "")),
        series,
    )
}

/// A bar for each of the 15 most important inputs, with one standard deviation.
pub fn importance(importance: &Importance) -> Figure {
    let mut y = Scale::linear("");
    let mut series = Vec::new();
    for (place, input) in importance.inputs.iter().take(15).rev().enumerate() {
        let rise = input.rmse_increase;
        let spread = input.standard_deviation;
        let place = place as f64;
        y.names.push(label(&Column::new(&*input.name)));
        series.push(Series::new(
            "",
            Mark::Boxes,
            Style::plain(colour(5)),
            [(0.0, place - 0.3), (rise, place + 0.3)],
        ));
        series.push(Series::new(
            "",
            Mark::Line,
            Style::plain(BLACK),
            [(rise - spread, place), (rise + spread, place)],
        ));
    }
    Figure::single(
        "",
        Scale::linear(with_unit("Rise in RMSE when shuffled", importance.unit.as_deref(), "")),
        y,
        series,
    )
}

/// A partial dependence, with the points marked where most rows are outside the model's domain.
pub fn dependence(dependence: &PartialDependence) -> Figure {
    let points = |below: f64| {
        dependence
            .points
            .iter()
            .filter(move |point| point.share_inside < below)
            .map(|point| (point.value, point.mean))
    };
    let mut series = vec![Series::new(
        "",
        if dependence.input.is_category() { Mark::Dots } else { Mark::MarkedLine },
        Style::distinct(0),
        points(f64::INFINITY),
    )];
    series.extend(
        points(0.5).next().map(|_| {
            Series::new("mostly extrapolated", Mark::Ring, Style::distinct(1), points(0.5))
        }),
    );
    Figure::single(
        "",
        Scale::of(&dependence.input),
        Scale::linear(format!("Mean predicted {}", label_in_a_sentence(&dependence.target))),
        series,
    )
}

/// A model's prediction for each named row as one input runs over the model's range, in a band of
/// its interval at a level such as 0.9. Where the model declines, there is a gap.
///
/// ```
/// use emishield::{plot, prelude::*};
///
/// let data = Table::parse("thickness_mm,se_db\n2,11\n4,19\n6,31\n8,39\n")?.dataset("se_db")?;
/// let model = Linear::trainer().fit(&data)?.model;
/// let figure = plot::predictions(&model, [("Fit", [2.0])], "thickness", 0.9)?;
/// assert!(figure.with_points("Measured", [(4.0, 19.0)]).to_svg()?.contains("90% interval"));
/// # Ok::<(), emishield::Error>(())
/// ```
pub fn predictions<N: Into<String>, R: AsRef<[f64]>>(
    model: &dyn Predict,
    rows: impl IntoIterator<Item = (N, R)>,
    input: &str,
    level: f64,
) -> Result<Figure> {
    const STEPS: usize = 120;
    let schema = model.schema();
    let input = schema.position(input)?;
    let column = &schema.inputs()[input];
    let domain = model.domain();
    // A wall answers for any size, and its layers say which are of interest.
    let is_bounded = |[least, greatest]: &[f64; 2]| greatest - least < 1e300;
    let [least, greatest] = Some(domain.ranges[input])
        .filter(is_bounded)
        .or(domain.measured[input])
        .unwrap_or(domain.ranges[input]);
    ensure!(
        !column.is_category() && is_bounded(&[least, greatest]),
        InvalidSetting,
        "{} has no finite range of numbers to draw along",
        text::quoted(column.name())
    );
    let along = Array1::linspace(least, greatest, STEPS + 1).mapv(|value| value.min(greatest));
    let mut bands = Vec::new();
    let mut lines = Vec::new();
    for (index, (name, row)) in rows.into_iter().enumerate() {
        let row = row.as_ref();
        schema.check_width(row.len())?;
        let grid = Array2::from_shape_fn((along.len(), row.len()), |(step, own)| {
            if own == input { along[step] } else { row[own] }
        });
        let intervals = model.predict_intervals(&grid, level)?;
        if intervals.iter().all(Result::is_err) {
            intervals[STEPS / 2]
                .clone()
                .map_err(|error| error.at(format_args!("row {}", index + 1)))?;
        }
        let points =
            || along.iter().zip(&intervals).map(|(&x, interval)| (x, interval.as_ref().ok()));
        let edges = points().flat_map(|(x, interval)| {
            interval.map_or([Series::GAP; 2], |own| [(x, own.lower), (x, own.upper)])
        });
        bands.push(Series::new("", Mark::Band, Style::distinct(index), edges));
        let values =
            points().map(|(x, interval)| interval.map_or(Series::GAP, |own| (x, own.value)));
        lines.push(Series::new(name, Mark::MarkedLine, Style::distinct(index), values));
    }
    bands.extend(lines);
    let title = format!("Prediction and {}% interval", text::number(100.0 * level));
    let x = Scale { logarithmic: schema.frequency() == Some(input), ..Scale::of(column) };
    Ok(Figure::single(&title, x, Scale::of(schema.target()), bands))
}

/// The cost of the cheapest design against the SE that is required of it, from [`Requirement::trade_off`](crate::design::Requirement::trade_off).
pub fn trade_off(designs: &[Design]) -> Figure {
    let points = designs.iter().map(|design| (design.checks[0].limit, design.cost));
    Figure::single(
        "",
        Scale::linear("Required SE (dB)"),
        Scale::linear("Least cost"),
        vec![Series::new("", Mark::MarkedLine, Style::distinct(0), points)],
    )
}

/// Every figure of a study of these samples, each with a name that can be a file's.
pub fn study(report: &StudyReport, samples: &dyn Samples) -> Result<Vec<(String, Figure)>> {
    let schema = samples.schema();
    let mut figures = vec![
        ("regression".to_owned(), split_agreement(&report.linear, &report.split)?),
        ("network".to_owned(), split_agreement(&report.network, &report.split)?),
        ("training".to_owned(), training(&report.training, schema.target())),
        ("search".to_owned(), search(&report.search, schema.target())),
    ];
    for (input, column) in
        schema.inputs().iter().enumerate().filter(|(input, _)| Some(*input) != schema.frequency())
    {
        let name = format!("{}_{}", input + 1, column.quantity());
        figures.push((format!("input_{name}"), against_input(samples, column.name())?));
        if schema.frequency().is_some() {
            figures.push((format!("frequency_{name}"), against_frequency(samples, column.name())?));
        }
    }
    Ok(figures)
}
