//! Finds, measures and kills the supervisor's descendants.

use std::collections::HashMap;

use procfs::ProcResult;
use procfs::process::{Process, Stat, all_processes};
use rustix::process::{Pid, Signal, getpgrp, getpid, kill_process, kill_process_group};

#[derive(Default)]
pub(super) struct Usage {
    pub threads: u64,
    /// Without the pages of mapped files, which the kernel can drop.
    pub memory_kb: u64,
}

fn own_pid() -> i32 {
    getpid().as_raw_pid()
}

fn descendants() -> ProcResult<Vec<Stat>> {
    let mut children: HashMap<i32, Vec<Stat>> = HashMap::new();
    // A process that has just exited cannot be read, and no longer matters.
    for stat in all_processes()?.flatten().flat_map(|process| process.stat()) {
        children.entry(stat.ppid).or_default().push(stat);
    }
    let mut found = Vec::new();
    let mut parents = vec![own_pid()];
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            parents.push(child.pid);
            found.push(child);
        }
    }
    Ok(found)
}

pub(super) fn usage() -> ProcResult<Usage> {
    let mut usage = Usage::default();
    for stat in descendants()? {
        usage.threads += stat.num_threads.unsigned_abs();
        if let Ok(status) = Process::new(stat.pid).and_then(|process| process.status()) {
            usage.memory_kb += [status.rssanon, status.rssshmem, status.vmswap].into_iter().flatten().sum::<u64>();
        }
    }
    Ok(usage)
}

/// One round of killing. A process that is forked meanwhile needs another.
pub(super) fn kill_descendants() {
    for stat in descendants().unwrap_or_default() {
        // A whole group dies at once, however fast it forks. The command has its own session, so no outsider is in one.
        if let Some(group) = Pid::from_raw(stat.pgrp).filter(|group| *group != getpgrp()) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        if let Some(pid) = Pid::from_raw(stat.pid) {
            let _ = kill_process(pid, Signal::KILL);
        }
    }
}

/// Whether the process or thread `pid` is in the sandbox. An error if there is none.
pub(super) fn is_descendant(pid: i32) -> ProcResult<bool> {
    let mut parent = Process::new(pid)?.stat()?.ppid;
    while parent > 0 && parent != own_pid() {
        parent = Process::new(parent)?.stat()?.ppid;
    }
    Ok(parent == own_pid())
}

pub(super) fn has_descendant_in_group(group: i32) -> bool {
    descendants().is_ok_and(|descendants| descendants.iter().any(|stat| stat.pgrp == group))
}
