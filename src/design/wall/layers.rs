//! Putting a wall together.

use std::ops::RangeInclusive;

use super::{Kind, Part, Wall};
use crate::Result;
use crate::dataset::{Column, Schema};
use crate::error::{ensure, error};
use crate::model::{Domain, Model, Predict, Total};
use crate::physics::{Layer, Permittivity, Relative};
use crate::slab::Slab;
use crate::util::text;

/// A size may be anything that is not negative, so that a tolerance can lead past the range that it is chosen from.
const ANY_SIZE: [f64; 2] = [0.0, f64::MAX];

/// The layers of a [`Wall`]. Each range is what a design chooses from, and one of a single value is fixed.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Layers {
    parts: Vec<Part>,
    inputs: Vec<Input>,
    /// Where every learnt layer answers, and where they all have data, in gigahertz.
    bands: Vec<Input>,
    /// The first fault, which `build` reports.
    fault: Option<crate::Error>,
}

#[derive(Clone, Debug)]
struct Input {
    column: Column,
    allowed: [f64; 2],
    measured: Option<[f64; 2]>,
}

impl Layers {
    /// Adds a layer with nothing to choose.
    pub fn fixed(self, layer: Layer) -> Self {
        let name = format!("layer {}", self.parts.len() + 1);
        self.with(&name, Kind::Fixed(layer))
    }

    /// Adds a slab of a standard or a measured material. Its input is `<name>_thickness_mm`.
    pub fn slab(
        mut self,
        name: &str,
        material: impl Permittivity + 'static,
        thickness_mm: RangeInclusive<f64>,
    ) -> Self {
        let thickness = self.size(format!("{name}_thickness_mm"), thickness_mm);
        self.with(name, Kind::Slab { layer: Layer::slab(0.0, material), thickness })
    }

    /// Adds an air gap, likewise.
    pub fn gap(self, name: &str, thickness_mm: RangeInclusive<f64>) -> Self {
        self.slab(name, Relative::VACUUM, thickness_mm)
    }

    /// Adds a resistive sheet. Its input is `<name>_resistance_ohm_per_sq`.
    pub fn sheet(mut self, name: &str, resistance_ohm_per_sq: RangeInclusive<f64>) -> Self {
        let resistance = self.size(format!("{name}_resistance_ohm_per_sq"), resistance_ohm_per_sq);
        self.with(name, Kind::Sheet { resistance })
    }

    /// Adds a [wire mesh](Layer::mesh). Its inputs are `<name>_pitch_mm` and `<name>_radius_mm`.
    pub fn mesh(
        mut self,
        name: &str,
        pitch_mm: RangeInclusive<f64>,
        radius_mm: RangeInclusive<f64>,
        conductivity_s_per_m: f64,
    ) -> Self {
        if conductivity_s_per_m.is_nan() || conductivity_s_per_m <= 0.0 {
            let name = text::quoted(name);
            self.fault.get_or_insert(error!(
                InvalidSetting,
                "the conductivity of {name} must be above 0, not {conductivity_s_per_m}"
            ));
        }
        let pitch = self.size(format!("{name}_pitch_mm"), pitch_mm);
        let radius = self.size(format!("{name}_radius_mm"), radius_mm);
        self.with(name, Kind::Mesh { pitch, radius, conductivity_s_per_m })
    }

    /// Adds a mix that the physical learner has learnt, by itself or inside `Auto`. Its inputs are
    /// `<name>_thickness_mm` and the mix's own, which gain `<name>_` only if an earlier layer has them too.
    /// From `Auto`, the layer takes only the inputs that are set, and any measured ones follow from them.
    pub fn learnt(mut self, name: &str, model: impl Into<Model>) -> Self {
        let slab = match model.into() {
            Model::Slab(slab) => Some(slab),
            Model::Auto(auto) => {
                match auto.recipe.as_ref().filter(|_| auto.schema().has_recipe()) {
                    Some(recipe) => recipe.model.slab().cloned(),
                    None => auto.slab().cloned(),
                }
            }
            _ => None,
        };
        let slab = slab.ok_or_else(|| {
            error!(
                Declined,
                "its model has no physics, so it knows no material; train it with `Slab`"
            )
        });
        match slab.and_then(|slab| self.learnt_kind(name, slab)) {
            Ok(kind) => self.with(name, kind),
            Err(fault) => Self { fault: self.fault.or(Some(fault.at(name))), ..self },
        }
    }

