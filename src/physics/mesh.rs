//! A square mesh of round wires, bonded where they cross.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use super::wave::{Wave, square_root};
use super::{VACUUM_IMPEDANCE, positive};
use crate::Result;
use crate::error::ensure;
use crate::util::text;

/// A thicker wire, as a share of the pitch, no longer carries its current evenly round it.
const THICKEST: f64 = 0.1;
/// At 1, a diffracted wave leaves the mesh. The sheet fails well before that.
const NEAREST_TO_DIFFRACTION: f64 = 0.5;
/// The orders of the Floquet sum that are added one by one, and Σ 1/m³ over the rest.
const ORDERS: u8 = 4;
const TAIL: f64 = 0.024_395;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mesh {
    pub(crate) pitch_m: f64,
    pub(crate) radius_m: f64,
    pub(crate) conductivity_s_per_m: f64,
}

impl Mesh {
    /// Its impedance as a sheet, in ohms, between two media with these values of Re εμ.
    pub(super) fn impedance(self, wave: &Wave, media: [f64; 2]) -> Result<Complex64> {
        let pitch_m = positive(self.pitch_m, "the pitch")?;
        let radius_m = positive(self.radius_m, "the wires' radius")?;
        ensure!(
            self.conductivity_s_per_m > 0.0,
            InvalidData,
            "the wires' conductivity must be above 0, not {}",
            self.conductivity_s_per_m
        );
        ensure!(
            radius_m <= THICKEST * pitch_m * (1.0 + 1e-12),
            Declined,
            "the mesh's model is for thin wires, and this radius is over a tenth of the pitch"
        );
        let waves_per_pitch = wave.wavenumber * pitch_m / TAU;
        let along = waves_per_pitch * wave.sine_squared.sqrt();
        let densest = waves_per_pitch * media[0].max(media[1]).sqrt();
        ensure!(
            densest + along <= NEAREST_TO_DIFFRACTION,
            Declined,
            "the mesh's pitch is {} of the wavelength around it, and its model ends at {}",
            text::statistic(densest),
            text::statistic(NEAREST_TO_DIFFRACTION * densest / (densest + along))
        );
        let medium = media[0].midpoint(media[1]);
        let across = waves_per_pitch * waves_per_pitch * medium;
        let order = |order: f64| {
            [order - along, order + along]
                .map(|shifted| 0.5 / (shifted * shifted - across).sqrt())
                .iter()
                .sum::<f64>()
                - 1.0 / order
        };
        let floquet = (1..=ORDERS).map(f64::from).map(order).sum::<f64>()
            + TAIL * (across / 2.0 + along * along);
        let slant =
            if wave.transverse_magnetic { 1.0 - wave.sine_squared / (2.0 * medium) } else { 1.0 };
        let reactance = VACUUM_IMPEDANCE
            * waves_per_pitch
            * ((pitch_m / (TAU * radius_m)).ln() + floquet)
            * slant;

        // A wire's impedance goes from its resistance to that of its skin.
        let resistance = 1.0 / (PI * radius_m * radius_m * self.conductivity_s_per_m);
        let skin_squared = wave.wavenumber * VACUUM_IMPEDANCE
            / (self.conductivity_s_per_m * (TAU * radius_m).powi(2));
        Ok(pitch_m * square_root(Complex64::new(resistance * resistance, skin_squared))
            + Complex64::new(0.0, reactance))
    }
}
