//! Parses a YAML file into a tree whose nodes know their lines.
//!
//! An alias refers to the node of its anchor and is not a copy, so aliases cannot make a small file take much memory.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, Parser};

use crate::gap::Gap;

/// The index of the empty node that a failed lookup returns.
const MISSING: usize = 0;
/// The index of the node whose children are the file's documents.
const ROOT: usize = 1;

#[derive(Default)]
struct NodeData {
    line: u32,
    bytes: Range<usize>,
    text: String,
    /// Indexes into [`Yaml::nodes`]. In a mapping, keys and values alternate.
    children: Vec<usize>,
    is_mapping: bool,
}

pub(crate) struct Yaml {
    nodes: Vec<NodeData>,
}

/// A node of a [`Yaml`] tree. Looking up a missing key returns an empty node, so lookups can be chained.
#[derive(Clone, Copy)]
pub(crate) struct Node<'y> {
    yaml: &'y Yaml,
    data: &'y NodeData,
}

impl Yaml {
    pub fn parse(text: &str) -> Result<Self, Gap> {
        // These two are `MISSING` and `ROOT`.
        let mut nodes = vec![NodeData::default(), NodeData::default()];
        let mut open_collections = Vec::new();
        let mut anchors = HashMap::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| Gap::Unparsed { line: error.marker().line() as u32 })?;
            let parent = open_collections.last().copied().unwrap_or(ROOT);
            let index = nodes.len();
            let bytes = span.byte_range().unwrap_or_default();
            let mut node = NodeData { line: span.start.line() as u32, bytes, ..NodeData::default() };
            node.is_mapping = matches!(event, Event::MappingStart { .. });
            let anchor = match event {
                Event::Scalar { value, anchor_id, .. } => {
                    node.text = value.into_owned();
                    anchor_id
                }
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    open_collections.push(index);
                    anchor_id
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    open_collections.pop();
                    continue;
                }
                Event::Alias { anchor_id, .. } => {
                    nodes[parent].children.push(anchors.get(&anchor_id).copied().unwrap_or(MISSING));
                    continue;
                }
                _ => continue,
            };
            anchors.insert(anchor, index);
            nodes[parent].children.push(index);
            nodes.push(node);
        }
        Ok(Self { nodes })
    }

    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> {
        self.node(ROOT).children()
    }

    fn node(&self, index: usize) -> Node<'_> {
        Node { yaml: self, data: &self.nodes[index] }
    }
}

impl<'y> Node<'y> {
    pub fn line(self) -> u32 {
        self.data.line
    }

    /// Returns where a scalar is written in the file.
    pub fn byte_range(self) -> Range<usize> {
        self.data.bytes.clone()
    }

    /// Returns the text of a scalar, or an empty string for any other node.
    pub fn text(self) -> &'y str {
        &self.data.text
    }

    pub fn exists(self) -> bool {
        self.data.line > 0
    }

    /// Returns the items of a sequence, or both the keys and the values of a mapping.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.data.children.iter().map(|index| self.yaml.node(*index))
    }

    /// Returns the keys and values of a mapping, or nothing for any other node.
    pub fn entries(self) -> impl Iterator<Item = (&'y str, Self)> {
        let children: &[usize] = if self.data.is_mapping { &self.data.children } else { &[] };
        children.chunks_exact(2).map(move |pair| (self.yaml.node(pair[0]).text(), self.yaml.node(pair[1])))
    }

    /// Looks up a key, ignoring letter case.
    pub fn get(self, key: &str) -> Self {
        let entry = self.entries().find(|(name, _)| name.eq_ignore_ascii_case(key));
        entry.map_or(self.yaml.node(MISSING), |(_, value)| value)
    }
}

/// Returns a line of YAML or of a shell script without its `#` comment.
pub(crate) fn before_comment(line: &str) -> &str {
    let starts_comment = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let comment_start = line.match_indices('#').map(|(at, _)| at).find(starts_comment);
    &line[..comment_start.unwrap_or(line.len())]
}
