//! Filling a pack without ever passing its budget.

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

/// Something that belongs in one of the layers L1 to L6.
pub trait Item: Serialize + Sized {
    const LAYER: &'static str;
    /// How it is named if it is dropped.
    fn label(&self) -> String;
    fn list(layers: &mut Layers) -> &mut Vec<Self>;
}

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
    used: usize,
    dropped: Vec<Dropped>,
}

impl Packer {
    pub fn new(brief: Redacted, budget: Budget) -> Result<Self, BudgetTooSmall> {
        let layers = Layers { l0: Brief { brief }, ..Layers::default() };
        let used = json_bytes(&layers) - r#","L7":"#.len() - json_bytes(&layers.l7);
        match estimate_tokens(used) {
            needed if needed > budget.tokens => Err(BudgetTooSmall { budget: budget.tokens, needed }),
            _ => Ok(Self { layers, budget, used, dropped: Vec::new() }),
        }
    }

    /// The bytes that are still free.
    pub fn room(&self) -> usize {
        usize::try_from(self.budget.tokens.saturating_mul(4)).unwrap_or(usize::MAX) - self.used
    }

    /// Adds `item` if that leaves at least `reserve` bytes free, and otherwise hands it back.
    pub fn add<T: Item>(&mut self, item: T, reserve: usize) -> Result<(), T> {
        let size = json_bytes(&item) + usize::from(!T::list(&mut self.layers).is_empty());
        if size > self.room().saturating_sub(reserve) {
            return Err(item);
        }
        self.used += size;
        T::list(&mut self.layers).push(item);
        Ok(())
    }

    /// Adds the items that fit, in order, within `most` bytes, and hands back the others.
    pub fn add_within<T: Item>(&mut self, items: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
        let reserve = self.room().saturating_sub(most);
        items.into_iter().filter_map(|item| self.add(item, reserve).err()).collect()
    }

    /// Adds the items that fit, and lists the others as dropped.
    pub fn add_or_drop<T: Item>(&mut self, items: impl IntoIterator<Item = T>) {
        for item in self.add_within(items, usize::MAX) {
            self.note_dropped::<T>(item.label(), Kept::Nothing);
        }
    }

    /// Puts a whole file in the place of its signatures, if that fits.
    pub fn promote(&mut self, file: FileText) -> Result<(), FileText> {
        self.replace_summary(file)
    }

    /// Adds `item`, in the place of the summary of the same file if there is one, if that fits.
    pub fn replace_summary<T: Item>(&mut self, item: T) -> Result<(), T> {
        let (summaries, path) = (&mut self.layers.l4.summaries, item.label());
        let Some(position) = summaries.iter().position(|summary| summary.path == path) else {
            return self.add(item, 0);
        };
        let summary = summaries.remove(position);
        let freed = json_bytes(&summary) + usize::from(!summaries.is_empty());
        self.used -= freed;
        self.add(item, 0).inspect_err(|_| {
            self.layers.l4.summaries.insert(position, summary);
            self.used += freed;
        })
    }

    /// Records that an item of type `T` did not fit.
    pub fn note_dropped<T: Item>(&mut self, path: String, kept: Kept) {
        self.dropped.push(Dropped { layer: T::LAYER.to_owned(), path, kept });
    }

    /// The finished pack. Files are put in the order of their paths, and the other layers stay in the order given.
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
            estimated_tokens: estimate_tokens(self.used),
            dropped: self.dropped,
            budget: self.budget,
            layers: self.layers,
        }
    }
}
