//! Warnings about how a review was set up or run. They are shown at once, and kept for the record.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use assize_core::Redacted;
use assize_host::Progress;

/// The warnings of one review. Threads share it.
pub struct Notes {
    progress: Arc<dyn Progress>,
    notes: Mutex<Vec<String>>,
}

impl Notes {
    pub(crate) fn new(progress: &Arc<dyn Progress>) -> Self {
        Self { progress: Arc::clone(progress), notes: Mutex::default() }
    }

    /// Shows and keeps a warning, unless the same one has been given before.
    pub(crate) fn add(&self, note: String) {
        let mut notes = self.lock();
        if !notes.contains(&note) {
            self.progress.warn(&note);
            notes.push(note);
        }
    }

    pub(crate) fn for_record(&self) -> Vec<Redacted> {
        self.lock().iter().map(|note| Redacted::new(note)).collect()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<String>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
