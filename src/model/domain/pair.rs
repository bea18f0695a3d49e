//! Which values of two inputs were seen together.

use std::borrow::Borrow;

use crate::numeric::kernel::Axis;

/// The nearest of an axis's seven cells, 0 to 6, for a value within the margin of its range.
#[inline(always)]
fn cell(axis: &Axis, value: f64) -> u64 {
    // Adding this leaves the rounded value in the low bits, and unlike a cast it vectorises.
    const ROUND: f64 = (3u64 << 51) as f64;
    ((value - axis.least) * (6.0 * axis.scale) + ROUND).to_bits() & 7
}

/// A grid over two inputs, as one bit for each cell: a byte for each cell of the first input.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pair {
    axes: [Axis; 2],
    near_data: [u8; 7],
}

/// Every cell of the grid.
const GRID: u64 = 0x007f_7f7f_7f7f_7f7f;

/// The cells within three steps of an occupied one, which is half of each range.
fn surroundings(occupied: u64) -> u64 {
    (0..3).fold(occupied, |cells, _| {
        let cells = (cells | cells << 1 | cells >> 1) & GRID;
        (cells | cells << 8 | cells >> 8) & GRID
    })
}

/// The cells that these rows lie in.
#[inline(always)]
pub(super) fn visited<const N: usize, C: Borrow<[f64; N]>>(
    [first, second]: &[Axis; 2],
    columns: &[C],
) -> u64 {
    let mut cells = 0;
    for (&a, &b) in columns[first.input].borrow().iter().zip(columns[second.input].borrow()) {
        cells |= 1 << (8 * cell(first, a) + cell(second, b));
    }
    cells
}

impl Pair {
    /// The check for these occupied cells, unless it would admit everything.
    pub(super) fn new(axes: [Axis; 2], occupied: u64) -> Option<Self> {
        let near = surroundings(occupied);
        (near != GRID)
            .then(|| Self { axes, near_data: std::array::from_fn(|cell| near.to_le_bytes()[cell]) })
    }

    pub(super) fn inputs(&self) -> [usize; 2] {
        self.axes.map(|axis| axis.input)
    }

    #[inline(always)]
    pub(super) fn admits<const N: usize, C: Borrow<[f64; N]>>(&self, columns: &[C]) -> bool {
        let mut near = [0; 8];
        near[..7].copy_from_slice(&self.near_data);
        visited(&self.axes, columns) & !u64::from_le_bytes(near) == 0
    }
}
