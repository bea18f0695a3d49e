//! Colours, dashes and markers that tell series apart, in print and for colour-blind readers.

use std::f64::consts::TAU;

use super::svg::{Colour, Outline, Svg};

/// Okabe and Ito's colours, without the yellow that fades on white.
const PALETTE: [[u8; 3]; 7] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [0, 0, 0],
];
/// Van der Walt and Smith's viridis, at nine even steps.
const VIRIDIS: [[u8; 3]; 9] = [
    [68, 1, 84],
    [71, 45, 123],
    [59, 82, 139],
    [44, 114, 142],
    [33, 145, 140],
    [40, 174, 128],
    [94, 201, 98],
    [173, 220, 48],
    [253, 231, 37],
];
const DASHES: [&str; 5] = ["", "7 4", "2 3", "9 3 2 3", "14 4"];
pub(super) const BLACK: Colour = Colour([0, 0, 0]);
pub(super) const GREY: Colour = Colour([110, 110, 110]);
const WHITE: Colour = Colour([255, 255, 255]);

pub(super) fn colour(index: usize) -> Colour {
    Colour(PALETTE[index % PALETTE.len()])
}

/// From dark at 0 to pale at 1.
pub(super) fn viridis(share: f64) -> Colour {
    let place = share.clamp(0.0, 1.0) * (VIRIDIS.len() - 1) as f64;
    let [below, above] =
        [place.floor(), place.ceil()].map(|step| VIRIDIS[step as usize].map(f64::from));
    Colour(std::array::from_fn(|channel| {
        (below[channel] + place.fract() * (above[channel] - below[channel])).round() as u8
    }))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style {
    pub(super) colour: Colour,
    pub(super) dashes: &'static str,
    /// Four shapes, filled and then open.
    marker: usize,
}

impl Style {
    pub(super) const GUIDE: Self = Self { colour: GREY, dashes: DASHES[1], marker: 0 };

    pub(super) fn plain(colour: Colour) -> Self {
        Self { colour, dashes: "", marker: 0 }
    }

    /// Seven colours, eight markers and five dashes make 280 styles, and no two of the first 56 share a colour and a marker.
    pub(super) fn distinct(index: usize) -> Self {
        Self {
            colour: colour(index),
            dashes: DASHES[index / PALETTE.len() % DASHES.len()],
            marker: index % 8,
        }
    }

    /// The same colour, for another of several lines.
    pub(super) fn varied(self, index: usize) -> Self {
        Self { dashes: DASHES[index % DASHES.len()], marker: index % 8, ..self }
    }

    pub(super) fn draw_markers(
        self,
        svg: &mut Svg,
        centres: impl Iterator<Item = (f64, f64)> + Clone,
    ) {
        let outline = || {
            centres
                .clone()
                .fold(Outline::default(), |outline, centre| self.marker_at(outline, centre))
        };
        if self.marker < 4 {
            svg.fill(outline(), self.colour, 0.85);
        } else {
            svg.fill(outline(), WHITE, 1.0);
            svg.stroke(outline(), self.colour, 1.2, "");
        }
    }

    /// A circle, a square, a triangle or a diamond.
    fn marker_at(self, outline: Outline, (x, y): (f64, f64)) -> Outline {
        let (corners, first_turn) = match self.marker % 4 {
            0 => return outline.circle((x, y), 3.25),
            1 => (4, 0.125),
            2 => (3, 0.0),
            _ => (4, 0.0),
        };
        outline.polygon((0..corners).map(|corner| {
            let (sine, cosine) =
                (TAU * (first_turn + f64::from(corner) / f64::from(corners))).sin_cos();
            (x + 4.4 * sine, y - 4.4 * cosine)
        }))
    }
}
