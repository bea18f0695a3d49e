//! The closure through which a caller follows long work, or cancels it.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

type Closure<T> = dyn Fn(&T) -> ControlFlow<()> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Watcher<T>(Option<Arc<Closure<T>>>);

impl<T> Watcher<T> {
    pub(crate) const NONE: Self = Self(None);

    pub(crate) fn new(closure: impl Fn(&T) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(closure)))
    }

    /// Shows the event to the caller, and says whether they asked to stop.
    pub(crate) fn cancels(&self, event: &T) -> bool {
        self.0.as_ref().is_some_and(|closure| closure(event).is_break())
    }
}

impl<T> fmt::Debug for Watcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}
