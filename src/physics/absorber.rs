//! Layers on metal: how little they reflect, over what band, and at which thickness.

use ndarray::{Array2, ArrayView2, ArrayViewMut1};

use super::wave::Wave;
use super::{Incidence, Layer, Permittivity, finite, not_negative};
use crate::Result;
use crate::error::ensure;
use crate::util::{limits, parallel};

/// Below this reflection loss, nine tenths of the power is absorbed.
const EFFECTIVE_DB: f64 = -10.0;
/// The cells of a map that one thread takes at a time.
const CHUNK_CELLS: usize = 1 << 13;

/// How well an absorber on metal does, at the frequencies that were asked for.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Absorption {
    /// The least reflection loss.
    pub least_db: f64,
    /// Its frequency.
    pub least_at_hz: f64,
    /// The first and the last frequency of each run at or below -10 dB.
    pub bands_hz: Vec<[f64; 2]>,
}

impl Absorption {
    pub(super) fn of(frequencies_hz: &[f64], losses_db: &[f64]) -> Self {
        let points: Vec<_> =
            frequencies_hz.iter().copied().zip(losses_db.iter().copied()).collect();
        let is_effective = |&(_, loss_db): &(f64, f64)| loss_db <= EFFECTIVE_DB;
        let runs = points
            .chunk_by(|a, b| is_effective(a) == is_effective(b))
            .filter(|run| is_effective(&run[0]));
        let (least_at_hz, least_db) =
            *points.iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a frequency");
        Self {
            least_db,
            least_at_hz,
            bands_hz: runs.map(|run| [run[0].0, run[run.len() - 1].0]).collect(),
        }
    }

    /// The effective absorption bandwidth: the width of those bands together.
    pub fn bandwidth_hz(&self) -> f64 {
        self.bands_hz.iter().fold(0.0, |width, [first, last]| width + (last - first))
    }
}

/// The reflection loss of one material on metal, head on, over thickness and frequency.
///
/// ```
/// use emishield::physics::{ReflectionMap, Relative};
///
/// let hz: Vec<_> = (80..=120).map(|step| f64::from(step) * 1e8).collect();
/// let thicknesses_m: Vec<_> = (10..=50).map(|step| f64::from(step) * 1e-4).collect();
/// let map = ReflectionMap::new(Relative { real: 9.0, loss: 3.8 }, &thicknesses_m, &hz)?;
///
/// let (thickness_m, absorption) = map.widest();
/// approx::assert_abs_diff_eq!(thickness_m, 2.5e-3, epsilon = 0.15e-3); // a quarter of a wave
/// assert_eq!(absorption.bandwidth_hz(), 2.9e9);
/// approx::assert_abs_diff_eq!(map.deepest().1.least_db, -37.92, epsilon = 0.01);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ReflectionMap {
    thicknesses_m: Vec<f64>,
    frequencies_hz: Vec<f64>,
    /// By frequency, and then by thickness.
    losses_db: Array2<f64>,
}

impl ReflectionMap {
    /// Both lists must rise.
    pub fn new(
        material: impl Permittivity + 'static,
        thicknesses_m: &[f64],
        frequencies_hz: &[f64],
    ) -> Result<Self> {
        check_rising(thicknesses_m, "thicknesses")?;
        check_rising(frequencies_hz, "frequencies")?;
        ensure!(
            thicknesses_m.len().saturating_mul(frequencies_hz.len()) <= limits::CELLS,
            TooLarge,
            "the map is past the limit of {} cells",
            limits::CELLS
        );
        let layer = Layer::slab(0.0, material);
        let mut losses_db = Array2::zeros((frequencies_hz.len(), thicknesses_m.len()));
        let mut rows: Vec<_> = frequencies_hz
            .iter()
            .zip(losses_db.rows_mut())
            .map(|(&hz, row)| (hz, row, Ok(())))
            .collect();
        let mut chunks: Vec<_> =
            rows.chunks_mut(CHUNK_CELLS.div_ceil(thicknesses_m.len())).collect();
        parallel::for_each(&mut chunks, |chunk| {
            chunk.iter_mut().for_each(|(hz, row, outcome)| {
                *outcome = along_thickness(&layer, *hz, thicknesses_m, row)
            });
        });
        rows.into_iter().try_for_each(|(.., outcome)| outcome)?;
        Ok(Self {
            thicknesses_m: thicknesses_m.to_vec(),
            frequencies_hz: frequencies_hz.to_vec(),
            losses_db,
        })
    }

    /// The thicknesses.
    pub fn thicknesses_m(&self) -> &[f64] {
        &self.thicknesses_m
    }

    /// The frequencies.
    pub fn frequencies_hz(&self) -> &[f64] {
        &self.frequencies_hz
    }

    /// A row for each thickness, and a column for each frequency.
    pub fn losses_db(&self) -> ArrayView2<'_, f64> {
        self.losses_db.t()
    }

    /// The thickness with the widest band below -10 dB. Of equals, the one with the least reflection.
    pub fn widest(&self) -> (f64, Absorption) {
        self.best(|a, b| {
            b.bandwidth_hz().total_cmp(&a.bandwidth_hz()).then(a.least_db.total_cmp(&b.least_db))
        })
    }

    /// The thickness with the least reflection at any frequency.
    pub fn deepest(&self) -> (f64, Absorption) {
        self.best(|a, b| a.least_db.total_cmp(&b.least_db))
    }

    fn best(
        &self,
        order: impl Fn(&Absorption, &Absorption) -> std::cmp::Ordering,
    ) -> (f64, Absorption) {
        let each = self
            .losses_db
            .columns()
            .into_iter()
            .map(|losses_db| Absorption::of(&self.frequencies_hz, &losses_db.to_vec()));
        self.thicknesses_m
            .iter()
            .copied()
            .zip(each)
            .min_by(|(_, a), (_, b)| order(a, b))
            .expect("there is a thickness")
    }
}

/// Each thickness adds a slice to the one before, and even steps share one matrix.
fn along_thickness(
    layer: &Layer,
    frequency_hz: f64,
    thicknesses_m: &[f64],
    losses_db: &mut ArrayViewMut1<'_, f64>,
) -> Result<()> {
    let mut wave = Wave::new(frequency_hz, Incidence::Normal)?.on_metal();
    let (_, permittivity, permeability) = layer.slab_at(frequency_hz)?;
    let mut reached_m = 0.0;
    let mut step_m = 0.0;
    let mut slice = wave.slab(step_m, permittivity, permeability);
    for (loss_db, &thickness_m) in losses_db.iter_mut().zip(thicknesses_m) {
        if (reached_m + step_m - thickness_m).abs() > 1e-12 * thickness_m {
            step_m = thickness_m - reached_m;
            slice = wave.slab(step_m, permittivity, permeability);
        }
        reached_m += step_m;
        wave = wave.through(slice);
        *loss_db = wave.reflection_db();
    }
    finite(losses_db.sum()).map(drop)
}

pub(super) fn check_rising(values: &[f64], what: &str) -> Result<()> {
    let each = format!("each of the {what}");
    values.iter().try_for_each(|&value| not_negative(value, &each).map(drop))?;
    ensure!(
        !values.is_empty() && values.is_sorted_by(|a, b| a < b),
        InvalidSetting,
        "the {what} must rise, and there must be one"
    );
    Ok(())
}
