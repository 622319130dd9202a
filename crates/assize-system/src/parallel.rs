//! Runs independent jobs in parallel, on threads that live only as long as the call.
//!
//! A shared pool such as rayon's does not fit. Many jobs block on the network or on a child process, so each caller
//! chooses its own number of threads. And if a thread cannot be started, the work must still get done.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ScopedJoinHandle};

const MAX_CORES: usize = 8;

/// Returns the number of threads to use for CPU-bound work.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_CORES))
}

/// Runs `job` on each item, and returns the results in the order of the items.
///
/// At most `threads` threads do the work, and the calling thread is always one of them.
pub fn map<'i, T: Sync, R: Send>(items: &'i [T], threads: usize, job: impl Fn(&'i T) -> R + Sync) -> Vec<R> {
    let next_index = AtomicUsize::new(0);
    let work = || {
        let mut results = Vec::new();
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return results };
            results.push((index, job(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let mut workers = Vec::new();
        for _ in 1..threads.min(items.len()) {
            // If a thread cannot be started, the other threads do its share.
            if let Ok(worker) = thread::Builder::new().spawn_scoped(scope, work) {
                workers.push(worker);
            }
        }
        let mut results = work();
        for worker in workers {
            results.extend(join(worker));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `first` on the calling thread and `second` on a new thread, and returns both results.
///
/// If no thread can be started, `second` runs after `first`.
pub fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, &second);
        let first_result = first();
        let second_result = match worker {
            Ok(worker) => join(worker),
            Err(_) => second(),
        };
        (first_result, second_result)
    })
}

/// Waits for a thread's result. If the thread panicked, the panic continues on the calling thread.
fn join<T>(worker: ScopedJoinHandle<'_, T>) -> T {
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