    /// The wall, or the first fault in its layers.
    pub fn build(self) -> Result<Wall> {
        let Self { mut parts, mut inputs, bands, fault } = self;
        fault.map_or(Ok(()), Err)?;
        ensure!(!parts.is_empty(), InvalidSetting, "a wall needs a layer");
        let shared = |range: fn(&Input) -> Option<[f64; 2]>| {
            bands.iter().filter_map(range).reduce(|[a, b], [c, d]| [a.max(c), b.min(d)])
        };
        let allowed = shared(|band| Some(band.allowed)).unwrap_or(ANY_SIZE);
        ensure!(
            allowed[0] <= allowed[1],
            InvalidSetting,
            "the learnt layers were measured in bands that do not meet"
        );
        let frequency = inputs.len();
        let measured = shared(|band| band.measured).filter(|[least, greatest]| least <= greatest);
        inputs.push(Input { column: Column::new("frequency_ghz"), allowed, measured });
        for part in &mut parts {
            if let Kind::Learnt { model, inputs } = &mut part.kind {
                inputs[model.schema().frequency_in_hz()?.0].0 = frequency;
            }
        }
        let schema = Schema::new(inputs.iter().map(|input| input.column.clone()), "se_db")?
            .with_roles(Some(frequency), None)?;
        let mut measurements = Vec::new();
        let mut domain =
            Domain::new(inputs.iter().map(|input| input.allowed[0]..=input.allowed[1]))?;
        domain.measured = inputs.iter().map(|input| input.measured).collect();
        // What a design must know of each learnt layer's inputs holds for the wall's.
        let mut medians: Vec<_> = inputs
            .iter()
            .map(|input| input.measured.map_or(0.0, |[low, high]| low.midpoint(high)))
            .collect();
        for part in &parts {
            let Kind::Learnt { model, inputs } = &part.kind else { continue };
            let Domain { totals, practice, .. } = model.domain();
            let in_the_wall =
                |own: &[usize]| own.iter().map(|&input| inputs[input].0).collect::<Vec<_>>();
            measurements.extend(in_the_wall(model.schema().measurements()));
            domain.totals.extend(
                totals.iter().map(|total| Total { inputs: in_the_wall(&total.inputs), ..*total }),
            );
            domain.practice.whole.extend(in_the_wall(&practice.whole));
            domain.practice.dip += practice.dip;
            for (median, &(input, factor)) in practice.medians.iter().zip(inputs) {
                medians[input] = median / factor;
            }
        }
        domain.practice.medians = medians;
        let schema = schema.with_measurements(measurements)?;
        Ok(Wall { domain: domain.for_schema(&schema)?, schema, parts })
    }

    fn with(mut self, name: &str, kind: Kind) -> Self {
        self.parts.push(Part { name: name.to_owned(), kind });
        self
    }

    fn size(&mut self, name: String, range: RangeInclusive<f64>) -> usize {
        let [least, greatest] = [*range.start(), *range.end()];
        if !(0.0 <= least && least <= greatest && greatest.is_finite()) {
            self.fault.get_or_insert(error!(
                InvalidSetting,
                "the range of {} must be finite and rise from 0 or more, not {range:?}",
                text::quoted(&name)
            ));
        }
        self.inputs.push(Input {
            column: Column::new(name),
            allowed: ANY_SIZE,
            measured: Some([least, greatest]),
        });
        self.inputs.len() - 1
    }

    fn learnt_kind(&mut self, name: &str, model: Slab) -> Result<Kind> {
        model.physical_posterior()?;
        model.domain().practice.check_fixture()?;
        let (schema, domain) = (model.schema(), model.domain());
        let (frequency, unit_hz) = schema.frequency_in_hz()?;
        let (thickness, unit_m) = schema.thickness_in_m()?;
        let mut inputs = Vec::new();
        for (own, column) in schema.inputs().iter().enumerate() {
            let is_taken =
                self.inputs.iter().any(|input| input.column.quantity() == column.quantity());
            let (column, factor) = match own {
                _ if own == frequency => (column.clone(), 1e9 / unit_hz),
                _ if own == thickness => {
                    (Column::new(format!("{name}_thickness_mm")), 1e-3 / unit_m)
                }
                _ if is_taken => (column.renamed(format!("{name}_{}", column.name())), 1.0),
                _ => (column.clone(), 1.0),
            };
            // A change of unit may round an end outwards, so the model's own check is the last word.
            let converted = |range: [f64; 2]| range.map(|end| end / factor);
            let input = Input {
                column,
                allowed: converted(domain.ranges[own]),
                measured: domain.measured[own].map(converted),
            };
            // The frequency's position is known only when the last layer is.
            inputs.push((self.inputs.len(), factor));
            if own == frequency { &mut self.bands } else { &mut self.inputs }.push(input);
        }
        Ok(Kind::Learnt { model: Box::new(model), inputs })
    }
}
