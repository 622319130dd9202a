//! Finds the `/assize waive TARGET REASON` commands in a pull request's comments, and checks which of them are valid.

use std::collections::{HashMap, HashSet};

use assize_core::overrule::Waiver;
use assize_core::text::clip;
use jiff::{SignedDuration, Timestamp};

use crate::adapter::Comment;
use crate::body;
use crate::discussion::Discussion;
use crate::error::Result;
use crate::markdown::Fence;
use crate::pull::STATUS_NAME;

/// A forge may update a comment's time while it stores the comment, so an update this soon after creation is no edit.
const UPDATE_TOLERANCE: SignedDuration = SignedDuration::from_secs(1);
/// Anyone can comment, so only this many of the latest refusals are reported.
const MAX_REFUSED: usize = 10;
/// Markdown shows a line with this indentation as code.
const CODE_INDENT: &str = "    ";
const MAX_TARGET_BYTES: usize = 40;

/// The waivers that people wrote in a pull request's comments.
#[derive(Clone, Debug, Default)]
pub struct OfferedWaivers {
    /// The valid waivers. There is one for each target and person, because a policy may say whose waivers count.
    pub waivers: Vec<Waiver>,
    /// The invalid waivers, except those whose target also has a valid waiver.
    pub refused: Vec<RefusedWaiver>,
}

/// A waiver that is not valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RefusedWaiver {
    /// The login of the comment's author.
    pub by: String,
    /// The target as it was written, which may be neither a fingerprint nor a gate reason.
    pub target: String,
    pub reason: RefusalReason,
}

assize_core::named_enum! {
    /// The reason why a waiver is not valid.
    pub enum RefusalReason as "flaw" {
        /// The command lacks a valid target or an explanation.
        Malformed = "malformed",
        /// The pull request's own author wrote the waiver.
        Author = "author",
        /// The person wrote or pushed one of the pull request's commits.
        Contributor = "contributor",
        /// The person has no write access to the repository.
        NoAccess = "no_access",
        /// The token may not look up the person's access.
        UnknownAccess = "unknown_access",
        /// The comment was edited after it was posted.
        Edited = "edited",
        /// The waiver is for a gate reason, such as `timeout`, and was written before the review of this head.
        Outdated = "outdated",
    }
}

impl Discussion<'_> {
    /// Finds and checks every waiver in the conversation and in the inline comments.
    pub fn offered_waivers(&self) -> Result<OfferedWaivers> {
        let mut checker =
            WaiverChecker { discussion: self, write_access: HashMap::new(), contributors: None, reviewed_since: None };
        let mut waivers = Vec::new();
        let mut refused = Vec::new();
        let mut accepted = HashSet::new();
        for comment in self.comments_by_people() {
            let by = &comment.author;
            for (target, explanation) in waive_commands(&comment.body) {
                let Ok(waiver) = Waiver::new(target, &explanation, by) else {
                    let target = clip(target, MAX_TARGET_BYTES).into_owned();
                    refused.push(RefusedWaiver { by: by.clone(), target, reason: RefusalReason::Malformed });
                    continue;
                };
                let target_and_person = (waiver.target.clone(), by);
                if accepted.contains(&target_and_person) {
                    continue;
                }
                if let Some(reason) = checker.refusal_reason(comment, &waiver)? {
                    refused.push(RefusedWaiver { by: by.clone(), target: waiver.target, reason });
                } else {
                    accepted.insert(target_and_person);
                    waivers.push(waiver);
                }
            }
        }
        let waived_targets: HashSet<&String> = waivers.iter().map(|waiver| &waiver.target).collect();
        refused.retain(|refused| !waived_targets.contains(&refused.target));
        refused.drain(..refused.len().saturating_sub(MAX_REFUSED));
        Ok(OfferedWaivers { waivers, refused })
    }

    /// Lists the comments that have an author and no marker of Assize's, oldest first.
    fn comments_by_people(&self) -> Vec<&Comment> {
        let mut comments: Vec<&Comment> = self.conversation.iter().chain(&self.inline_comments).collect();
        comments.retain(|comment| !comment.author.is_empty() && !body::has_marker(&comment.body));
        comments.sort_by_key(|comment| (comment.created, comment.id));
        // A forge may list an inline comment in the conversation too, as GitLab does.
        comments.dedup_by_key(|comment| (comment.id, &comment.body));
        comments
    }
}

/// Checks waivers. It asks the forge only when a waiver needs the answer, and caches the answers.
struct WaiverChecker<'a> {
    discussion: &'a Discussion<'a>,
    /// The cached results of [`Self::author_can_write`], by login.
    write_access: HashMap<&'a str, Option<bool>>,
    contributors: Option<Vec<String>>,
    /// The cached result of [`head_reviewed_since`].
    reviewed_since: Option<Option<Timestamp>>,
}

