//! Reads the event that started a job in GitHub Actions, or in the compatible CI of Gitea and Forgejo.

use assize_core::text::decode;
use serde_json::Value;

use crate::adapter::MergeGroup;
use crate::variables::{Lookup, first_set};

const MAX_EVENT_BYTES: u64 = 32 << 20;

/// Returns the number of the pull request that the job runs for.
pub(super) fn pull_number(lookup: Lookup<'_>) -> Option<u64> {
    if let Some(event) = read_event(lookup)
        && let Some(number) = pull_number_in(&event)
    {
        return Some(number);
    }
    let git_ref = first_set(lookup, &["GITHUB_REF"])?;
    git_ref.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok()
}

/// Returns the merge queue's entry that the job runs for, if it runs for one.
pub(super) fn merge_group(lookup: Lookup<'_>) -> Option<MergeGroup> {
    merge_group_in(&read_event(lookup)?)
}

fn read_event(lookup: Lookup<'_>) -> Option<Value> {
    let path = first_set(lookup, &["FORGEJO_EVENT_PATH", "GITHUB_EVENT_PATH"])?;
    let bytes = assize_system::read_at_most(path.as_ref(), MAX_EVENT_BYTES).ok()?;
    serde_json::from_str(&decode(&bytes)).ok()
}

fn pull_number_in(event: &Value) -> Option<u64> {
    let number_of = |item: &Value| item["number"].as_u64().or_else(|| item["number"].as_str()?.parse().ok());
    if let Some(number) = number_of(&event["pull_request"]) {
        return Some(number);
    }
    // A comment on a pull request arrives as a comment on an issue.
    if event["issue"]["pull_request"].is_object()
        && let Some(number) = number_of(&event["issue"])
    {
        return Some(number);
    }
    if let Some(number) = number_of(&event["workflow_run"]["pull_requests"][0]) {
        return Some(number);
    }
    merge_group_in(event).map(|group| group.number)
}

fn merge_group_in(event: &Value) -> Option<MergeGroup> {
    let field = |name: &str| event["merge_group"][name].as_str();
    // The ref looks like `refs/heads/gh-readonly-queue/main/pr-12-SHA`.
    let (_, number_and_sha) = field("head_ref")?.rsplit_once("/pr-")?;
    let number = number_and_sha.split('-').next()?.parse().ok()?;
    Some(MergeGroup { number, base: field("base_sha")?.to_owned(), head: field("head_sha")?.to_owned() })
}
