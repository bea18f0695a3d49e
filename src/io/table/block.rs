//! A run of rows, parsed by itself so that threads can share a file.

use std::borrow::Cow;

use super::dialect::{Dialect, is_ruled, starts_comment, tidy};
use super::number::{Notation, could_be_number};
use crate::Result;
use crate::dataset::Column;
use crate::error::error;

/// A cell's content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Number(f64),
    Word(&'a str),
}

/// The bits of a quiet NaN. A cell that is not a number holds one, with its word's index below.
const WORD: u64 = 0x7ff8 << 48;

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    width: usize,
    /// The columns in per cent, whose cells may repeat the sign.
    percent: Vec<usize>,
    /// Row-major.
    cells: Vec<u64>,
    words: String,
    /// Where each word ends. Word 0 is the empty one, and has no entry.
    word_ends: Vec<usize>,
    /// Each row's line, counted from the block's first.
    lines: Vec<u32>,
    /// The file's line that the block starts at, counted from 1.
    pub(super) first_line: usize,
    pub(super) line_count: usize,
    /// The first row that cannot be right, with its line.
    fault: Option<(usize, String)>,
}

impl Block {
    pub(super) fn new(names: &[String]) -> Self {
        let percent =
            (0..names.len()).filter(|&column| Column::new(&*names[column]).unit() == Some("%"));
        Self { width: names.len(), percent: percent.collect(), ..Self::default() }
    }

    /// This empty block with the rows in `bytes`.
    pub(super) fn parse(&self, bytes: &[u8], dialect: Dialect, notation: Notation) -> Self {
        let (width, line_count) =
            (self.width, memchr::memchr_iter(dialect.line_end, bytes).count());
        let mut block = Self { line_count, ..self.clone() };
        block.cells.reserve(((block.line_count + 1) * width).min(bytes.len()));
        block.lines.reserve(block.cells.capacity() / width);
        // Swapping the two marks lets the quick path read decimal commas too, and stop at a point.
        let swap =
            |&byte: &u8| if byte == b',' || byte == b'.' { byte ^ b',' ^ b'.' } else { byte };
        let taken = match notation {
            _ if notation.has_decimal_point() => block.plain_rows(bytes, dialect),
            Notation::Given(_) | Notation::Found(_) if dialect.delimiter != b',' => {
                block.plain_rows(&bytes.iter().map(swap).collect::<Vec<_>>(), dialect)
            }
            _ => 0,
        };
        let rest = &bytes[taken..];
        let plain_lines = block.len();
        if !rest.is_empty() {
            dialect.records(rest, |line, _, cells| {
                block.push(plain_lines + line, cells, notation);
                block.fault.is_none()
            });
        }
        block
    }

    /// Takes the leading lines that hold only plain numbers and plain words, without first cutting
    /// them into cells, and returns their length.
    fn plain_rows(&mut self, bytes: &[u8], dialect: Dialect) -> usize {
        let mut rest = bytes;
        loop {
            let (taken, words) = (bytes.len() - rest.len(), self.word_ends.len());
            for column in 1..=self.width {
                let (bits, len) = match fast_float2::parse_partial::<f64, _>(rest) {
                    Ok((value, len)) if value.is_finite() => (value.to_bits(), len),
                    _ if rest.first().is_some_and(u8::is_ascii_alphabetic) => self.plain_word(rest),
                    _ => break,
                };
                rest = match &rest[len..] {
                    [next, rest @ ..] if column < self.width && *next == dialect.delimiter => rest,
                    [next, rest @ ..] | [b'\r', next, rest @ ..]
                        if column == self.width && *next == dialect.line_end =>
                    {
                        rest
                    }
                    _ => break,
                };
                self.cells.push(bits);
            }
            if self.cells.len() < (self.len() + 1) * self.width
                || self.word_ends.len() == words + self.width
            {
                self.cells.truncate(self.len() * self.width);
                return taken;
            }
            self.lines.push(self.len() as u32);
        }
    }

    #[inline(never)]
    fn plain_word(&mut self, bytes: &[u8]) -> (u64, usize) {
        let len = bytes
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
            .count();
        self.words.extend(bytes[..len].iter().map(|&byte| char::from(byte)));
        self.word_ends.push(self.words.len());
        (WORD | self.word_ends.len() as u64, len)
    }

