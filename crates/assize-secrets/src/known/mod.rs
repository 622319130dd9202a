//! The values that are known to be secret in this run, and so are hidden wherever they stand.
//!
//! There is one set for the whole process, and it only grows. So no text can be hidden with an older or emptier one.

mod code;
mod sources;
mod spellings;
mod values;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

pub use code::{Program, Suspects};
pub use sources::{Candidates, is_distinctive};
pub(crate) use values::Values;

static KNOWN: LazyLock<RwLock<Values>> = LazyLock::new(RwLock::default);
static WAS_USED: AtomicBool = AtomicBool::new(false);

/// Adds the candidates to the set, each in its usual spellings.
pub fn remember(candidates: Candidates) {
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    for value in candidates.into_values() {
        for spelling in spellings::of(&value).into_iter().filter(|spelling| is_distinctive(spelling)) {
            known.insert(spelling);
        }
    }
}

/// Adds a key, a token or a password that the operator gave.
pub fn remember_credential(value: &str) {
    let mut candidates = Candidates::default();
    candidates.add_secret(value);
    remember(candidates);
}

/// Whether the set has hidden anything that would otherwise have been shown. Another run may lack that value.
pub fn was_used() -> bool {
    WAS_USED.load(Ordering::Relaxed)
}

pub(crate) fn note_use() {
    WAS_USED.store(true, Ordering::Relaxed);
}

pub(crate) fn read() -> RwLockReadGuard<'static, Values> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner)
}
