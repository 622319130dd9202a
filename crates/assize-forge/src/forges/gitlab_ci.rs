//! Reads what a job in GitLab CI runs for.

use crate::variables::{Lookup, first_set};

/// The pipeline that this CI job belongs to.
pub(super) struct Pipeline {
    /// The numbers of the merge requests that the pipeline's result counts for.
    pub merge_requests: Vec<u64>,
    /// The commit on the source branch that the pipeline runs for, if the variables say.
    pub commit: Option<String>,
}

impl Pipeline {
    pub fn from_variables(lookup: Lookup<'_>) -> Option<Self> {
        let read = |name| first_set(lookup, &[name]);
        if let Some(number) = read("CI_MERGE_REQUEST_IID") {
            // In a merged-results pipeline, CI_COMMIT_SHA is a merge commit that is on no branch.
            let is_detached = read("CI_MERGE_REQUEST_EVENT_TYPE").is_some_and(|kind| kind == "detached");
            let commit = read(if is_detached { "CI_COMMIT_SHA" } else { "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA" });
            return Some(Self { merge_requests: vec![number.parse().ok()?], commit });
        }
        // A branch pipeline lists its merge requests as in `group/project!7,group/project!8`.
        let mut merge_requests = Vec::new();
        for reference in read("CI_OPEN_MERGE_REQUESTS")?.split(',') {
            let (_, number) = reference.rsplit_once('!')?;
            merge_requests.push(number.trim().parse().ok()?);
        }
        Some(Self { merge_requests, commit: read("CI_COMMIT_SHA") })
    }
}

/// Returns the number of the merge request that the job runs for.
pub(super) fn pull_number(lookup: Lookup<'_>) -> Option<u64> {
    match Pipeline::from_variables(lookup)?.merge_requests[..] {
        [number] => Some(number),
        // A review of one merge request must not pass a pipeline that counts for several.
        _ => None,
    }
}
