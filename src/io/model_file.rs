//! Models on disk.

use std::path::Path;

use super::file;
use crate::Result;
use crate::model::Model;
use crate::util::limits;

impl Model {
    /// Reads and checks a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_text(path.as_ref(), Self::from_json)
    }

    /// Writes a model file. If that fails, an old file of the same name is left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::naming(path.as_ref(), || {
            let json = self.to_json();
            file::check_size(json.len() as u64, limits::FILE_BYTES)?;
            file::replace(path.as_ref(), json.as_bytes())
        })
    }
}
