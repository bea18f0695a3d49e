//! What is drawn inside a panel's axes.

use std::collections::HashSet;

use super::style::Style;
use super::svg::{Outline, Svg};

/// The markers along a line of many points.
const MARKERS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Dots,
    Line,
    /// A line with a marker at each point, or at a few if there are many.
    MarkedLine,
    Ring,
    /// Each two points are opposite corners.
    Boxes,
    /// Each two points are the lower and the upper edge at one place.
    Band,
}

#[derive(Clone, Debug)]
pub(super) struct Series {
    /// A series without a name is not in the legend.
    pub(super) name: String,
    mark: Mark,
    style: Style,
    /// One that is not finite leaves a gap.
    points: Vec<(f64, f64)>,
}

fn is_finite(&(x, y): &(f64, f64)) -> bool {
    x.is_finite() && y.is_finite()
}

impl Series {
    pub(super) const GAP: (f64, f64) = (f64::NAN, f64::NAN);

    pub(super) fn new(
        name: impl Into<String>,
        mark: Mark,
        style: Style,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self { name: name.into(), mark, style, points: points.into_iter().collect() }
    }

    pub(super) fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().copied().filter(is_finite)
    }

    /// `place` takes a point to the page. `order` staggers the markers of lines that lie on one another.
    pub(super) fn draw(
        &self,
        svg: &mut Svg,
        place: impl Fn((f64, f64)) -> (f64, f64),
        order: usize,
    ) {
        let Style { colour, dashes, .. } = self.style;
        let placed: Vec<_> = self
            .points
            .iter()
            .map(|point| if is_finite(point) { place(*point) } else { Self::GAP })
            .collect();
        let runs = || placed.split(|point| !is_finite(point)).filter(|run| !run.is_empty());
        let all = || placed.iter().copied().filter(is_finite);
        match self.mark {
            Mark::Dots => {
                // Dots that would fall on one another are drawn once, which bounds the file's size.
                let mut taken = HashSet::new();
                let dots: Vec<_> = all()
                    .filter(|&(x, y)| taken.insert([x, y].map(|pixels| (pixels / 2.0) as i32)))
                    .collect();
                self.style.draw_markers(svg, dots.into_iter());
            }
            Mark::Line | Mark::MarkedLine => {
                svg.stroke(
                    runs().fold(Outline::default(), |outline, run| {
                        outline.through(run.iter().copied())
                    }),
                    colour,
                    1.6,
                    dashes,
                );
                let alone =
                    runs().filter(|run| run.len() == 1).map(|run| run[0]).take(10 * MARKERS);
                let step = if placed.len() > 2 * MARKERS { placed.len() / MARKERS } else { 1 };
                let spaced = all()
                    .skip(step * (order * 3 % 8) / 8)
                    .step_by(step)
                    .filter(|_| self.mark == Mark::MarkedLine);
                self.style.draw_markers(svg, alone.chain(spaced).collect::<Vec<_>>().into_iter());
            }
            Mark::Ring => svg.stroke(
                all().fold(Outline::default(), |outline, centre| outline.circle(centre, 7.0)),
                colour,
                1.6,
                "",
            ),
            Mark::Boxes => {
                let boxes = runs()
                    .flat_map(|run| run.as_chunks().0)
                    .fold(Outline::default(), |outline, &corners| outline.rectangle(corners));
                svg.fill(boxes, colour, 1.0);
            }
            Mark::Band => {
                let around = |outline: Outline, run: &[(f64, f64)]| {
                    outline
                        .polygon(run.iter().step_by(2).chain(run.iter().rev().step_by(2)).copied())
                };
                svg.fill(runs().fold(Outline::default(), around), colour, 0.2);
            }
        }
    }

    /// Its sample in a legend, about a point.
    pub(super) fn draw_key(&self, svg: &mut Svg, (x, y): (f64, f64)) {
        let points = match self.mark {
            Mark::Dots | Mark::Ring => vec![(x, y)],
            Mark::Line | Mark::MarkedLine => vec![(x - 15.0, y), (x + 15.0, y)],
            Mark::Boxes => vec![(x - 10.0, y - 7.0), (x + 10.0, y + 7.0)],
            Mark::Band => vec![
                (x - 10.0, y + 7.0),
                (x - 10.0, y - 7.0),
                (x + 10.0, y + 7.0),
                (x + 10.0, y - 7.0),
            ],
        };
        let mark = if self.mark == Mark::MarkedLine { Mark::Line } else { self.mark };
        Self::new("", mark, self.style, points).draw(svg, |point| point, 0);
        if self.mark == Mark::MarkedLine {
            self.style.draw_markers(svg, [(x, y)].into_iter());
        }
    }
}
