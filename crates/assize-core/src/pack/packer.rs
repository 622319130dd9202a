//! Fills a pack without ever exceeding its budget.

use serde::Serialize;

use super::{
    Attachment, Brief, Budget, Dropped, Entry, FORMAT, FileText, Kept, Layers, Manifest, Pack, Precedent, SealedFile,
    Snippet, Summary, id_of, json_bytes,
};
use crate::Redacted;
use crate::text::estimate_tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a budget of {budget} tokens cannot hold the brief, which needs {needed}")]
pub struct BudgetTooSmall {
    pub budget: u64,
    pub needed: u64,
}

/// A type of item that belongs in one of the layers L1 to L6.
pub trait Item: Serialize + Sized {
    const LAYER: &'static str;
    /// Returns the name under which the item is listed if it is dropped.
    fn label(&self) -> String;
    /// Returns the list in `layers` that holds items of this type.
    fn list(layers: &mut Layers) -> &mut Vec<Self>;
}

/// Implements [`Item`] from a type, the name of its layer, its list, and a function that makes its label.
macro_rules! item {
    ($type:ty, $name:literal, $layer:ident.$list:ident, $label:expr) => {
        impl Item for $type {
            const LAYER: &'static str = $name;

            fn label(&self) -> String {
                $label(self)
            }

            fn list(layers: &mut Layers) -> &mut Vec<Self> {
                &mut layers.$layer.$list
            }
        }
    };
}

item!(Entry, "L1", l1.outline, |item: &Self| item.path.clone());
item!(FileText, "L2", l2.files, |item: &Self| item.path.clone());
item!(Snippet, "L3", l3.relevant_snippets, |item: &Self| format!(
    "{}:{}-{}",
    item.path, item.start_line, item.end_line
));
item!(Summary, "L4", l4.summaries, |item: &Self| item.path.clone());
item!(Precedent, "L5", l5.history, |item: &Self| item.source.clone());
item!(Attachment, "L6", l6.attachments, |item: &Self| item.name.clone());

/// A pack being filled. It counts the exact bytes of the layers' JSON as it goes.
#[derive(Clone, Debug)]
pub struct Packer {
    layers: Layers,
    budget: Budget,
    used_bytes: usize,
    dropped: Vec<Dropped>,
}

impl Packer {
    /// Starts a pack that holds only the `brief`.
    pub fn new(brief: Redacted, budget: Budget) -> Result<Self, BudgetTooSmall> {
        let layers = Layers { l0: Brief { brief }, ..Layers::default() };
        // The seal, L7, does not count against the budget.
        let used_bytes = json_bytes(&layers) - r#","L7":"#.len() - json_bytes(&layers.l7);
        let needed = estimate_tokens(used_bytes);
        if needed > budget.tokens {
            return Err(BudgetTooSmall { budget: budget.tokens, needed });
        }
        Ok(Self { layers, budget, used_bytes, dropped: Vec::new() })
    }

    /// Returns the number of bytes that are still free.
    pub fn free_bytes(&self) -> usize {
        usize::try_from(self.budget.tokens.saturating_mul(4)).unwrap_or(usize::MAX) - self.used_bytes
    }

    /// Adds `item` if at least `reserve` bytes stay free. Otherwise returns the item as the error.
    pub fn add<T: Item>(&mut self, item: T, reserve: usize) -> Result<(), T> {
        let comma_bytes = usize::from(!T::list(&mut self.layers).is_empty());
        let size = json_bytes(&item) + comma_bytes;
        if size > self.free_bytes().saturating_sub(reserve) {
            return Err(item);
        }
        self.used_bytes += size;
        T::list(&mut self.layers).push(item);
        Ok(())
    }

    /// Adds, in order, each item that still fits within `max_bytes`. Returns the items that did not fit.
    pub fn add_within<T: Item>(&mut self, items: impl IntoIterator<Item = T>, max_bytes: usize) -> Vec<T> {
        let reserve = self.free_bytes().saturating_sub(max_bytes);
        let mut left_out = Vec::new();
        for item in items {
            if let Err(item) = self.add(item, reserve) {
                left_out.push(item);
            }
        }
        left_out
    }

    /// Adds the items that fit, and lists the others as dropped.
    pub fn add_or_drop<T: Item>(&mut self, items: impl IntoIterator<Item = T>) {
        for item in self.add_within(items, usize::MAX) {
            self.note_dropped::<T>(item.label(), Kept::Nothing);
        }
    }

    /// Adds `item`, and removes the summary of the same file if there is one.
    /// If the item does not fit, nothing changes.
    pub fn replace_summary<T: Item>(&mut self, item: T) -> Result<(), T> {
        let path = item.label();
        let summaries = &mut self.layers.l4.summaries;
        let Some(position) = summaries.iter().position(|summary| summary.path == path) else {
            return self.add(item, 0);
        };
        let summary = summaries.remove(position);
        let comma_bytes = usize::from(!summaries.is_empty());
        let freed_bytes = json_bytes(&summary) + comma_bytes;
        self.used_bytes -= freed_bytes;

        let result = self.add(item, 0);
        if result.is_err() {
            self.layers.l4.summaries.insert(position, summary);
            self.used_bytes += freed_bytes;
        }
        result
    }

    /// Records that an item of type `T` did not fit.
    pub fn note_dropped<T: Item>(&mut self, path: String, kept: Kept) {
        self.dropped.push(Dropped { layer: T::LAYER.to_owned(), path, kept });
    }

    /// Finishes the pack, with `files` as its manifest.
    /// L1, L2 and L4 are sorted by path.
    /// The other layers keep their order.
    pub fn seal(mut self, files: Vec<SealedFile>) -> Pack {
        self.layers.l1.outline.sort_by(|a, b| a.path.cmp(&b.path));
        self.layers.l2.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.layers.l4.summaries.sort_by(|a, b| a.path.cmp(&b.path));
        self.layers.l7.manifest = Manifest::new(files);
        self.dropped.sort();
        Pack {
            format: FORMAT.to_owned(),
            id: id_of(serde_json::json!(self.layers)),
            created_at: None,
            estimated_tokens: estimate_tokens(self.used_bytes),
            dropped: self.dropped,
            budget: self.budget,
            layers: self.layers,
        }
    }
}
