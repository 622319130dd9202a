//! Running independent jobs side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

/// The number of threads worth giving to work that keeps a core busy.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8))
}

/// `job` for each item, on at most `threads` threads, with the results in the items' order.
pub fn map<'i, T: Sync, R: Send>(items: &'i [T], threads: usize, job: impl Fn(&'i T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let claim = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            items.get(index).map(|item| (index, job(item)))
        };
        std::iter::from_fn(claim).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads.min(items.len())).filter_map(spawn).collect();
        let mut results = work();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The results of two jobs, of which `aside` runs on a thread of its own if one can be had.
pub fn both<A, B: Send>(main: impl FnOnce() -> A, aside: impl Fn() -> B + Sync) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, &aside);
        let first = main();
        let joined = thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        (first, joined.unwrap_or_else(|_| aside()))
    })
}
