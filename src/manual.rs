//! The manual. These are the pages under `docs/`, and their code runs as tests.

#[doc = include_str!("../docs/guide.md")]
pub mod guide {}
#[doc = include_str!("../docs/matlab.md")]
pub mod matlab {}
#[doc = include_str!("../docs/papers.md")]
pub mod papers {}
#[doc = include_str!("../docs/validation.md")]
pub mod validation {}
#[doc = include_str!("../docs/materials.md")]
pub mod materials {}
#[doc = include_str!("../docs/walls.md")]
pub mod walls {}
#[doc = include_str!("../docs/physics.md")]
pub mod physics {}
#[doc = include_str!("../docs/file-formats.md")]
pub mod file_formats {}
#[doc = include_str!("../docs/performance.md")]
pub mod performance {}
#[doc = include_str!("../docs/design.md")]
pub mod design {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
