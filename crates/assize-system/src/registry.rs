//! What has to be ended or removed if the program stops early.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};

pub(crate) struct Registry {
    closed: bool,
    pub(crate) groups: Vec<Pid>,
    pub(crate) folders: Vec<PathBuf>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { closed: false, groups: Vec::new(), folders: Vec::new() });

pub(crate) fn lock() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Holding the guard keeps [`shut_down`] waiting, so nothing can be half made when it runs.
pub(crate) fn lock_open() -> io::Result<MutexGuard<'static, Registry>> {
    let registry = lock();
    if registry.closed { Err(io::Error::other("Assize is stopping")) } else { Ok(registry) }
}

pub(crate) fn kill(group: Pid) {
    // The group may be empty by now, which is the state that we want.
    let _ = kill_process_group(group, Signal::KILL);
}

/// Kills every child with its descendants, removes every scratch folder, and refuses to make more of either.
pub fn shut_down() {
    let mut registry = lock();
    registry.closed = true;
    registry.groups.drain(..).for_each(kill);
    for folder in registry.folders.drain(..) {
        // Another thread may still be filling the folder, so one pass can fail.
        let _ = (0..5).any(|_| std::fs::remove_dir_all(&folder).is_ok());
    }
}
