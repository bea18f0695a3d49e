//! Opening, reading and replacing files, within the size limits.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::{ensure, error};
use crate::util::limits;

/// Runs `work`, and names the file in its error.
pub(crate) fn naming<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.at(path.display()))
}

pub(super) fn check_size(bytes: u64, limit: u64) -> Result<()> {
    ensure!(bytes <= limit, TooLarge, "it is larger than the limit of {} MiB", limit >> 20);
    Ok(())
}

/// Refuses a file past the limit before reading it. A pipe has no size, so its bytes are counted too.
pub(super) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_size(size, limit)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, limit).map(|()| bytes)
}

/// Parses a file as UTF-8, or as its byte-order mark says. Other bytes can only be in comments.
pub(super) fn parse_text<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    naming(path, || parse(&encoding_rs::UTF_8.decode(&read_bytes(path, limits::FILE_BYTES)?).0))
}

/// The lines of a text with any line ends, numbered from 1.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(
        text.trim_start_matches('\u{feff}')
            .lines()
            .flat_map(|line| line.trim_end_matches('\r').split('\r')),
    )
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
fn linked_to(path: &Path) -> Result<PathBuf> {
    /// As many as Linux follows.
    const LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(error!(Io, "its symbolic links form a loop"))
}

/// Writes beside the file and then renames, so that a failure leaves the old file whole.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = linked_to(path)?;
    let old = path.metadata().ok();
    ensure!(
        old.as_ref().is_none_or(|old| old.is_file() && !old.permissions().readonly()),
        Io,
        "it is not a file that can be replaced"
    );
    let mut new = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(Path::new(".")), |path| File::create_new(path))?;
    new.write_all(bytes)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
