//! A [`Schema`] as serde holds it. It comes back through its checks.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Column, Schema};

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: Vec<Column>,
    target: Column,
    frequency: Option<usize>,
    thickness: Option<usize>,
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            inputs: self.inputs().to_vec(),
            target: self.target().clone(),
            frequency: self.frequency(),
            thickness: self.thickness(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Units and roles are taken as stored, whatever a later release would read in the names.
        let Stored { inputs, target, frequency, thickness } = Stored::deserialize(deserializer)?;
        Self::new(inputs, target)
            .and_then(|schema| schema.with_roles(frequency, thickness))
            .map_err(Error::custom)
    }
}
