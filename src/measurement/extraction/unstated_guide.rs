//! Signs that a sweep came from a waveguide, where nothing says which line it was.
//!
//! Read as if in free space, a guide's non-magnetic specimen shows μ = 1/√(1 - (cut-off/f)²), which is 1.2 to 1.7.

use super::Extraction;
use crate::Result;
use crate::error::error;
use crate::measurement::{MaterialPoint, MeasuredMaterial, TwoPort};
use crate::physics::Fixture;

/// μ counts as 1 within this many uncertainties, and this much more.
const UNCERTAINTIES: f64 = 2.0;
const SLACK: f64 = 0.02;
/// μ is 1 at this share of the points in the guide, and at no more than the rest of them without it.
const MOST: f64 = 0.75;

impl Extraction {
    /// Fails if no fixture is known, and the sweep is that of a non-magnetic specimen only in a standard guide.
    pub(crate) fn check_fixture(&self, sweep: &TwoPort) -> Result<()> {
        let share_in = |fixture: Fixture| {
            let material = self.clone().fixture(fixture).non_magnetic(false).solve(sweep);
            material.map_or(0.0, |material| non_magnetic_share(&material))
        };
        let shown = self.possible_guides(sweep).find(|&(_, guide)| share_in(guide) >= MOST);
        match shown.filter(|_| share_in(Fixture::FreeSpace) <= 1.0 - MOST) {
            None => Ok(()),
            Some((name, _)) => Err(error!(
                InvalidSetting,
                "the sweep is that of a non-magnetic specimen in a {name} waveguide, but no fixture is set; set the fixture"
            )),
        }
    }

    /// A magnetic specimen hides its guide, so a guide's band gets a note.
    pub(super) fn note_of_band(&self, sweep: &TwoPort) -> Option<String> {
        self.possible_guides(sweep).next().map(|(name, _)| {
            format!("no fixture was set, and the band is that of {name}; if the specimen was in a waveguide, set it")
        })
    }

    fn possible_guides(&self, sweep: &TwoPort) -> impl Iterator<Item = (String, Fixture)> {
        let is_open = self.geometry_for(sweep.geometry()).fixture.is_none();
        let points = sweep.points();
        Fixture::guides_for([points[0].frequency_hz, points[points.len() - 1].frequency_hz])
            .filter(move |_| is_open)
    }
}

/// The share of the determined points at which μ is 1.
fn non_magnetic_share(material: &MeasuredMaterial) -> f64 {
    let is_one = |point: &MaterialPoint| {
        let (value, uncertainty) =
            (point.value.ok()?.permeability, point.uncertainty?.permeability);
        Some(
            (value.real - 1.0).hypot(value.loss)
                <= UNCERTAINTIES * uncertainty.real.hypot(uncertainty.loss) + SLACK,
        )
    };
    let verdicts: Vec<_> = material.points().iter().filter_map(is_one).collect();
    verdicts.iter().filter(|&&is_one| is_one).count() as f64 / verdicts.len().max(1) as f64
}
