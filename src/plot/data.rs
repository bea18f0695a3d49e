//! Figures of measurements.

use super::Figure;
use super::label::{label, label_in_a_sentence};
use super::scale::Scale;
use super::series::{Mark, Series};
use super::style::{Style, colour, viridis};
use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples};
use crate::error::error;
use crate::util::text;

/// The most steps in a colour scale.
const SHADES: usize = 6;

/// The target against one input, coloured by frequency: the cement paper's Figs. 2 to 6.
pub fn against_input(samples: &dyn Samples, input: &str) -> Result<Figure> {
    let data = Dataset::from_samples(samples)?;
    let schema = samples.schema();
    let input = schema.position(input)?;
    let points = |rows: &[usize]| {
        rows.iter().map(|&row| (data.values(input)[row], data.targets()[row])).collect::<Vec<_>>()
    };
    let series = match schema.frequency() {
        Some(frequency) => shades(&data, frequency)
            .into_iter()
            .map(|(name, shade, rows)| Series::new(name, Mark::Dots, shade, points(&rows)))
            .collect(),
        None => vec![Series::new(
            "",
            Mark::Dots,
            Style::distinct(0),
            points(&(0..data.len()).collect::<Vec<_>>()),
        )],
    };
    Ok(Figure::single("", Scale::of(&schema.inputs()[input]), Scale::of(schema.target()), series))
}

/// Each specimen's target against frequency, coloured by an input: the textile paper's Figs. 3 and 5.
pub fn against_frequency(samples: &dyn Samples, coloured_by: &str) -> Result<Figure> {
    let data = Dataset::from_samples(samples)?;
    let schema = samples.schema();
    let frequency =
        schema.frequency().ok_or_else(|| error!(InvalidSetting, "no input is the frequency"))?;
    let mut series = Vec::new();
    for (mut name, shade, rows) in shades(&data, schema.position(coloured_by)?) {
        let shaded = data.subset(&rows);
        for (index, specimen) in Grouping::Specimen.units(&shaded).into_iter().enumerate() {
            let mut points: Vec<_> = specimen
                .iter()
                .map(|&row| (shaded.values(frequency)[row], shaded.targets()[row]))
                .collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            series.push(Series::new(
                std::mem::take(&mut name),
                Mark::MarkedLine,
                shade.varied(index),
                points,
            ));
        }
    }
    let title =
        format!("By {}", label_in_a_sentence(&schema.inputs()[schema.position(coloured_by)?]));
    Ok(Figure::single(
        &title,
        Scale::logarithmic(label(&schema.inputs()[frequency])),
        Scale::of(schema.target()),
        series,
    ))
}

/// The rows by level, or by steps of an input's value, each with a name and a colour.
fn shades(data: &Dataset, input: usize) -> Vec<(String, Style, Vec<usize>)> {
    let column = &data.schema().inputs()[input];
    let values = data.values(input);
    let mut order: Vec<_> = (0..data.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let equal: Vec<_> = order.chunk_by(|&a, &b| values[a] == values[b]).collect();
    let steps: Vec<_> = equal
        .chunks(if column.is_category() { 1 } else { equal.len().div_ceil(SHADES).max(1) })
        .map(<[_]>::concat)
        .collect();
    let last_step = (steps.len().max(2) - 1) as f64;
    let shade = |(step, rows): (usize, Vec<usize>)| {
        let least = values[rows[0]];
        let greatest = values[rows[rows.len() - 1]];
        let range = || {
            format!(
                "{} to {} {}",
                text::statistic(least),
                text::statistic(greatest),
                column.unit().unwrap_or_default()
            )
        };
        // The pale end of viridis is left off, as it fades on white.
        let shade = if column.is_category() {
            colour(step)
        } else {
            viridis(0.8 * step as f64 / last_step)
        };
        (if least == greatest { column.show(least) } else { range() }, Style::plain(shade), rows)
    };
    steps.into_iter().enumerate().map(shade).collect()
}
