//! Waivers that people give in comments.

use std::collections::{HashMap, HashSet};

use assize_core::Reason;
use assize_core::overrule::Waiver;
use assize_core::text::clip;
use jiff::{SignedDuration, Timestamp};

use crate::adapter::Comment;
use crate::body::{self, Fence};
use crate::{CONTEXT, Discussion, Forge, Pull, Result};

/// A forge may touch a comment again while it stores it.
const SETTLING: SignedDuration = SignedDuration::from_secs(1);
/// Anyone can comment, so only this many refusals are kept: the latest.
const MAX_REFUSED: usize = 10;
const CODE_INDENT: &str = "    ";
const MAX_TARGET_BYTES: usize = 40;

/// What the comments on a pull request ask to waive.
#[derive(Clone, Debug, Default)]
pub struct Offers {
    /// One for each target and person, since a policy may say whose counts.
    pub waivers: Vec<Waiver>,
    /// Those that do not count, unless another waiver of their target does.
    pub refused: Vec<Refused>,
}

/// A waiver that does not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    pub by: String,
    /// As it was written, so not always a fingerprint or a reason.
    pub target: String,
    pub flaw: Flaw,
}

assize_core::named_enum! {
    /// Why a waiver does not count.
    pub enum Flaw as "flaw" {
        Malformed = "malformed",
        Author = "author",
        NoAccess = "no_access",
        UnknownAccess = "unknown_access",
        Edited = "edited",
        /// It waives a reason, and is older than the review of this head.
        Outdated = "outdated",
    }
}

impl Forge {
    /// The waivers in force for the pull's head, one for each target.
    pub fn waivers(&self, pull: &Pull) -> Result<Vec<Waiver>> {
        let (mut waivers, mut targets) = (self.discussion(pull)?.offers()?.waivers, HashSet::new());
        waivers.retain(|waiver| targets.insert(waiver.target.clone()));
        Ok(waivers)
    }
}

impl Discussion<'_> {
    /// Judges every waiver in the conversation and in the threads on the diff.
    pub fn offers(&self) -> Result<Offers> {
        let mut comments: Vec<&Comment> = self.conversation.iter().chain(&self.on_diff).collect();
        comments.retain(|comment| !comment.author.is_empty() && !body::is_marked(&comment.body));
        comments.sort_by_key(|comment| (comment.created, comment.id));
        // GitLab lists the notes on the diff in the conversation too.
        comments.dedup_by_key(|comment| (comment.id, &comment.body));

        let mut judge = Judge { discussion: self, writers: HashMap::new(), since: None };
        let (mut offers, mut granted) = (Offers::default(), HashSet::new());
        for comment in comments {
            for (target, because) in commands(&comment.body) {
                let (target, flaw) = match Waiver::new(target, &because, &comment.author) {
                    Err(_) => (clip(target, MAX_TARGET_BYTES).into_owned(), Flaw::Malformed),
                    Ok(waiver) if granted.contains(&(waiver.target.clone(), &comment.author)) => continue,
                    Ok(waiver) => match judge.flaw(comment, &waiver)? {
                        Some(flaw) => (waiver.target, flaw),
                        None => {
                            granted.insert((waiver.target.clone(), &comment.author));
                            offers.waivers.push(waiver);
                            continue;
                        }
                    },
                };
                offers.refused.push(Refused { by: comment.author.clone(), target, flaw });
            }
        }
        let targets: HashSet<&String> = granted.iter().map(|(target, _)| target).collect();
        offers.refused.retain(|refused| !targets.contains(&refused.target));
        offers.refused.drain(..offers.refused.len().saturating_sub(MAX_REFUSED));
        Ok(offers)
    }
}

/// Asks the forge each question once, and only if a waiver needs the answer.
struct Judge<'a> {
    discussion: &'a Discussion<'a>,
    writers: HashMap<&'a str, Option<bool>>,
    since: Option<Option<Timestamp>>,
}

impl<'a> Judge<'a> {
    fn flaw(&mut self, comment: &'a Comment, waiver: &Waiver) -> Result<Option<Flaw>> {
        if comment.author.eq_ignore_ascii_case(&self.discussion.pull.author) {
            return Ok(Some(Flaw::Author));
        }
        let adapter = &self.discussion.forge.adapter;
        let known = self.writers.get(comment.author.as_str()).copied();
        let can_write = known.map_or_else(|| adapter.author_can_write(comment), Ok)?;
        self.writers.insert(&comment.author, can_write);
        Ok(match can_write {
            None => Some(Flaw::UnknownAccess),
            Some(false) => Some(Flaw::NoAccess),
            Some(true) if was_updated(comment) && !adapter.is_unedited(comment)? => Some(Flaw::Edited),
            Some(true) if waiver.target.parse::<Reason>().is_ok() => {
                let since = self.since.map_or_else(|| self.head_since(), Ok)?;
                self.since = Some(since);
                since.zip(comment.created).is_none_or(|(since, written)| written < since).then_some(Flaw::Outdated)
            }
            Some(true) => None,
        })
    }

    /// Since when a reader of the pull has been looking at a review of this head.
    fn head_since(&self) -> Result<Option<Timestamp>> {
        let Discussion { forge, pull, .. } = self.discussion;
        // Where we set no status, the pipeline's jobs show since when the head is there.
        let has_own = forge.takes_status(pull);
        let statuses = forge.adapter.statuses(pull)?;
        let counted = statuses.iter().filter(|status| !has_own || status.name == CONTEXT);
        let first = counted.filter_map(|status| status.created).min();
        // The status alone is too old for a commit that comes back by a force push, or from another pull.
        Ok(match self.discussion.summary()? {
            _ if has_own && first.is_none() => None,
            Some(summary) if summary.is_about(pull) => summary.since.map(|since| first.unwrap_or(since).max(since)),
            Some(_) => None,
            None => first.filter(|_| has_own),
        })
    }
}

/// An author with write access can edit other people's comments, and the REST APIs do not say who did.
fn was_updated(comment: &Comment) -> bool {
    comment.created.zip(comment.updated).is_some_and(|(created, updated)| updated.duration_since(created) > SETTLING)
}

/// The target and the reason of each `/assize waive`, either of which may be empty.
fn commands(body: &str) -> Vec<(&str, String)> {
    let mut found = Vec::new();
    let mut fence = Fence::default();
    let mut hidden = false;
    for line in body.lines() {
        let mut words = line.split_whitespace();
        if !fence.is_open()
            && !hidden
            && line.trim_start_matches(' ').starts_with('/')
            && !line.starts_with(CODE_INDENT)
            && words.next().is_some_and(|word| word.eq_ignore_ascii_case("/assize"))
            && words.next().is_some_and(|word| word.eq_ignore_ascii_case("waive"))
        {
            let target = words.next().unwrap_or_default().trim_matches('`');
            found.push((target, words.collect::<Vec<_>>().join(" ")));
        }
        // Text in an HTML comment may have been pasted unseen.
        if !fence.is_open() && (line.contains("<!--") || line.contains("-->")) {
            hidden = line.rfind("<!--") > line.rfind("-->");
        }
        fence = fence.after(line);
    }
    found
}
