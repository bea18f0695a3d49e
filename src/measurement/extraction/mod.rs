//! ε and μ from a two-port sweep. `docs/materials.md` gives the method.

mod branch;
mod delay;
mod faces;
mod magnetic;
mod noise;
mod non_magnetic;
mod slips;
mod uncertainty;

use super::{Geometry, MaterialPoint, MeasuredMaterial, TwoPort, Undetermined};
use crate::Result;
use crate::error::{ensure, error};
use crate::physics::{Fixture, not_negative, positive};
use crate::util::text;
use faces::Holder;

/// What a calliper can do, but for a film, where it is this share of the thickness.
const THICKNESS_TOLERANCE_M: f64 = 20e-6;
const FILM_TOLERANCE: f64 = 0.05;
/// A line's electrical length is off by a little at its planes, and by a share along it.
const HOLDER_TOLERANCE_M: f64 = 50e-6;
const LINE_TOLERANCE: f64 = 0.002;
/// What a good calibration and a well-fitting specimen leave in a reflection: about -44 dB.
const CALIBRATION: f64 = 0.006;

/// Settings to extract ε and μ from a specimen's two-port sweep. What is not set is taken from the sweep's file.
///
/// For a sweep that a formula gave, which is exactly reciprocal and smooth, the default uncertainties are 0.
///
/// ```
/// use emishield::io::Export;
/// use emishield::measurement::Extraction;
///
/// // A simulated 2 mm of ε = 12 - 3j and μ = 1.5 - 0.5j, somewhere in a holder of 10 mm.
/// let sweep = Export::parse(
///     "# GHz S RI R 50
///      6 -0.5383 0.2829 -0.3111 -0.4352 -0.3111 -0.4352 -0.3352 0.5073
///      8 -0.3754 0.4899 -0.4446 -0.1508 -0.4446 -0.1508 0.0104 0.6171",
/// )?;
/// let material = Extraction::new().thickness_m(2e-3).holder_m(10e-3).extract(&sweep.two_port()?)?;
///
/// let point = material.points()[1];
/// let (value, uncertainty) = (point.value.unwrap(), point.uncertainty.unwrap());
/// approx::assert_abs_diff_eq!(value.permittivity.real, 12.0, epsilon = 0.01);
/// approx::assert_abs_diff_eq!(value.permeability.loss, 0.5, epsilon = 0.001);
/// assert!(uncertainty.permittivity.real < 0.4);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Extraction {
    pub(crate) geometry: Geometry,
    is_non_magnetic: bool,
    thickness_tolerance_m: Option<f64>,
    holder_tolerance_m: Option<f64>,
    calibration: Option<f64>,
    empty_holder: Option<TwoPort>,
    estimate: Option<f64>,
}

impl Extraction {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the line. The default is one without a cut-off: free space or a coaxial line.
    pub fn fixture(mut self, fixture: Fixture) -> Self {
        self.geometry.fixture = Some(fixture);
        self
    }

    /// Sets the specimen's thickness.
    pub fn thickness_m(mut self, thickness_m: f64) -> Self {
        self.geometry.thickness_m = Some(thickness_m);
        self
    }

    /// Sets the distance between the ports' reference planes. By default the specimen fills it.
    pub fn holder_m(mut self, holder_m: f64) -> Self {
        self.geometry.holder_m = Some(holder_m);
        self
    }

    /// Sets the distance from port 1's plane to the specimen. It is found from the sweep, unless
    /// that is very narrow or lacks S22. Only without S22 must it be exact.
    pub fn offset_m(mut self, offset_m: f64) -> Self {
        self.geometry.offset_m = Some(offset_m);
        self
    }

    /// Takes the holder's length, and its tolerance, from a sweep of it empty.
    pub fn empty_holder(self, sweep: TwoPort) -> Self {
        Self { empty_holder: Some(sweep), ..self }
    }

    /// Takes μ as 1. That is stable at half-wave resonances, and for films and good conductors.
    pub fn non_magnetic(self, is_non_magnetic: bool) -> Self {
        Self { is_non_magnetic, ..self }
    }

    /// Sets the thickness's standard uncertainty. The default is 20 µm, or 5% if that is less.
    pub fn thickness_tolerance_m(self, tolerance_m: f64) -> Self {
        Self { thickness_tolerance_m: Some(tolerance_m), ..self }
    }

    /// Sets that of the holder's length. The default is 50 µm, and 0.2% of the empty line.
    pub fn holder_tolerance_m(self, tolerance_m: f64) -> Self {
        Self { holder_tolerance_m: Some(tolerance_m), ..self }
    }

    /// Sets the standard uncertainty that the calibration and the specimen's fit leave: in a reflection,
    /// and as a share of a transmission. The default is 0.006. A file's own counts where it is larger,
    /// and the noise that the sweep shows is added.
    pub fn calibration_uncertainty(self, uncertainty: f64) -> Self {
        Self { calibration: Some(uncertainty), ..self }
    }

    /// Gives a rough ε′·μ′ at the middle of the sweep, which settles how many wavelengths thick the
    /// specimen is. It is needed only where the points are [ambiguous](Undetermined::Ambiguous).
    pub fn estimate(self, product: f64) -> Self {
        Self { estimate: Some(product), ..self }
    }

    /// The material at each of the sweep's frequencies. A point that the data cannot determine has the reason.
    /// It is an error if the sweep shows that the fixture or the thickness is wrong.
    pub fn extract(&self, sweep: &TwoPort) -> Result<MeasuredMaterial> {
        self.check_for_slips(sweep)?;
        self.solve(sweep)
    }