impl<'a> WaiverChecker<'a> {
    /// Returns why the waiver in `comment` is not valid, or `None` if it is valid.
    fn refusal_reason(&mut self, comment: &'a Comment, waiver: &Waiver) -> Result<Option<RefusalReason>> {
        if comment.author.eq_ignore_ascii_case(&self.discussion.pull.author) {
            return Ok(Some(RefusalReason::Author));
        }
        let Some(can_write) = self.author_can_write(comment)? else { return Ok(Some(RefusalReason::UnknownAccess)) };
        if !can_write {
            return Ok(Some(RefusalReason::NoAccess));
        }
        if self.is_contributor(&comment.author)? {
            return Ok(Some(RefusalReason::Contributor));
        }
        // A pull request's author with write access can edit other people's comments, and the REST APIs do
        // not say who did.
        if was_updated(comment) && !self.discussion.forge.adapter.is_unedited(comment)? {
            return Ok(Some(RefusalReason::Edited));
        }
        if !waiver.is_of_a_finding() && !self.was_written_for_this_head(comment)? {
            return Ok(Some(RefusalReason::Outdated));
        }
        Ok(None)
    }

    fn author_can_write(&mut self, comment: &'a Comment) -> Result<Option<bool>> {
        if let Some(cached) = self.write_access.get(comment.author.as_str()) {
            return Ok(*cached);
        }
        let can_write = self.discussion.forge.adapter.author_can_write(comment)?;
        self.write_access.insert(&comment.author, can_write);
        Ok(can_write)
    }

    fn is_contributor(&mut self, login: &str) -> Result<bool> {
        let Discussion { forge, pull, .. } = self.discussion;
        let contributors = match &self.contributors {
            Some(cached) => cached,
            None => self.contributors.insert(forge.adapter.contributors(pull)?),
        };
        Ok(contributors.iter().any(|contributor| contributor.eq_ignore_ascii_case(login)))
    }

    fn was_written_for_this_head(&mut self, comment: &Comment) -> Result<bool> {
        let reviewed_since = match self.reviewed_since {
            Some(cached) => cached,
            None => *self.reviewed_since.insert(head_reviewed_since(self.discussion)?),
        };
        Ok(reviewed_since.zip(comment.created).is_some_and(|(since, written)| written >= since))
    }
}

/// Returns the time since which the pull request has shown a review of its current head, or `None` if it shows none.
fn head_reviewed_since(discussion: &Discussion<'_>) -> Result<Option<Timestamp>> {
    let Discussion { forge, pull, .. } = discussion;
    let sets_own_status = forge.uses_status(pull);
    let mut statuses = forge.adapter.statuses(&pull.head)?;
    // Where Assize sets no status, the statuses of the pipeline's jobs show when the head arrived.
    if sets_own_status {
        statuses.retain(|status| status.name == STATUS_NAME);
    }
    let first_status = statuses.iter().filter_map(|status| status.created).min();

    let Some(summary) = discussion.summary()? else {
        return Ok(if sets_own_status { first_status } else { None });
    };
    if sets_own_status && first_status.is_none() {
        return Ok(None);
    }
    if !summary.is_about(pull) {
        return Ok(None);
    }
    // The status alone would be too old for a commit that came back by a force push, or from another pull request.
    Ok(summary.since.map(|since| first_status.unwrap_or(since).max(since)))
}

fn was_updated(comment: &Comment) -> bool {
    comment
        .created
        .zip(comment.updated)
        .is_some_and(|(created, updated)| updated.duration_since(created) > UPDATE_TOLERANCE)
}

/// Returns the target and the explanation of each `/assize waive` command in a comment. Either may be empty.
///
/// Commands in code blocks are only examples, and those in HTML comments may have been pasted unseen. Both are skipped.
fn waive_commands(body: &str) -> Vec<(&str, String)> {
    let mut commands = Vec::new();
    let mut fence = Fence::default();
    let mut in_html_comment = false;
    for line in body.lines() {
        if !fence.is_open() {
            if !in_html_comment && let Some(command) = parse_waive_command(line) {
                commands.push(command);
            }
            if line.contains("<!--") || line.contains("-->") {
                in_html_comment = line.rfind("<!--") > line.rfind("-->");
            }
        }
        fence = fence.after(line);
    }
    commands
}

fn parse_waive_command(line: &str) -> Option<(&str, String)> {
    if line.starts_with(CODE_INDENT) || !line.trim_start_matches(' ').starts_with('/') {
        return None;
    }
    let mut words = line.split_whitespace();
    if !words.next()?.eq_ignore_ascii_case("/assize") || !words.next()?.eq_ignore_ascii_case("waive") {
        return None;
    }
    let target = words.next().unwrap_or_default().trim_matches('`');
    Some((target, words.collect::<Vec<_>>().join(" ")))
}
