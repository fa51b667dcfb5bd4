//! Whether any capture concerns a stream, which is known without the captures' lock.

use std::sync::Arc;

/// Counts the [`Mark`]s that are on one stream.
#[derive(Default)]
pub(in crate::objects) struct Involvement(Arc<()>);

/// While it lasts, work in a stream is captured, or conflicts with a capture.
pub(super) struct Mark {
    _counted: Arc<()>,
}

impl Involvement {
    pub(super) fn mark(&self) -> Mark {
        Mark {
            _counted: self.0.clone(),
        }
    }

    pub(super) fn is_marked(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}
