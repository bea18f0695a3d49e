//! What holds a specimen while it is measured.

use std::fmt;
use std::str::FromStr;

use super::{Incidence, LIGHT_SPEED};
use crate::error::{ensure, error};
use crate::util::text;

/// The EIA's guides: each one's number, and its width in thousandths of an inch.
const GUIDES: [(u16, u16); 28] = [
    (2300, 23_000),
    (2100, 21_000),
    (1500, 15_000),
    (1150, 11_500),
    (975, 9750),
    (770, 7700),
    (650, 6500),
    (510, 5100),
    (430, 4300),
    (340, 3400),
    (284, 2840),
    (229, 2290),
    (187, 1872),
    (159, 1590),
    (137, 1372),
    (112, 1122),
    (90, 900),
    (75, 750),
    (62, 622),
    (51, 510),
    (42, 420),
    (34, 340),
    (28, 280),
    (22, 224),
    (19, 188),
    (15, 148),
    (12, 122),
    (10, 100),
];

/// The line in which a specimen was measured.
///
/// A waveguide's wave meets the specimen at an angle, so the same slab shields more there than
/// as a wall in free space. It parses from `free space`, `coax`, or a guide's name from `WR-10` to `WR-2300`.
///
/// ```
/// use emishield::physics::{Fixture, Layer, Stack};
///
/// let sheet = Stack::new([Layer::sheet(10.0)]);
/// let in_guide = sheet.clone().incidence(Fixture::WR90.incidence());
/// assert!(in_guide.se_db(8.2e9)? > sheet.se_db(8.2e9)? + 4.0);
/// assert_eq!("WR-90".parse(), Ok(Fixture::WR90));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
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
    pub const WR90: Self = Self::guide(900);

    const fn guide(width_mil: u16) -> Self {
        Self::Waveguide { cutoff_hz: LIGHT_SPEED / (2.0 * (width_mil as f64 * 25.4 / 1e6)) }
    }

    /// The standard guides that a sweep of this band could have come from. The band is
    /// most of a guide's recommended one, which runs from about 1.25 to 1.9 times its cut-off.
    pub(crate) fn guides_for([least_hz, greatest_hz]: [f64; 2]) -> impl Iterator<Item = Self> {
        GUIDES.iter().map(|&(_, width_mil)| Self::guide(width_mil)).filter(move |guide| {
            (1.1..1.4).contains(&(least_hz / guide.cutoff_hz()))
                && (1.7..2.0).contains(&(greatest_hz / guide.cutoff_hz()))
        })
    }

    /// Whether their waves are the same, but for the rounding of a cut-off.
    pub(crate) fn is_like(self, other: Self) -> bool {
        (self.cutoff_hz() - other.cutoff_hz()).abs() <= 0.002 * self.cutoff_hz()
    }

    /// 0 for a line that has none.
    pub(crate) fn cutoff_hz(self) -> f64 {
        match self {
            Self::FreeSpace | Self::Coaxial => 0.0,
            Self::Waveguide { cutoff_hz } => cutoff_hz,
        }
    }

    /// Refuses a cut-off that can only have been meant in gigahertz or megahertz.
    pub(crate) fn check(self) -> crate::Result<()> {
        let cutoff_hz = self.cutoff_hz();
        ensure!(
            !(cutoff_hz > 0.0 && cutoff_hz < 1e6),
            InvalidSetting,
            "no waveguide has a cut-off of {cutoff_hz} Hz; give it in hertz, as 6.557e9"
        );
        Ok(())
    }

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

impl fmt::Display for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standard = GUIDES.iter().find(|&&(_, width_mil)| Self::guide(width_mil).is_like(*self));
        match (self, standard) {
            (Self::FreeSpace, _) => f.write_str("free space"),
            (Self::Coaxial, _) => f.write_str("a coaxial line"),
            (_, Some((number, _))) => write!(f, "a WR-{number} waveguide"),
            _ => write!(
                f,
                "a waveguide with a cut-off of {} GHz",
                text::number(self.cutoff_hz() / 1e9)
            ),
        }
    }
}

impl FromStr for Fixture {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        let key = name.to_lowercase().replace([' ', '-', '_'], "");
        let guide = || GUIDES.iter().find(|(number, _)| key == format!("wr{number}"));
        match &*key {
            "freespace" => Ok(Self::FreeSpace),
            "coax" | "coaxial" => Ok(Self::Coaxial),
            _ => guide().map(|&(_, width_mil)| Self::guide(width_mil)).ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "{} is not `free space`, `coax` or a standard guide such as `WR-90`",
                    text::quoted(name)
                )
            }),
        }
    }
}
