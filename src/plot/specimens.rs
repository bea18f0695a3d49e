//! The figures of a paper on shielding materials.

use std::ops::RangeInclusive;

use super::Figure;
use super::scale::Scale;
use super::series::{Mark, Series};
use super::style::{Style, colour, viridis};
use crate::Result;
use crate::measurement::{Quantity, Specimen, Sweep};
use crate::physics::ReflectionMap;
use crate::util::text;

const FREQUENCY: &str = "Frequency (GHz)";
/// A map's classes of reflection loss are this wide, and the last has all that is lower.
const CLASS_DB: f64 = 5.0;
const CLASSES: usize = 7;
/// The most cells that a map draws along each axis.
const MAP_CELLS: usize = 400;

fn line(
    index: usize,
    name: impl Into<String>,
    points_hz: impl IntoIterator<Item = (f64, f64)>,
) -> Series {
    Series::new(
        name,
        Mark::MarkedLine,
        Style::distinct(index),
        points_hz.into_iter().map(|(hz, value)| (hz / 1e9, value)),
    )
}

/// Named sweeps against frequency.
pub fn sweeps<'a, N: Into<String>>(sweeps: impl IntoIterator<Item = (N, &'a Sweep)>) -> Figure {
    let lines = sweeps.into_iter().enumerate().map(|(index, (name, sweep))| {
        line(index, name, sweep.points().iter().map(|point| (point.frequency_hz, point.se_db)))
    });
    Figure::single("", Scale::logarithmic(FREQUENCY), Scale::linear("SE (dB)"), lines.collect())
}

/// A quantity against frequency, with a line for each specimen, which breaks where the quantity is not determined.
///
/// ```
/// use emishield::measurement::{Quantity, Specimen, Sweep};
/// use emishield::plot;
///
/// let specimens = [Specimen::new("2 wt%", Sweep::from_magnitudes(&[8e9, 12e9], &[0.8, 0.7], &[0.1, 0.05])?)];
/// assert!(plot::spectra(&specimens, Quantity::SeAbsorption)?.to_svg()?.contains("SE_A (dB)"));
/// assert!(plot::shielding_bars(&specimens, 8e9..=12e9)?.to_svg()?.contains("2 wt%"));
/// # Ok::<(), emishield::Error>(())
/// ```
pub fn spectra<'a>(
    specimens: impl IntoIterator<Item = &'a Specimen>,
    quantity: Quantity,
) -> Result<Figure> {
    let of_specimen = |(index, specimen): (usize, &Specimen)| {
        let spectrum = specimen.spectrum(quantity)?;
        let measured_hz = if quantity.is_of_material() {
            specimen.material()?.points().iter().map(|point| point.frequency_hz).collect()
        } else {
            specimen.sweep().frequencies_hz()
        };
        let at = |hz: f64| {
            spectrum
                .frequencies_hz()
                .binary_search_by(|own| own.total_cmp(&hz))
                .map_or(Series::GAP, |point| (hz, spectrum.values()[point]))
        };
        Ok(line(index, specimen.name(), measured_hz.into_iter().map(at)))
    };
    let lines = specimens.into_iter().enumerate().map(of_specimen).collect::<Result<_>>()?;
    let spans_decades =
        matches!(quantity, Quantity::Transmittance | Quantity::Conductivity | Quantity::SkinDepth);
    let y = Scale { logarithmic: spans_decades, ..Scale::linear(quantity.to_string()) };
    Ok(Figure::single("", Scale::logarithmic(FREQUENCY), y, lines))
}

/// Each specimen's mean SE_R over a band, with its SE_A stacked on it.
pub fn shielding_bars<'a>(
    specimens: impl IntoIterator<Item = &'a Specimen>,
    band_hz: RangeInclusive<f64>,
) -> Result<Figure> {
    let mut x = Scale::linear("");
    let mut reflections = Vec::new();
    let mut absorptions = Vec::new();
    for specimen in specimens {
        let mean = |quantity| {
            specimen
                .spectrum(quantity)?
                .mean(band_hz.clone())
                .map_err(|error| error.at(text::quoted(specimen.name())))
        };
        let reflection_db = mean(Quantity::SeReflection)?;
        let total_db = reflection_db + mean(Quantity::SeAbsorption)?;
        let [left, right] = [-0.32, 0.32].map(|side| x.names.len() as f64 + side);
        reflections.extend([(left, 0.0), (right, reflection_db)]);
        absorptions.extend([(left, reflection_db), (right, total_db)]);
        x.names.push(specimen.name().to_owned());
    }
    let series = vec![
        Series::new("SE_A", Mark::Boxes, Style::plain(colour(4)), absorptions),
        Series::new("SE_R", Mark::Boxes, Style::plain(colour(0)), reflections),
    ];
    let [least, greatest] = [band_hz.start(), band_hz.end()].map(|hz| text::statistic(hz / 1e9));
    let y = Scale {
        starts_at_zero: true,
        ..Scale::linear(format!("Mean SE, {least} to {greatest} GHz (dB)"))
    };
    Ok(Figure::single("", x, y, series))
}

