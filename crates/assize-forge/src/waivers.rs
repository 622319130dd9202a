//! Waivers that people give in comments.

use std::collections::HashMap;

use assize_core::Reason;
use assize_core::overrule::Waiver;
use jiff::{SignedDuration, Timestamp};

use crate::adapter::Comment;
use crate::body::{self, Fence, Summary};
use crate::{Forge, Pull, Result};

/// A forge may touch a comment again while it stores it.
const SETTLING: SignedDuration = SignedDuration::from_secs(1);

impl Forge {
    /// The waivers in force for the pull's head, one for each target.
    pub fn waivers(&self, pull: &Pull) -> Result<Vec<Waiver>> {
        let comments = self.adapter.comments(pull)?;
        let mut waivers = Vec::<Waiver>::new();
        let mut writers = HashMap::new();
        let mut head_since = None;
        for comment in &comments {
            let is_by_another = !comment.author.is_empty() && !comment.author.eq_ignore_ascii_case(&pull.author);
            if !is_by_another || body::is_marked(&comment.body) || was_edited(comment) {
                continue;
            }
            for waiver in commands(comment) {
                if !writers.contains_key(&comment.author) {
                    writers.insert(&comment.author, self.adapter.author_can_write(comment)?);
                }
                if writers.get(&comment.author) != Some(&true) || waivers.iter().any(|w| w.target == waiver.target) {
                    continue;
                }
                if waiver.target.parse::<Reason>().is_ok() {
                    if head_since.is_none() {
                        head_since = Some(self.head_since(pull, &comments)?);
                    }
                    if head_since.flatten().zip(comment.created).is_none_or(|(since, written)| written < since) {
                        continue;
                    }
                }
                waivers.push(waiver);
            }
        }
        Ok(waivers)
    }

    /// Since when a reader of the pull has been looking at a review of this head.
    fn head_since(&self, pull: &Pull, comments: &[Comment]) -> Result<Option<Timestamp>> {
        let Some(status) = self.adapter.first_status(pull)? else { return Ok(None) };
        // The status alone is too old for a commit that comes back by a force push, or from another pull.
        Ok(match Summary::among(comments, self.own_login()?) {
            Some(summary) if summary.head == pull.head => summary.since.map(|since| since.max(status)),
            Some(_) => None,
            None => Some(status),
        })
    }
}

/// An author with write access can edit other people's comments, and the forges do not say who did.
fn was_edited(comment: &Comment) -> bool {
    comment.created.zip(comment.updated).is_some_and(|(created, updated)| updated.duration_since(created) > SETTLING)
}

fn commands(comment: &Comment) -> Vec<Waiver> {
    let mut found = Vec::new();
    let mut fence = Fence::default();
    let mut hidden = false;
    for line in comment.body.lines() {
        let mut words = line.split_whitespace();
        if !fence.is_open()
            && !hidden
            && line.starts_with('/')
            && words.next().is_some_and(|word| word.eq_ignore_ascii_case("/assize"))
            && words.next().is_some_and(|word| word.eq_ignore_ascii_case("waive"))
            && let Some(target) = words.next()
        {
            let because = words.collect::<Vec<_>>().join(" ");
            found.extend(Waiver::new(target.trim_matches('`'), &because, &comment.author));
        }
        // Text in an HTML comment may have been pasted unseen.
        if !fence.is_open() && (line.contains("<!--") || line.contains("-->")) {
            hidden = line.rfind("<!--") > line.rfind("-->");
        }
        fence = fence.after(line);
    }
    found
}
