//! One pair of axes, with its series.

use super::scale::Scale;
use super::series::Series;
use super::style::BLACK;
use super::svg::{Anchor, FONT_SIZE, Outline, Rectangle, Svg, width_of};

const TICK: f64 = 5.0;
/// The room that a tick wants along each axis.
const TICK_SPACING: [f64; 2] = [55.0, 34.0];
const LINE: f64 = 1.6 * FONT_SIZE;
/// Names that do not fit side by side are turned by this.
const SLANT_DEG: f64 = 45.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) x: Scale,
    pub(super) y: Scale,
    pub(super) series: Vec<Series>,
    /// Whether both axes have one range and one length, as a parity plot's do.
    pub(super) is_square: bool,
}

impl Panel {
    pub(super) fn draw(&self, svg: &mut Svg, area: Rectangle) {
        let points = || self.series.iter().flat_map(Series::points);
        let both = || points().flat_map(|(x, y)| [x, y]).filter(|_| self.is_square);
        let x = self.x.fitted(points().map(|(x, _)| x).chain(both()));
        let y = self.y.fitted(points().map(|(_, y)| y).chain(both()));
        let y_count = (area.height - 4.0 * LINE) / TICK_SPACING[1];
        let x_count =
            if self.is_square { y_count } else { (area.width - 4.0 * LINE) / TICK_SPACING[0] };
        let widest = |ticks: &[(f64, String)]| {
            ticks.iter().map(|(_, text)| width_of(text)).fold(0.0, f64::max)
        };
        let y_ticks = y.ticks(y_count);
        let x_ticks = x.ticks(x_count);

        let inner_width = area.width - widest(&y_ticks) - 3.0 * LINE;
        let is_slanted = (widest(&x_ticks) + TICK) * x_ticks.len() as f64 > inner_width;
        let slant = if is_slanted { widest(&x_ticks) * SLANT_DEG.to_radians().sin() } else { 0.0 };
        let left = (widest(&y_ticks) + 2.0 * LINE)
            .max(slant - 0.5 * inner_width / x_ticks.len().max(1) as f64);
        let top = if self.title.is_empty() { 0.7 * LINE } else { 1.5 * LINE };
        let mut frame = Rectangle {
            left: area.left + left,
            top: area.top + top,
            width: (area.width - left - LINE).max(LINE),
            height: (area.height - top - 2.4 * LINE - slant).max(LINE),
        };
        if self.is_square {
            frame.width = frame.width.min(frame.height);
            frame.height = frame.width;
        }
        let Rectangle { left, top, width, height } = frame;
        let bottom = top + height;

        let place =
            |(own_x, own_y)| (left + width * x.share(own_x), bottom - height * y.share(own_y));
        svg.clipped(frame, |svg| {
            self.series
                .iter()
                .enumerate()
                .for_each(|(order, series)| series.draw(svg, place, order))
        });
        let mut axes = Outline::default().rectangle([(left, top), (left + width, bottom)]);
        for (share, text) in &x_ticks {
            let along = left + width * share;
            axes = axes.through([(along, bottom), (along, bottom + TICK)]);
            let (anchor, angle_deg) =
                if is_slanted { (Anchor::End, SLANT_DEG) } else { (Anchor::Middle, 0.0) };
            svg.text(text, (along, bottom + 0.7 * LINE), anchor, angle_deg);
        }
        for (share, text) in &y_ticks {
            let along = bottom - height * share;
            axes = axes.through([(left, along), (left - TICK, along)]);
            svg.text(text, (left - 1.6 * TICK, along), Anchor::End, 0.0);
        }
        svg.stroke(axes, BLACK, 1.0, "");
        svg.text(&self.title, (left + width / 2.0, top - 0.7 * LINE), Anchor::Middle, 0.0);
        svg.text(
            &self.x.label,
            (left + width / 2.0, bottom + 1.7 * LINE + slant),
            Anchor::Middle,
            0.0,
        );
        svg.text(
            &self.y.label,
            (left - widest(&y_ticks) - 1.2 * LINE, top + height / 2.0),
            Anchor::Middle,
            90.0,
        );
    }
}
