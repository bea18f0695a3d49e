//! A figure: its panels, its legend, and what a caller can change.

use std::ops::RangeInclusive;
use std::path::Path;

use super::label::shortened;
use super::panel::Panel;
use super::scale::Scale;
use super::series::{Mark, Series};
use super::style::Style;
use super::svg::{Anchor, Rectangle, Svg, width_of};
use crate::Result;
use crate::error::ensure;

/// A panel's size in pixels by default, for a parity plot, and at the least.
const PANEL: [f64; 2] = [520.0, 380.0];
const SQUARE_PANEL: [f64; 2] = [400.0, 400.0];
const LEAST_PANEL: [f64; 2] = [280.0, 220.0];
const LEGEND_ROW: f64 = 20.0;
const LEGEND_KEY: f64 = 42.0;
const CAPTION_HEIGHT: f64 = 26.0;

/// A figure of one or more panels. The setters apply to each panel.
///
/// ```
/// use emishield::{measurement::Sweep, plot};
///
/// let sweep = Sweep::new(&[8.2e9, 12.4e9], &[31.0, 34.0])?;
/// let figure = plot::sweeps([("2 wt% CNT", &sweep)])
///     .size(640, 400)
///     .y_label("EMI SE (dB)")
///     .y_limits(0.0..=40.0)
///     .with_line("Requirement", [(8.2, 20.0), (12.4, 20.0)]);
/// assert!(figure.to_svg()?.contains("Requirement"));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    panels: Vec<Panel>,
    caption: String,
    size: Option<[u32; 2]>,
}

impl Figure {
    pub(super) fn new(panels: Vec<Panel>) -> Self {
        Self { panels, caption: String::new(), size: None }
    }

    pub(super) fn single(title: &str, x: Scale, y: Scale, series: Vec<Series>) -> Self {
        Self::new(vec![Panel { title: title.to_owned(), x, y, series, is_square: false }])
    }

    fn each_panel(mut self, change: impl Fn(&mut Panel)) -> Self {
        self.panels.iter_mut().for_each(change);
        self
    }

    /// Sets a line of text under the figure, such as where the data came from.
    pub fn caption(self, caption: &str) -> Self {
        Self { caption: caption.to_owned(), ..self }
    }

    /// Sets the whole figure's size in pixels, of which 96 make an inch. Text keeps its size, unless it would not fit.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// Sets the title. An empty one leaves none.
    pub fn title(self, title: &str) -> Self {
        self.each_panel(|panel| title.clone_into(&mut panel.title))
    }

    /// Sets the horizontal axis's label.
    pub fn x_label(self, label: &str) -> Self {
        self.each_panel(|panel| label.clone_into(&mut panel.x.label))
    }

    /// Sets the vertical axis's label.
    pub fn y_label(self, label: &str) -> Self {
        self.each_panel(|panel| label.clone_into(&mut panel.y.label))
    }

    /// Sets the horizontal axis's ends, in the unit of its label. What lies outside is cut off.
    pub fn x_limits(self, limits: RangeInclusive<f64>) -> Self {
        self.each_panel(|panel| panel.x.limits = Some([*limits.start(), *limits.end()]))
    }

    /// Sets the vertical axis's ends.
    pub fn y_limits(self, limits: RangeInclusive<f64>) -> Self {
        self.each_panel(|panel| panel.y.limits = Some([*limits.start(), *limits.end()]))
    }

    /// Sets whether each axis is logarithmic where its values are positive and span more than a factor of 20.
    pub fn logarithmic(self, x: bool, y: bool) -> Self {
        self.each_panel(|panel| (panel.x.logarithmic, panel.y.logarithmic) = (x, y))
    }

