//! A text table in pieces that threads can parse apart.

use std::io::Read;

use crate::error::ensure;
use crate::io::file;
use crate::{Result, limits};

/// Bytes that are parsed together, in the cache.
const CHUNK: usize = 256 << 10;

/// A stream cut at line ends that are outside quotes.
pub(super) struct Chunks<R> {
    source: R,
    rest: Vec<u8>,
    total: u64,
    pub(super) is_done: bool,
}

impl<R: Read> Chunks<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, rest: Vec::new(), total: 0, is_done: false }
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.rest);
        loop {
            // Doubling keeps the search linear when a stray quote hides every line end.
            let wanted = CHUNK.max(bytes.len());
            bytes.reserve(wanted);
            let read = (&mut self.source).take(wanted as u64).read_to_end(&mut bytes)?;
            self.total += read as u64;
            file::check_size(self.total, limits::TABLE_BYTES)?;
            ensure!(
                bytes.len() as u64 <= limits::FILE_BYTES,
                TooLarge,
                "a line or a quoted cell is longer than the limit of {} MiB",
                limits::FILE_BYTES >> 20
            );
            if read < wanted {
                self.is_done = true;
                return Ok(bytes);
            }
            let (mut quotes, mut counted) =
                (memchr::memchr_iter(b'"', &bytes).count(), bytes.len());
            let cut = memchr::memrchr2_iter(b'\n', b'\r', &bytes).find(|&end| {
                quotes -=
                    memchr::memchr_iter(b'"', &bytes[end..std::mem::replace(&mut counted, end)])
                        .count();
                quotes % 2 == 0
            });
            if let Some(cut) = cut {
                self.rest = bytes.split_off(cut + 1);
                return Ok(bytes);
            }
        }
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.is_done).then(|| self.read().inspect_err(|_| self.is_done = true))
    }
}