    /// The same, with the settings taken on trust.
    pub(crate) fn solve(&self, sweep: &TwoPort) -> Result<MeasuredMaterial> {
        let mut notes = self.notes_of_slips(sweep);
        // A sweep that a formula gave has no calibration to doubt, and its lengths are exact.
        let doubt = if noise::is_computed(sweep.points()) { 0.0 } else { 1.0 };
        let holder = self.holder(sweep, doubt, &mut notes)?;
        let calibration = not_negative(
            self.calibration.unwrap_or(doubt * CALIBRATION),
            "the calibration's uncertainty",
        )?;
        let estimate = self.estimate.map(|value| positive(value, "the estimate")).transpose()?;
        let first = sweep.points().partition_point(|point| point.frequency_hz <= holder.cutoff_hz);
        let (evanescent, carried) = sweep.points().split_at(first);
        ensure!(
            !carried.is_empty(),
            InvalidSetting,
            "no frequency is above the fixture's cut-off of {} Hz",
            text::number(holder.cutoff_hz)
        );
        let faces = holder.faces(carried, calibration)?;
        let solutions = if self.is_non_magnetic {
            non_magnetic::solve(&faces, estimate, &mut notes)
        } else {
            magnetic::solve(&faces, estimate, &mut notes)
        };
        let below = evanescent.iter().map(|point| MaterialPoint {
            frequency_hz: point.frequency_hz,
            value: Err(Undetermined::BelowCutoff),
            uncertainty: None,
        });
        let above = faces
            .iter()
            .zip(solutions)
            .map(|(faces, solution)| uncertainty::judge(faces, solution, &holder));
        let mut points: Vec<_> = below.chain(above).collect();
        if uncertainty::is_impossible(&points) {
            notes.push("no material gives most of this sweep; check the fixture, and that the lengths are in metres".to_owned());
            for point in points.iter_mut().filter(|point| point.value.is_ok()) {
                (point.value, point.uncertainty) = (Err(Undetermined::NoSolution), None);
            }
        }
        MeasuredMaterial::of_points(points, notes)
    }

    /// The settings, completed by the file's.
    pub(crate) fn geometry_for(&self, stated: Geometry) -> Geometry {
        Geometry {
            fixture: self.geometry.fixture.or(stated.fixture),
            thickness_m: self.geometry.thickness_m.or(stated.thickness_m),
            holder_m: self.geometry.holder_m.or(stated.holder_m),
            offset_m: self.geometry.offset_m.or(stated.offset_m),
        }
    }

    /// `doubt` scales the default tolerances.
    fn holder(&self, sweep: &TwoPort, doubt: f64, notes: &mut Vec<String>) -> Result<Holder> {
        let Geometry { fixture, thickness_m, mut holder_m, offset_m } =
            self.geometry_for(sweep.geometry());
        let thickness_m = thickness_m.ok_or_else(|| {
            error!(InvalidSetting, "the file does not give the specimen's thickness; set it")
        })?;
        let thickness_m = positive(thickness_m, "the thickness")?;
        fixture.unwrap_or_default().check()?;
        let cutoff_hz = not_negative(fixture.unwrap_or_default().cutoff_hz(), "the cut-off")?;
        if let Some(metres) = holder_m.filter(|&metres| metres > 1.0) {
            notes.push(format!("the holder is {metres} m long; lengths are in metres"));
        }
        let line_m = holder_m.map_or(0.0, |holder_m| (holder_m - thickness_m).max(0.0));
        let mut holder_tolerance_m = doubt * (HOLDER_TOLERANCE_M + LINE_TOLERANCE * line_m);
        if let Some(empty) = &self.empty_holder {
            let length = delay::of_empty_holder(empty, cutoff_hz, holder_m)
                .map_err(|error| error.at("the empty holder"))?;
            notes.push(format!(
                "the empty holder is {} ± {} mm long",
                text::number(1e3 * length.metres),
                text::statistic(1e3 * length.misfit_m)
            ));
            holder_m = Some(length.metres);
            holder_tolerance_m = length.misfit_m;
        }
        let holder_tolerance_m = not_negative(
            self.holder_tolerance_m.unwrap_or(holder_tolerance_m),
            "the holder's tolerance",
        )?;
        let thickness_tolerance_m = self
            .thickness_tolerance_m
            .unwrap_or(doubt * THICKNESS_TOLERANCE_M.min(FILM_TOLERANCE * thickness_m));
        let empty_m = holder_m
            .map(|holder_m| positive(holder_m, "the holder's length"))
            .transpose()?
            .map(|holder_m| holder_m - thickness_m);
        // A measured length may fall short of a specimen that fills the holder.
        let slack_m = if self.empty_holder.is_some() { 0.01 * thickness_m } else { 0.0 }
            + 3.0 * holder_tolerance_m.max(HOLDER_TOLERANCE_M);
        ensure!(
            empty_m.is_none_or(|empty_m| empty_m >= -slack_m),
            InvalidSetting,
            "the specimen, of {thickness_m} m, is thicker than its holder, of {} m",
            holder_m.unwrap_or_default()
        );
        let offset_m = offset_m.map(|offset_m| not_negative(offset_m, "the offset")).transpose()?;
        ensure!(
            empty_m.is_some() || offset_m.is_none_or(|offset_m| offset_m == 0.0),
            InvalidSetting,
            "a specimen at an offset does not fill its holder; set the holder's length"
        );
        ensure!(
            offset_m.zip(holder_m).is_none_or(|(offset_m, holder_m)| offset_m <= holder_m),
            InvalidSetting,
            "the offset is past the end of the holder; lengths are in metres"
        );
        Ok(Holder {
            cutoff_hz,
            thickness_m,
            empty_m,
            offset_m,
            thickness_tolerance_m: not_negative(
                thickness_tolerance_m,
                "the thickness's tolerance",
            )?,
            holder_tolerance_m,
        })
    }
}