    /// Adds a row, unless it is empty, a comment, a ruled line or an analyser's marker.
    pub(super) fn push(
        &mut self,
        line: usize,
        cells: &mut dyn Iterator<Item = Cow<'_, str>>,
        notation: Notation,
    ) {
        let start = self.cells.len();
        let (mut filled, mut numbers, mut last, mut is_remark, mut is_comment) =
            (0, 0, 0, false, false);
        for (column, cell) in cells.enumerate() {
            let cell = tidy(&cell);
            if !cell.is_empty() {
                if filled == 0 {
                    is_comment = starts_comment(cell);
                    is_remark = is_comment
                        && (cell.starts_with('!')
                            || cell[1..].starts_with(' ')
                            || (cell.len() == 1 && column == 0));
                }
                (filled, last) = (filled + 1, column);
            }
            if column < self.width {
                let in_percent = || {
                    notation.parse(
                        cell.strip_suffix('%')
                            .filter(|_| self.percent.contains(&column))?
                            .trim_end(),
                    )
                };
                let bits = notation
                    .parse(cell)
                    .or_else(in_percent)
                    .map_or_else(|| self.word(cell, line), f64::to_bits);
                numbers +=
                    usize::from(bits & WORD != WORD || (is_comment && could_be_number(cell)));
                self.cells.push(bits);
            }
        }
        self.cells.resize(start + self.width, WORD);
        let is_marker = |cell: &str| cell == "END" || cell.starts_with("BEGIN ") || is_ruled(cell);
        let only_markers = || {
            (0..self.width).all(|column| matches!(self.cell(self.len(), column), Cell::Word(word) if is_marker(word)))
        };
        if filled == 0
            || is_remark
            || (numbers == 0 && (is_comment || (last < self.width && only_markers())))
        {
            self.cells.truncate(start);
            return;
        }
        if last >= self.width {
            let cause = format!(
                "it has {} cells, and the table has {} columns; name every column, and quote any cell that holds the separator, such as a decimal comma; or set the line of the header",
                last + 1,
                self.width
            );
            self.fault.get_or_insert((line, cause));
        }
        self.lines.push(line as u32);
    }

    fn word(&mut self, word: &str, line: usize) -> u64 {
        if word.is_empty() {
            return WORD;
        }
        // A quote that is never closed would swallow the rows after it.
        if word.contains(['\n', '\r'])
            && word.split(['\n', '\r']).skip(1).any(|line| {
                line.split([',', ';', '\t', ' ']).filter(|part| could_be_number(part)).count() * 2
                    >= self.width.max(2)
            })
        {
            let opened = line.saturating_sub(word.matches('\n').count());
            self.fault.get_or_insert((
                opened,
                "a quote opens here and takes in the rows below; close it".to_owned(),
            ));
        }
        self.words.push_str(word);
        self.word_ends.push(self.words.len());
        WORD | self.word_ends.len() as u64
    }

    pub(super) fn check(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |(line, cause)| {
            Err(error!(InvalidData, "line {}: {cause}", self.first_line + line))
        })
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn line(&self, row: usize) -> usize {
        self.first_line + self.lines[row] as usize
    }

    #[inline]
    pub(super) fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        match self.cells[row * self.width + column] {
            bits if bits & WORD != WORD => Cell::Number(f64::from_bits(bits)),
            WORD => Cell::Word(""),
            bits => {
                let index = (bits & !WORD) as usize - 1;
                Cell::Word(
                    &self.words[index.checked_sub(1).map_or(0, |before| self.word_ends[before])
                        ..self.word_ends[index]],
                )
            }
        }
    }

    /// The block with only the rows that `keep` accepts.
    pub(super) fn filtered(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let rows: Vec<_> = (0..self.len()).filter(|&row| keep(row)).collect();
        let cells = rows
            .iter()
            .flat_map(|row| &self.cells[row * self.width..][..self.width])
            .copied()
            .collect();
        Self { cells, lines: rows.iter().map(|&row| self.lines[row]).collect(), ..self.clone() }
    }
}
