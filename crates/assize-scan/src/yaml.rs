//! Parses a YAML file into a tree whose nodes know their lines.
//!
//! An alias refers to the node of its anchor and is not a copy, so aliases cannot make a small file take much memory.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;
use std::panic::catch_unwind;

use granit_parser::Event;
use libyaml_safer::EventData;

use crate::gap::Gap;

/// The index of the empty node that a failed lookup returns.
const MISSING: usize = 0;
/// The index of the node whose children are the file's documents.
const ROOT: usize = 1;
/// libyaml takes time by the square of the nesting.
const MAX_LIBYAML_DEPTH: usize = 256;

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

/// A tree that a parser's events are added to. Each parser has its own type for the name of an anchor.
struct Builder<Anchor> {
    nodes: Vec<NodeData>,
    open_collections: Vec<usize>,
    anchors: HashMap<Anchor, usize>,
}

impl<Anchor: Eq + Hash> Builder<Anchor> {
    fn new() -> Self {
        // These two are `MISSING` and `ROOT`.
        let nodes = vec![NodeData::default(), NodeData::default()];
        Self { nodes, open_collections: Vec::new(), anchors: HashMap::new() }
    }

    fn add_child(&mut self, index: usize) {
        let parent = self.open_collections.last().copied().unwrap_or(ROOT);
        self.nodes[parent].children.push(index);
    }

    fn add(&mut self, node: NodeData, anchor: Anchor) {
        self.anchors.insert(anchor, self.nodes.len());
        self.add_child(self.nodes.len());
        self.nodes.push(node);
    }

    fn open(&mut self, collection: NodeData, anchor: Anchor) {
        self.add(collection, anchor);
        self.open_collections.push(self.nodes.len() - 1);
    }

    fn close(&mut self) {
        self.open_collections.pop();
    }
}

impl Yaml {
    /// Text is invalid only if both parsers reject it. Many tools descend from libyaml, which accepts more than the
    /// standard does in some places and less in others.
    pub fn parse(text: &str) -> Result<Self, Gap> {
        Self::parse_by_the_standard(text).or_else(|gap| {
            // The port of libyaml panics on a tag with no value, as in `[!a, b]`.
            catch_unwind(|| Self::parse_as_libyaml(text)).ok().flatten().ok_or(gap)
        })
    }

    fn parse_by_the_standard(text: &str) -> Result<Self, Gap> {
        let mut tree = Builder::new();
        for event in granit_parser::Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| Gap::Unparsed { line: error.marker().line() as u32 })?;
            let bytes = span.byte_range().unwrap_or_default();
            let node = NodeData { line: span.start.line() as u32, bytes, ..NodeData::default() };
            match event {
                Event::Scalar { value, anchor_id, .. } => {
                    tree.add(NodeData { text: value.into_owned(), ..node }, anchor_id)
                }
                Event::SequenceStart { anchor_id, .. } => tree.open(node, anchor_id),
                Event::MappingStart { anchor_id, .. } => tree.open(NodeData { is_mapping: true, ..node }, anchor_id),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => tree.close(),
                Event::Alias { anchor_id, .. } => {
                    tree.add_child(tree.anchors.get(&anchor_id).copied().unwrap_or(MISSING))
                }
                _ => {}
            }
        }
        Ok(Self { nodes: tree.nodes })
    }

    fn parse_as_libyaml(text: &str) -> Option<Self> {
        // The parser panics on a block of text that has no line break at its end.
        let input = format!("{text}\n");
        let mut parser = libyaml_safer::Parser::new();
        parser.set_input(input.as_bytes());
        let offset = |mark: libyaml_safer::Mark| text.floor_char_boundary(mark.index as usize);
        let mut tree = Builder::new();
        for event in parser {
            let event = event.ok()?;
            let bytes = offset(event.start_mark)..offset(event.end_mark);
            let node = NodeData { line: event.start_mark.line as u32 + 1, bytes, ..NodeData::default() };
            match event.data {
                EventData::Scalar { value, anchor, .. } => tree.add(NodeData { text: value, ..node }, anchor),
                EventData::SequenceStart { anchor, .. } => tree.open(node, anchor),
                EventData::MappingStart { anchor, .. } => tree.open(NodeData { is_mapping: true, ..node }, anchor),
                EventData::SequenceEnd | EventData::MappingEnd => tree.close(),
                EventData::Alias { anchor } => tree.add_child(*tree.anchors.get(&Some(anchor))?),
                _ => {}
            }
            if tree.open_collections.len() > MAX_LIBYAML_DEPTH {
                return None;
            }
        }
        Some(Self { nodes: tree.nodes })
    }

    /// Returns the line of a key that its mapping already has. `<<` may repeat, because it merges another mapping in.
    pub fn repeated_key(&self) -> Option<u32> {
        self.nodes.iter().filter(|node| node.is_mapping).find_map(|mapping| {
            let mut seen = HashSet::new();
            let mut keys = mapping.children.iter().step_by(2).map(|index| &self.nodes[*index]);
            keys.find(|key| !matches!(key.text.as_str(), "" | "<<") && !seen.insert(&key.text)).map(|key| key.line)
        })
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
