//! Signs that the fixture or the thickness is not the specimen's.
//!
//! Either slip gives a non-magnetic specimen a false μ. A guide that is read as free space gives
//! 1/√(1 - (cut-off/f)²), and a tenth of the thickness gives 10. No real material has such a μ without loss.

use super::Extraction;
use crate::Result;
use crate::error::error;
use crate::measurement::{Geometry, MaterialPoint, MeasuredMaterial, TwoPort};
use crate::physics::Fixture;
use crate::util::text;

/// The most points of a sweep that are tried.
const POINTS: usize = 100;
/// μ counts as 1 within this many uncertainties, and this much more.
const UNCERTAINTIES: f64 = 2.0;
const SLACK: f64 = 0.02;
/// μ is 1 at this share of the points after a correction, and at no more than the rest of them before it.
const MOST: f64 = 0.75;
/// A correction leaves at most this share of the departure from 1, and at most this much.
const SHARE_LEFT: f64 = 0.2;
const MOST_LEFT: f64 = 0.5;
/// What a slip among metres, centimetres, millimetres and inches does to a length.
const UNIT_RATIOS: [f64; 4] = [10.0, 25.4, 100.0, 1000.0];
/// Below this, a powdered core can really have μ = 10 and no loss.
const LOSSY_HZ: f64 = 1e9;

/// Other settings that could be the true ones.
struct Correction {
    settings: Extraction,
    advice: String,
}

/// How far from 1 some settings put μ.
struct Departure {
    median: f64,
    /// The share of the points at which their uncertainty explains it.
    explained: f64,
}

impl Extraction {
    /// Fails if the sweep is that of a non-magnetic specimen only with another fixture or thickness.
    pub(crate) fn check_for_slips(&self, sweep: &TwoPort) -> Result<()> {
        // A cut-off in the wrong unit has a plainer message than any correction.
        self.geometry.fixture.unwrap_or_default().check()?;
        let few = sweep.thinned(POINTS);
        let before = self.departure(&few);
        if before.explained > 1.0 - MOST {
            return Ok(());
        }
        let is_right = |correction: &Correction| {
            let after = correction.settings.departure(&few);
            after.explained >= MOST && after.median <= MOST_LEFT.min(SHARE_LEFT * before.median)
        };
        match self
            .other_fixtures(sweep)
            .chain(self.other_thicknesses(sweep, &before))
            .find(is_right)
        {
            None => Ok(()),
            Some(Correction { advice, .. }) => {
                Err(error!(InvalidSetting, "the sweep is that of a non-magnetic specimen {advice}"))
            }
        }
    }

    /// A magnetic specimen hides a slip, so what could be one gets a note.
    pub(super) fn notes_of_slips(&self, sweep: &TwoPort) -> Vec<String> {
        let (stated, used) = (sweep.geometry(), self.geometry_for(sweep.geometry()));
        let guide = Fixture::guides_for(sweep.band_hz()).next().filter(|_| used.fixture.is_none());
        let fixture =
            stated.fixture.zip(used.fixture).filter(|(stated, used)| !stated.is_like(*used));
        let thickness_m = stated
            .thickness_m
            .zip(used.thickness_m)
            .filter(|(stated, used)| (stated / used - 1.0).abs() > 0.1);
        let notes = [
            guide.map(|guide| format!("no fixture was set, and the band is that of {guide}; if the specimen was in one, set it")),
            fixture.map(|(stated, used)| format!("the file states {stated}, and {used} was set")),
            thickness_m.map(|(stated, used)| format!("the file states a thickness of {}, and {} was set", in_mm(stated), in_mm(used))),
        ];
        notes.into_iter().flatten().collect()
    }

    /// The file's own, and those that suit a guide's band.
    fn other_fixtures(&self, sweep: &TwoPort) -> impl Iterator<Item = Correction> {
        let used = self.geometry_for(sweep.geometry()).fixture;
        let of_band =
            Fixture::guides_for(sweep.band_hz()).flat_map(|guide| [guide, Fixture::Coaxial]);
        let others = sweep.geometry().fixture.into_iter().chain(of_band);
        others.filter(move |other| !other.is_like(used.unwrap_or_default())).map(move |other| {
            let set = used
                .map_or("no fixture is set".to_owned(), |used| format!("the fixture is {used}"));
            Correction {
                settings: self.clone().fixture(other),
                advice: format!("in {other}, but {set}; set the fixture"),
            }
        })
    }

    /// The file's own, and the same number in another unit.
    fn other_thicknesses(&self, sweep: &TwoPort, before: &Departure) -> Vec<Correction> {
        let Geometry { thickness_m: Some(used), holder_m, .. } =
            self.geometry_for(sweep.geometry())
        else {
            return Vec::new();
        };
        // With empty line around it, a magnetic film passes for a thicker specimen that is not magnetic.
        let fills_holder = holder_m.is_none() && self.empty_holder.is_none();
        let stated = sweep.geometry().thickness_m.filter(|&stated| {
            stated < used
                || fills_holder
                || holder_m.is_some_and(|holder_m| holder_m < 1.1 * stated)
        });
        let could_be_thicker =
            fills_holder && before.median.is_finite() && sweep.band_hz()[1] >= LOSSY_HZ;
        let thinner = UNIT_RATIOS.map(|ratio| used / ratio);
        let thicker =
            UNIT_RATIOS.map(|ratio| used * ratio).into_iter().filter(|_| could_be_thicker);
        let correction = |other: f64| Correction {
            settings: self.clone().thickness_m(other),
            advice: format!(
                "of {}, but the thickness is given as {}; correct it, or its unit",
                in_mm(other),
                in_mm(used)
            ),
        };
        stated.into_iter().chain(thinner).chain(thicker).map(correction).collect()
    }

    /// It is infinite if too few points have a value.
    fn departure(&self, sweep: &TwoPort) -> Departure {
        let material = self.clone().non_magnetic(false).solve(sweep);
        let of_point = |point: &MaterialPoint| {
            let (value, spread) = (point.value.ok()?.permeability, point.uncertainty?.permeability);
            let size = (value.real - 1.0).hypot(value.loss);
            Some((size, size <= UNCERTAINTIES * spread.real.hypot(spread.loss) + SLACK))
        };
        let mut each: Vec<_> =
            material.iter().flat_map(MeasuredMaterial::points).filter_map(of_point).collect();
        if each.len() <= sweep.points().len() / 4 {
            return Departure { median: f64::INFINITY, explained: 0.0 };
        }
        each.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let explained = each.iter().filter(|&&(_, is_explained)| is_explained).count();
        Departure {
            median: each[each.len() / 2].0,
            explained: explained as f64 / each.len() as f64,
        }
    }
}

fn in_mm(metres: f64) -> String {
    format!("{} mm", text::number(1e3 * metres))
}