    /// Adds a line through these points, in the axes' units.
    pub fn with_line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with_series(name, Mark::Line, points.into_iter().collect())
    }

    /// Adds a marker at each of these points.
    pub fn with_points(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with_series(name, Mark::Dots, points.into_iter().collect())
    }

    fn with_series(self, name: &str, mark: Mark, points: Vec<(f64, f64)>) -> Self {
        let style = Style::distinct(self.legend().len().max(1));
        self.each_panel(|panel| panel.series.push(Series::new(name, mark, style, points.clone())))
    }

    /// The SVG document. Names in it stay text, whatever they hold.
    pub fn to_svg(&self) -> Result<String> {
        for [low, high] in
            self.panels.iter().flat_map(|panel| panel.x.limits.into_iter().chain(panel.y.limits))
        {
            ensure!(
                low < high && (high - low).is_finite(),
                InvalidSetting,
                "an axis's limits must be finite and rise, not {low} and {high}"
            );
        }
        ensure!(
            self.size.is_none_or(|size| !size.contains(&0)),
            InvalidSetting,
            "a figure's size must be above 0"
        );
        Ok(self.draw())
    }

    /// Writes the SVG document to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let is_svg =
            path.as_ref().extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
        ensure!(
            is_svg,
            Unsupported,
            "{}: figures are written only as `.svg`",
            path.as_ref().display()
        );
        std::fs::write(&path, self.to_svg()?)
            .map_err(|cause| crate::Error::from(cause).at(path.as_ref().display()))
    }

    fn legend(&self) -> Vec<&Series> {
        self.panels
            .iter()
            .take(1)
            .flat_map(|panel| &panel.series)
            .filter(|series| !series.name.is_empty())
            .collect()
    }

    fn draw(&self) -> String {
        let columns = self.panels.len().clamp(1, 2);
        let rows = self.panels.len().div_ceil(columns).max(1);
        let caption_height = if self.caption.is_empty() { 0.0 } else { CAPTION_HEIGHT };
        let legend = self.legend();
        let entry_width = LEGEND_KEY
            + 12.0
            + legend.iter().map(|series| width_of(&shortened(&series.name))).fold(0.0, f64::max);
        let legend_rows =
            |height: f64| ((height - caption_height) / LEGEND_ROW - 1.5).max(1.0) as usize;
        let legend_width =
            |height: f64| entry_width * legend.len().div_ceil(legend_rows(height)) as f64;
        let page_for = |[width, height]: [f64; 2]| {
            let height = height * rows as f64 + caption_height;
            [
                (width * columns as f64 + legend_width(height)).max(width_of(&self.caption) + 24.0),
                height,
            ]
        };
        let natural = page_for(if self.panels.iter().any(|panel| panel.is_square) {
            SQUARE_PANEL
        } else {
            PANEL
        });
        let shown = self.size.map_or(natural, |size| size.map(f64::from));
        // A page that is too small is drawn larger, and shrunk.
        let least = if self.size.is_some() { page_for(LEAST_PANEL) } else { natural };
        let zoom = (least[0] / shown[0]).max(least[1] / shown[1]).max(1.0);
        let [width, height] = shown.map(|length| length * zoom);

        let mut svg = Svg::new([width, height], shown);
        let panels_width = width - legend_width(height);
        let cell = [panels_width / columns as f64, (height - caption_height) / rows as f64];
        for (place, panel) in self.panels.iter().enumerate() {
            let [left, top] =
                [(place % columns) as f64 * cell[0], (place / columns) as f64 * cell[1]];
            panel.draw(&mut svg, Rectangle { left, top, width: cell[0], height: cell[1] });
        }
        for (place, series) in legend.iter().enumerate() {
            let left = panels_width + (place / legend_rows(height)) as f64 * entry_width;
            let middle = (1.4 + (place % legend_rows(height)) as f64) * LEGEND_ROW;
            series.draw_key(&mut svg, (left + 17.0, middle));
            svg.text(&shortened(&series.name), (left + LEGEND_KEY, middle), Anchor::Start, 0.0);
        }
        svg.text(&self.caption, (12.0, height - caption_height / 2.0), Anchor::Start, 0.0);
        svg.finish()
    }
}
