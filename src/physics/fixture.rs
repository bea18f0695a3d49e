//! What holds a specimen while it is measured.

use super::Incidence;

/// The line in which a specimen was measured.
///
/// A waveguide's wave meets the specimen at an angle, so the same slab shields more there than
/// as a wall in free space.
///
/// ```
/// use emishield::physics::{Fixture, Layer, Stack};
///
/// let sheet = Stack::new([Layer::sheet(10.0)]);
/// let in_guide = sheet.clone().incidence(Fixture::WR90.incidence());
/// assert!(in_guide.se_db(8.2e9)? > sheet.se_db(8.2e9)? + 4.0);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Fixture {
    /// Between antennas, with the wave head on.
    #[default]
    FreeSpace,
    /// A coaxial line, whose wave acts as that of free space does.
    Coaxial,
    /// A rectangular waveguide in its TE₁₀ mode.
    Waveguide {
        /// The empty guide's cut-off.
        cutoff_hz: f64,
    },
}

impl Fixture {
    /// The X-band guide, 22.86 mm wide, for 8.2 to 12.4 GHz.
    pub const WR90: Self = Self::Waveguide { cutoff_hz: super::LIGHT_SPEED / (2.0 * 22.86e-3) };

    /// How the fixture's wave arrives at the specimen.
    pub fn incidence(self) -> Incidence {
        match self {
            Self::FreeSpace | Self::Coaxial => Incidence::Normal,
            Self::Waveguide { cutoff_hz } => Incidence::Waveguide { cutoff_hz },
        }
    }

    /// Whether a specimen shields here as a wall of it does.
    pub(crate) fn acts_as_free_space(self) -> bool {
        self.incidence() == Incidence::Normal
    }
}
