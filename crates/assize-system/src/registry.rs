//! Tracks the child processes to kill and the scratch folders to remove if Assize stops early.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};

const REMOVAL_ATTEMPTS: usize = 5;

pub(crate) struct Registry {
    /// Whether [`shut_down`] has run.
    closed: bool,
    /// The process groups of the running children.
    pub(crate) groups: Vec<Pid>,
    /// The scratch folders that exist.
    pub(crate) folders: Vec<PathBuf>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { closed: false, groups: Vec::new(), folders: Vec::new() });

pub(crate) fn lock() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks the registry, or fails if [`shut_down`] has already run.
///
/// [`shut_down`] waits while the guard is held, so it never meets a half-created process, folder or file.
pub(crate) fn lock_open() -> io::Result<MutexGuard<'static, Registry>> {
    let registry = lock();
    if registry.closed { Err(io::Error::other("Assize is stopping")) } else { Ok(registry) }
}

pub(crate) fn kill(group: Pid) {
    // This fails if every process in the group has already exited, which is fine.
    let _ = kill_process_group(group, Signal::KILL);
}

/// Kills every child with its descendants, removes every scratch folder, and prevents new ones from being created.
pub fn shut_down() {
    let mut registry = lock();
    registry.closed = true;
    for group in registry.groups.drain(..) {
        kill(group);
    }
    for folder in registry.folders.drain(..) {
        // Another thread may still be filling the folder, so an attempt can fail.
        for _ in 0..REMOVAL_ATTEMPTS {
            if crate::remove_tree(&folder).is_ok() {
                break;
            }
        }
    }
}
