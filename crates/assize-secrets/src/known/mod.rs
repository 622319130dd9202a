//! The values that are known to be secret in this run. They are hidden wherever they occur.
//!
//! The whole process shares one set, and the set only grows. So no caller can hide text with an outdated or empty set.

mod candidates;
mod code;
mod spellings;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

pub use candidates::{Candidates, is_distinctive};
pub use code::{Program, Suspects};

use crate::value_set::ValueSet;

static KNOWN: LazyLock<RwLock<ValueSet>> = LazyLock::new(RwLock::default);
static WAS_USED: AtomicBool = AtomicBool::new(false);

/// Adds the candidates to the known secrets, each in its common encodings.
pub fn remember(candidates: Candidates) {
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    for value in candidates.into_values() {
        for spelling in spellings::of(&value).into_iter().filter(|spelling| is_distinctive(spelling)) {
            known.insert(spelling);
        }
    }
}

/// Adds a key, token or password that the operator supplied.
pub fn remember_credential(value: &str) {
    let mut candidates = Candidates::default();
    candidates.add_secret(value);
    remember(candidates);
}

/// Whether a known secret has hidden text that would otherwise have been shown. Another run may not know that secret.
pub fn was_used() -> bool {
    WAS_USED.load(Ordering::Relaxed)
}

pub(crate) fn note_use() {
    WAS_USED.store(true, Ordering::Relaxed);
}

pub(crate) fn read() -> RwLockReadGuard<'static, ValueSet> {
    KNOWN.read().unwrap_or_else(PoisonError::into_inner)
}
