//! A [`Schema`] as serde holds it. It comes back through its checks.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Column, Schema};

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: Vec<Column>,
    target: Column,
    frequency: Option<usize>,
    thickness: Option<usize>,
    /// Before version 3 of the model file, only a conductivity was known as measured.
    measurements: Option<Vec<usize>>,
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            inputs: self.inputs().to_vec(),
            target: self.target().clone(),
            frequency: self.frequency(),
            thickness: self.thickness(),
            measurements: Some(self.measurements().to_vec()),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Units and roles are taken as stored, whatever a later release would read in the names.
        let Stored { inputs, target, frequency, thickness, measurements } =
            Stored::deserialize(deserializer)?;
        Self::new(inputs, target)
            .and_then(|schema| schema.with_roles(frequency, thickness))
            .and_then(|schema| {
                let conductivity = Vec::from_iter(schema.conductivity());
                schema.with_measurements(measurements.unwrap_or(conductivity))
            })
            .map_err(Error::custom)
    }
}
