//! Mutates valid inputs into nearly valid ones.

use std::ops::Range;

use serde_json::{Value, json};

/// Boundary values, separated by spaces.
const NUMBERS: &str = "0 1 -1 -0.0 0.5 1e-320 1e308 1e999 2147483648 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 18446744073709551616";
/// Strings that often confuse a parser, separated by commas.
const SPECIAL_STRINGS: &str =
    "\0,\n,\r\n, ,\t,\",',\\,{,},[,],:,=,@,`,```,/,../,%,+,-,{0},é,→,İ,🦀,\u{a0},\u{feff},\u{fffd},\u{202e},\x1b";

pub(crate) struct Mutator<'a> {
    state: u64,
    seeds: &'a [&'a [u8]],
}

impl<'a> Mutator<'a> {
    pub(crate) fn new(state: u64, seeds: &'a [&'a [u8]]) -> Self {
        Self { state, seeds }
    }

    /// Returns a seed with one to four mutations.
    /// A JSON seed usually stays valid JSON, so that it gets past the parser.
    pub(crate) fn input(&mut self) -> Vec<u8> {
        let mut bytes = self.pick(self.seeds).to_vec();
        let mutations = 1 + self.random_below(4);
        if self.random_below(3) > 0
            && let Ok(mut json) = serde_json::from_slice(&bytes)
        {
            for _ in 0..mutations {
                self.mutate_json(&mut json);
            }
            return json.to_string().into_bytes();
        }
        for _ in 0..mutations {
            self.mutate_bytes(&mut bytes);
        }
        bytes
    }

    fn mutate_bytes(&mut self, bytes: &mut Vec<u8>) {
        let span = self.span(bytes.len());
        let insertion_point = span.start..span.start;
        let (replaced, replacement) = match self.random_below(8) {
            // Truncate.
            0 => (span.start..bytes.len(), Vec::new()),
            // Delete a span.
            1 => (span, Vec::new()),
            // Repeat a span.
            2 => (insertion_point, bytes[span].repeat(1 + self.random_below(8))),
            // Insert part of another seed.
            3 => {
                let other = self.pick(self.seeds);
                (insertion_point, other[self.span(other.len())].to_vec())
            }
            // Replace the next number with a boundary value.
            4 => {
                let start = span.start + bytes[span.start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                (start..start + digits, self.one_of(NUMBERS, ' ').into())
            }
            // Flip one bit.
            5 if !span.is_empty() => {
                (span.start..span.start + 1, vec![bytes[span.start] ^ (1 << self.random_below(8))])
            }
            _ => (insertion_point, self.one_of(SPECIAL_STRINGS, ',').into()),
        };
        bytes.splice(replaced, replacement);
    }

    fn mutate_json(&mut self, json: &mut Value) {
        let other = self.random_node(json).clone();
        let value = self.random_node(json);
        match (self.random_below(5), &mut *value) {
            (0, _) => *value = other,
            (1, _) => *value = json!([null, true, "", [], {}, [[]], 0])[self.random_below(7)].take(),
            (_, Value::String(text)) => {
                let mut bytes = std::mem::take(text).into_bytes();
                self.mutate_bytes(&mut bytes);
                *text = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
            }
            (2, Value::Array(items)) => items.extend(items.clone()),
            (_, Value::Array(items)) => drop(items.drain(self.span(items.len()))),
            (_, Value::Object(fields)) => {
                let key = fields.keys().nth(self.random_below(fields.len())).cloned();
                fields.remove(&key.unwrap_or_default());
            }
            (_, Value::Bool(flag)) => *flag = !*flag,
            _ => *value = self.one_of(NUMBERS, ' ').parse().unwrap_or_default(),
        }
    }

    /// Picks a random value inside `json`, usually a leaf.
    fn random_node<'j>(&mut self, json: &'j mut Value) -> &'j mut Value {
        let count = json.as_array().map(Vec::len).or(json.as_object().map(|fields| fields.len())).unwrap_or(0);
        if count == 0 || self.random_below(10) == 0 {
            return json;
        }
        let index = self.random_below(count);
        match json.as_object().and_then(|fields| fields.keys().nth(index).cloned()) {
            Some(key) => self.random_node(&mut json[key]),
            None => self.random_node(&mut json[index]),
        }
    }

    /// Picks a short random range within `0..length`.
    fn span(&mut self, length: usize) -> Range<usize> {
        let start = self.random_below(length + 1);
        let max_length = self.pick(&[4, 16, 200]);
        start..length.min(start + 1 + self.random_below(max_length))
    }

    fn one_of(&mut self, list: &'static str, separator: char) -> &'static str {
        self.pick(&list.split(separator).collect::<Vec<_>>())
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random_below(items.len())]
    }

    /// Returns a number in `0..bound`, or 0 if `bound` is 0, from a linear congruential generator.
    fn random_below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound.max(1)
    }
}
