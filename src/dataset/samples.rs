//! What a learner needs from its data.

use ndarray::{ArrayView1, ArrayView2};

use super::{Schema, levels};
use crate::physics::Fixture;

/// Rows of inputs with their targets. [`Dataset`](super::Dataset) is the crate's own.
///
/// An implementation need not check its values: everything that takes samples does.
pub trait Samples: Sync {
    /// The columns.
    fn schema(&self) -> &Schema;

    /// One row for each sample, in the schema's order and units, in any memory layout.
    fn inputs(&self) -> ArrayView2<'_, f64>;

    /// One target for each row.
    fn targets(&self) -> ArrayView1<'_, f64>;

    /// A label for each row that names its specimen, if specimens are named.
    fn groups(&self) -> Option<&[usize]> {
        None
    }

    /// A label for each row that names the study or laboratory that it came from.
    fn sources(&self) -> Option<&[usize]> {
        None
    }

    /// The line in which the rows were measured. The default is free space.
    fn fixture(&self) -> Fixture {
        Fixture::FreeSpace
    }

    /// Whether that fixture is known, and not only the default. No design comes from a waveguide's band
    /// until it is.
    fn is_fixture_stated(&self) -> bool {
        self.fixture() != Fixture::FreeSpace
    }

    /// Each row's specimen, numbered from 0 in order of first appearance: by its group, or else
    /// rows that agree on every input but frequency are one specimen. Where no input is known as
    /// the frequency, one that the rows look like smooth sweeps of takes its place.
    fn specimens(&self) -> Vec<usize> {
        match self.groups() {
            Some(groups) => levels::number_in_order(groups),
            None => levels::alike_but_for(self.inputs(), &[levels::swept_input(self)]),
        }
    }

    /// Each row's mix, numbered likewise. Specimens are of one mix if they agree on every input
    /// but the frequency, the thickness and the [measurements](Schema::measurements), since they share the error of
    /// their batch. Where no other amount varies, each thickness counts as a mix, and where that
    /// leaves only one, each specimen does.
    fn mixes(&self) -> Vec<usize> {
        levels::mixes(self)
    }
}
