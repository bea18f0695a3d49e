//! The few elements of SVG that figures are made of.

use std::fmt::{self, Write};

use crate::util::text::printable;

pub(super) const FONT_SIZE: f64 = 14.0;
/// The longest text that is drawn, in letters.
const LONGEST: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Colour(pub(super) [u8; 3]);

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub(super) left: f64,
    pub(super) top: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

/// The data of a `path` element.
#[derive(Default)]
pub(super) struct Outline(String);

impl Outline {
    /// Adds a line through these points. Those within a quarter of a pixel of the last are left out.
    pub(super) fn through(mut self, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut last: Option<(f64, f64)> = None;
        for (x, y) in points {
            if last.is_none_or(|last| (x - last.0).abs().max((y - last.1).abs()) >= 0.25) {
                self.0 += &format!("{}{x:.2} {y:.2}", if last.is_some() { 'L' } else { 'M' });
                last = Some((x, y));
            }
        }
        self
    }

    pub(super) fn polygon(self, corners: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let open = self.through(corners).0;
        Self(if open.is_empty() { open } else { open + "Z" })
    }

    pub(super) fn rectangle(self, [(x0, y0), (x1, y1)]: [(f64, f64); 2]) -> Self {
        Self(self.0 + &format!("M{x0:.2} {y0:.2}H{x1:.2}V{y1:.2}H{x0:.2}Z"))
    }

    pub(super) fn circle(self, (x, y): (f64, f64), radius: f64) -> Self {
        Self(
            self.0
                + &format!(
                    "M{0:.2} {y:.2}a{radius} {radius} 0 1 0 -{1} 0a{radius} {radius} 0 1 0 {1} 0Z",
                    x + radius,
                    2.0 * radius
                ),
        )
    }
}

/// Where a text lies beside its point.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// About how wide a text is drawn.
pub(super) fn width_of(text: &str) -> f64 {
    let width = |letter: char| {
        if letter > '\u{2e80}' {
            1.0
        } else if letter.is_uppercase() {
            0.72
        } else {
            0.62
        }
    };
    FONT_SIZE * text.chars().take(LONGEST).map(width).sum::<f64>()
}

pub(super) struct Svg(String);

impl Svg {
    /// A white page, drawn at one size and shown at another.
    pub(super) fn new([width, height]: [f64; 2], [shown_width, shown_height]: [f64; 2]) -> Self {
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{shown_width:.0}\" height=\"{shown_height:.0}\" viewBox=\"0 0 {width:.1} {height:.1}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{FONT_SIZE}\" stroke-linejoin=\"round\">\n\
             <rect width=\"{width:.1}\" height=\"{height:.1}\" fill=\"#fff\"/>\n"
        ))
    }

    pub(super) fn finish(self) -> String {
        self.0 + "</svg>\n"
    }

    fn add(&mut self, element: fmt::Arguments<'_>) {
        writeln!(self.0, "{element}").expect("a string takes any text");
    }

    /// Draws only inside an area.
    pub(super) fn clipped(
        &mut self,
        Rectangle { left, top, width, height }: Rectangle,
        draw: impl FnOnce(&mut Self),
    ) {
        self.add(format_args!(
            "<svg x=\"{left:.2}\" y=\"{top:.2}\" width=\"{width:.2}\" height=\"{height:.2}\" viewBox=\"{left:.2} {top:.2} {width:.2} {height:.2}\" overflow=\"hidden\">"
        ));
        draw(self);
        self.add(format_args!("</svg>"));
    }

    /// `dashes` is empty for a solid line.
    pub(super) fn stroke(
        &mut self,
        Outline(path): Outline,
        colour: Colour,
        width: f64,
        dashes: &str,
    ) {
        let dashes = if dashes.is_empty() {
            String::new()
        } else {
            format!(" stroke-dasharray=\"{dashes}\"")
        };
        self.add(format_args!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"{dashes}/>"));
    }

    pub(super) fn fill(&mut self, Outline(path): Outline, colour: Colour, opacity: f64) {
        self.add(format_args!("<path d=\"{path}\" fill=\"{colour}\" fill-opacity=\"{opacity}\"/>"));
    }

    /// Text whose middle is at the point's height, turned anticlockwise about it.
    pub(super) fn text(&mut self, text: &str, (x, y): (f64, f64), anchor: Anchor, angle_deg: f64) {
        if text.is_empty() {
            return;
        }
        let escaped = printable(text, LONGEST)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;");
        let turned = if angle_deg == 0.0 {
            String::new()
        } else {
            format!(" transform=\"rotate({} {x:.2} {y:.2})\"", -angle_deg)
        };
        let shown = with_subscripts(&escaped);
        // Some programs centre each part of a text by itself, so one with subscripts is placed by its start.
        let (x, anchor, spoken) = if shown == escaped {
            (x, ["start", "middle", "end"][anchor as usize], String::new())
        } else {
            (
                x - 0.4 * width_of(text) * f64::from(anchor as u8),
                "start",
                format!(" aria-label=\"{escaped}\""),
            )
        };
        let baseline = y + 0.35 * FONT_SIZE;
        self.add(format_args!("<text x=\"{x:.2}\" y=\"{baseline:.2}\" text-anchor=\"{anchor}\"{turned}{spoken}>{shown}</text>"));
    }
}

/// Lowers the last letter of `SE_T` and `δ_ε`.
fn with_subscripts(text: &str) -> String {
    ["SE_T", "SE_R", "SE_A", "δ_ε", "δ_μ"].iter().fold(text.to_owned(), |text, symbol| {
        let (base, index) = symbol.split_once('_').expect("each has an underscore");
        text.replace(
            symbol,
            &format!("{base}<tspan dy=\"4\" font-size=\"10\">{index}</tspan><tspan dy=\"-4\">\u{200b}</tspan>"),
        )
    })
}
