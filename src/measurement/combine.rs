//! Sweeps taken together: a reference, repeats and a noise floor.

use super::sweep::{SAME_FREQUENCY, within_half_a_turn};
use super::{Point, Sweep};
use crate::Result;
use crate::error::ensure;
use crate::util::text;

/// A signal this far above the noise can still be read wrong by 3.5 dB.
const NOISE_MARGIN_DB: f64 = 6.0;
/// Impedances within this share are the same, as 377 and 376.73 Ω are.
const SAME_IMPEDANCE: f64 = 0.005;

impl Sweep {
    /// The SE of this load specimen against a reference, as ASTM D4935 defines it. Both must have the
    /// same reference impedances and frequencies; [`Self::resampled`] brings one to the other's.
    pub fn relative_to(&self, reference: &Sweep) -> Result<Self> {
        self.check_comparable(reference)?;
        let less = |(load, reference): (&Point, &Point)| Point {
            se_db: load.se_db - reference.se_db,
            phase_deg: load
                .phase_deg
                .zip(reference.phase_deg)
                .map(|(load, reference)| within_half_a_turn(load - reference)),
            spread_db: load
                .spread_db
                .map(|spread| spread.hypot(reference.spread_db.unwrap_or(0.0))),
            at_noise_floor: load.at_noise_floor || reference.at_noise_floor,
            ..*load
        };
        Ok(self
            .with_points(self.points.iter().zip(&reference.points).map(less).collect())
            .noting([reference]))
    }

    /// The mean in dB of repeats at the same frequencies, with their spread.
    ///
    /// ```
    /// use emishield::measurement::Sweep;
    ///
    /// let repeats = [24.0, 26.0, 28.0].map(|se_db| Sweep::new(&[1e9], &[se_db]).unwrap());
    /// let mean = Sweep::mean(&repeats)?.points()[0];
    /// assert_eq!((mean.se_db, mean.spread_db), (26.0, Some(2.0)));
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn mean(repeats: &[Sweep]) -> Result<Self> {
        ensure!(!repeats.is_empty(), TooFewSamples, "a mean needs at least 1 sweep");
        for (number, repeat) in (1..).zip(repeats) {
            repeats[0]
                .check_comparable(repeat)
                .map_err(|error| error.at(format_args!("repeat {number}")))?;
        }
        let count = repeats.len() as f64;
        let mean = |(index, first): (usize, &Point)| {
            let points = || repeats.iter().map(|repeat| repeat.points[index]);
            let se_db = points().map(|point| point.se_db).sum::<f64>() / count;
            Point {
                frequency_hz: first.frequency_hz,
                se_db,
                phase_deg: None,
                reflection: points()
                    .map(|point| point.reflection)
                    .sum::<Option<f64>>()
                    .map(|sum| sum / count),
                spread_db: (count > 1.0).then(|| {
                    (points().map(|point| (point.se_db - se_db).powi(2)).sum::<f64>()
                        / (count - 1.0))
                        .sqrt()
                }),
                at_noise_floor: points().any(|point| point.at_noise_floor),
            }
        };
        Ok(repeats[0]
            .with_points(repeats[0].points.iter().enumerate().map(mean).collect())
            .noting(repeats))
    }

    /// Flags the points within 6 dB of a `floor`: the SE that the set-up reads through a metal plate.
    /// A floor of one point holds at every frequency.
    ///
    /// ```
    /// use emishield::measurement::Sweep;
    ///
    /// let sweep = Sweep::new(&[1e9, 2e9], &[60.0, 88.0])?.with_noise_floor(&Sweep::new(&[1e9], &[90.0])?)?;
    /// assert!(sweep.points()[1].at_noise_floor);
    /// assert_eq!(sweep.above_noise_floor()?.frequencies_hz(), [1e9]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn with_noise_floor(mut self, floor: &Sweep) -> Result<Self> {
        for point in &mut self.points {
            let floor = if let [only] = floor.points[..] {
                only
            } else {
                floor.at(point.frequency_hz).map_err(|error| error.at("the noise floor"))?
            };
            point.at_noise_floor = point.se_db > floor.se_db - NOISE_MARGIN_DB;
        }
        Ok(self)
    }

    /// The points that are not flagged.
    pub fn above_noise_floor(&self) -> Result<Self> {
        let points: Vec<_> =
            self.points.iter().copied().filter(|point| !point.at_noise_floor).collect();
        ensure!(!points.is_empty(), TooFewSamples, "every point is at the noise floor");
        Ok(self.with_points(points))
    }

    /// Refuses to take a bound for a measurement.
    pub(super) fn check_above_noise_floor(&self) -> Result<()> {
        let flagged = self.points.iter().filter(|point| point.at_noise_floor).count();
        ensure!(
            flagged == 0,
            InvalidData,
            "{flagged} points are at the noise floor, and only bound the SE; leave them out with `above_noise_floor`"
        );
        Ok(())
    }

    /// With the notes of other sweeps that went into it.
    fn noting<'a>(mut self, others: impl IntoIterator<Item = &'a Sweep>) -> Self {
        for note in others.into_iter().flat_map(Sweep::notes) {
            if !self.notes.contains(note) {
                self.notes.push(note.clone());
            }
        }
        self
    }

    fn check_comparable(&self, other: &Sweep) -> Result<()> {
        if let Some((ours, theirs)) = self.references_ohm.zip(other.references_ohm) {
            ensure!(
                ours.iter()
                    .zip(theirs)
                    .all(|(ours, theirs)| (ours - theirs).abs() <= SAME_IMPEDANCE * ours.abs()),
                InvalidData,
                "the reference impedances differ, {ours:?} and {theirs:?} Ω, so the sweeps cannot be combined; export both with the same"
            );
        }
        const REMEDY: &str = "resample one sweep to the other's frequencies";
        ensure!(
            self.points.len() == other.points.len(),
            InvalidData,
            "the sweeps have {} and {} points; {REMEDY}",
            self.points.len(),
            other.points.len()
        );
        for (number, (ours, theirs)) in
            (1..).zip(self.frequencies_hz().into_iter().zip(other.frequencies_hz()))
        {
            ensure!(
                (ours - theirs).abs() <= SAME_FREQUENCY * ours,
                InvalidData,
                "point {number} is at {} Hz in one sweep and {} Hz in the other; {REMEDY}",
                text::exact(ours),
                text::exact(theirs)
            );
        }
        Ok(())
    }
}
