//! Panels of series, and how they are drawn.

use std::collections::HashSet;
use std::path::Path;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::scale::Scale;
use crate::Result;
use crate::error::error;
use crate::util::text::printable;

/// Okabe and Ito's colours, without the yellow that fades on white.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
pub(super) const GREY: RGBColor = RGBColor(110, 110, 110);
const FONT: &str = "sans-serif";
const PANEL_SIZE: (u32, u32) = (480, 380);
const LEGEND_WIDTH: u32 = 190;
const LEGEND_ENTRIES: usize = 14;

pub(super) fn colour(index: usize) -> RGBColor {
    PALETTE[index % PALETTE.len()]
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Dots,
    Line,
    DottedLine,
    Dashes,
    Ring,
    Bar,
}

#[derive(Clone, Debug)]
pub(super) struct Series {
    /// A series without a name is not in the legend.
    name: String,
    mark: Mark,
    colour: RGBColor,
    points: Vec<(f64, f64)>,
}

impl Series {
    pub(super) fn new(
        name: impl Into<String>,
        mark: Mark,
        colour: RGBColor,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self {
            name: name.into(),
            mark,
            colour,
            points: points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) x: Scale,
    pub(super) y: Scale,
    pub(super) series: Vec<Series>,
}

/// A figure of one or more panels.
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    panels: Vec<Panel>,
    caption: String,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Figure {
    pub(super) fn new(panels: Vec<Panel>) -> Self {
        Self { panels, caption: String::new() }
    }

    pub(super) fn single(title: &str, x: Scale, y: Scale, series: Vec<Series>) -> Self {
        Self::new(vec![Panel { title: title.to_owned(), x, y, series }])
    }

    /// Sets a line of text under the figure, such as where the data came from.
    pub fn caption(self, caption: &str) -> Self {
        Self { caption: caption.to_owned(), ..self }
    }

    /// The SVG document. Names in it stay text, whatever they hold.
    pub fn to_svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg)
            .map_err(|cause| error!(Numerical, "the figure cannot be drawn: {cause}"))?;
        Ok(svg)
    }

    /// Writes the SVG document to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let is_svg =
            path.as_ref().extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
        crate::error::ensure!(
            is_svg,
            Unsupported,
            "{}: figures are written only as `.svg`",
            path.as_ref().display()
        );
        std::fs::write(&path, self.to_svg()?)
            .map_err(|cause| crate::Error::from(cause).at(path.as_ref().display()))
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let columns = self.panels.len().clamp(1, 2);
        let rows = self.panels.len().div_ceil(columns).max(1);
        let named: Vec<_> = self
            .panels
            .iter()
            .take(1)
            .flat_map(|panel| &panel.series)
            .filter(|series| !series.name.is_empty())
            .collect();
        let width = if columns == 1 { PANEL_SIZE.0 * 4 / 3 } else { PANEL_SIZE.0 * 2 };
        let height = PANEL_SIZE.1 * rows as u32;
        let size = (
            width + if named.is_empty() { 0 } else { LEGEND_WIDTH },
            height + if self.caption.is_empty() { 0 } else { 26 },
        );
        let root = SVGBackend::with_string(svg, size).into_drawing_area();
        root.fill(&WHITE)?;
        for (panel, area) in self.panels.iter().zip(
            root.split_horizontally(width)
                .0
                .split_vertically(height)
                .0
                .split_evenly((rows, columns)),
        ) {
            panel.draw(&area)?;
        }
        for (series, y) in named.iter().take(LEGEND_ENTRIES).zip((50..).step_by(21)) {
            let x = width as i32;
            let style = ShapeStyle::from(series.colour).stroke_width(2);
            match series.mark {
                Mark::Dots => root.draw(&Circle::new((x + 9, y), 4, style.filled()))?,
                Mark::Ring => root.draw(&Circle::new((x + 9, y), 6, style))?,
                Mark::Dashes => {
                    root.draw(&DashedPathElement::new([(x, y), (x + 18, y)], 5, 4, style))?
                }
                _ => root.draw(&PathElement::new([(x, y), (x + 18, y)], style))?,
            }
            root.draw(&Text::new(printable(&series.name, 24), (x + 24, y - 6), (FONT, 15)))?;
        }
        root.draw(&Text::new(
            printable(&self.caption, 110),
            (12, height as i32 + 4),
            (FONT, 15).into_font().color(&GREY),
        ))?;
        root.present()
    }
}

impl Panel {
    fn draw(&self, area: &Area<'_>) -> Drawn {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = self.x.fitted(points().map(|point| point.0));
        let y = self.y.fitted(points().map(|point| point.1));
        let longest_name = y.names.iter().map(|name| name.chars().count().min(24) as u32).max();
        let mut chart = ChartBuilder::on(area)
            .caption(printable(&self.title, 70), (FONT, 19))
            .margin(14)
            .x_label_area_size(46)
            .y_label_area_size(longest_name.map_or(64, |letters| 34 + 7 * letters))
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .x_labels(8)
            .y_labels(8)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17))
            .x_desc(printable(&x.label, 60))
            .y_desc(printable(&y.label, 45))
            .draw()?;
        for Series { mark, colour, points, .. } in &self.series {
            let style = ShapeStyle::from(colour).stroke_width(2);
            let mut points = points.clone();
            if *mark == Mark::Dots {
                // Dots that would fall on one another are drawn once, which bounds the file's size.
                let mut taken = HashSet::new();
                points.retain(|point| {
                    taken.insert(
                        [x.share(point.0), y.share(point.1)].map(|share| (250.0 * share) as i32),
                    )
                });
            }
            points.dedup_by_key(|point| chart.backend_coord(point));
            let dots =
                || points.iter().map(|&point| Circle::new(point, 3, colour.mix(0.75).filled()));
            let path = |width| [PathElement::new(points.clone(), style.stroke_width(width))];
            match mark {
                Mark::Line | Mark::DottedLine => chart.draw_series(path(2))?,
                Mark::Bar => chart.draw_series(path(16))?,
                Mark::Dashes => chart.draw_series([DashedPathElement::new(
                    points.clone(),
                    5,
                    4,
                    style.stroke_width(1),
                )])?,
                Mark::Ring => {
                    chart.draw_series(points.iter().map(|&point| Circle::new(point, 7, style)))?
                }
                Mark::Dots => chart.draw_series(dots())?,
            };
            if *mark == Mark::DottedLine {
                chart.draw_series(dots())?;
            }
        }
        Ok(())
    }
}