/// The reflection loss against frequency, with a line for each of the map's thicknesses.
pub fn reflection_loss(map: &ReflectionMap) -> Figure {
    let frequencies_hz = map.frequencies_hz();
    let losses_db = map.losses_db();
    let lines = map.thicknesses_m().iter().zip(losses_db.rows()).enumerate().map(
        |(index, (thickness_m, losses_db))| {
            line(
                index,
                format!("{} mm", text::number(1e3 * thickness_m)),
                frequencies_hz.iter().copied().zip(losses_db.iter().copied()),
            )
        },
    );
    let ends = [frequencies_hz[0], frequencies_hz[frequencies_hz.len() - 1]];
    let threshold = Series::new("", Mark::Line, Style::GUIDE, ends.map(|hz| (hz / 1e9, -10.0)));
    Figure::single(
        "",
        Scale::linear(FREQUENCY),
        Scale::linear("Reflection loss (dB)"),
        lines.chain([threshold]).collect(),
    )
}

/// The reflection loss over frequency and thickness, in steps of 5 dB.
pub fn reflection_map(map: &ReflectionMap) -> Figure {
    let columns = cells(map.frequencies_hz(), 1e-9);
    let rows = cells(map.thicknesses_m(), 1e3);
    let losses_db = map.losses_db();
    let mut corners = vec![Vec::new(); CLASSES];
    for row in &rows {
        let class = |column: &Cell| {
            ((-losses_db[[row.value, column.value]] / CLASS_DB) as usize).min(CLASSES - 1)
        };
        for run in columns.chunk_by(|a, b| class(a) == class(b)) {
            // Each class lies on all the shallower ones, so that no seam shows between them.
            for corners in &mut corners[..=class(&run[0])] {
                match corners.last_mut() {
                    Some((right, top)) if (*right, *top) == (run[0].from, row.to) => {
                        *right = run[run.len() - 1].to
                    }
                    _ => corners.extend([(run[0].from, row.from), (run[run.len() - 1].to, row.to)]),
                }
            }
        }
    }
    let class = |(class, corners): (usize, Vec<_>)| {
        let top_db = CLASS_DB * class as f64;
        let name = match class {
            0 => format!("above −{CLASS_DB} dB"),
            _ if class == CLASSES - 1 => format!("below −{top_db} dB"),
            _ => format!("−{top_db} to −{} dB", top_db + CLASS_DB),
        };
        Series::new(
            name,
            Mark::Boxes,
            Style::plain(viridis(1.0 - class as f64 / (CLASSES - 1) as f64)),
            corners,
        )
    };
    let scale = |label: &str, cells: &[Cell]| Scale {
        limits: Some([cells[0].from, cells[cells.len() - 1].to]),
        ..Scale::linear(label)
    };
    let series = corners.into_iter().enumerate().map(class).collect();
    Figure::single(
        "Reflection loss",
        scale(FREQUENCY, &columns),
        scale("Thickness (mm)", &rows),
        series,
    )
}

/// The stretch of an axis that one of a map's values stands for.
struct Cell {
    value: usize,
    from: f64,
    to: f64,
}

/// Cells that meet halfway between rising values, in the axis's unit.
fn cells(values: &[f64], unit: f64) -> Vec<Cell> {
    let kept: Vec<_> = (0..values.len()).step_by(values.len().div_ceil(MAP_CELLS)).collect();
    let edge = |edge: usize| match (
        edge.checked_sub(1).map(|before| values[kept[before]]),
        kept.get(edge).map(|&after| values[after]),
    ) {
        (Some(before), Some(after)) => unit * before.midpoint(after),
        (None, _) => unit * values[0],
        (_, None) if values.len() > 1 => unit * values[values.len() - 1],
        (_, None) => unit * values[0] + 1.0,
    };
    kept.iter()
        .enumerate()
        .map(|(cell, &value)| Cell { value, from: edge(cell), to: edge(cell + 1) })
        .collect()
}
