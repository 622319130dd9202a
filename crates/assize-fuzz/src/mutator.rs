//! Turning valid inputs into nearly valid ones.

use std::ops::Range;

use serde_json::{Value, json};

const NUMBERS: &str = "0 1 -1 -0.0 0.5 1e-320 1e308 1e999 2147483648 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 18446744073709551616";
/// Separated by commas.
const PIECES: &str =
    "\0,\n,\r\n, ,\t,\",',\\,{,},[,],:,=,@,`,```,/,../,%,+,-,{0},é,→,İ,🦀,\u{a0},\u{feff},\u{fffd},\u{202e},\x1b";

pub(crate) struct Mutator<'a> {
    state: u64,
    seeds: &'a [&'a [u8]],
}

impl<'a> Mutator<'a> {
    pub(crate) fn new(state: u64, seeds: &'a [&'a [u8]]) -> Self {
        Self { state, seeds }
    }

    /// A seed with one to four changes. Most changes to JSON leave it JSON, so that they get past its syntax.
    pub(crate) fn input(&mut self) -> Vec<u8> {
        let mut bytes = self.pick(self.seeds).to_vec();
        let changes = 1 + self.below(4);
        if self.below(3) > 0
            && let Ok(mut json) = serde_json::from_slice(&bytes)
        {
            (0..changes).for_each(|_| self.change_json(&mut json));
            return json.to_string().into_bytes();
        }
        (0..changes).for_each(|_| self.change_bytes(&mut bytes));
        bytes
    }

    fn change_bytes(&mut self, bytes: &mut Vec<u8>) {
        let span = self.span(bytes.len());
        let here = span.start..span.start;
        let (replaced, with) = match self.below(8) {
            0 => (span.start..bytes.len(), Vec::new()),
            1 => (span, Vec::new()),
            2 => (here, bytes[span].repeat(1 + self.below(8))),
            3 => {
                let other = self.pick(self.seeds);
                (here, other[self.span(other.len())].to_vec())
            }
            4 => {
                let start = span.start + bytes[span.start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                (start..start + digits, self.one_of(NUMBERS, ' ').into())
            }
            5 if !span.is_empty() => (span.start..span.start + 1, vec![bytes[span.start] ^ (1 << self.below(8))]),
            _ => (here, self.one_of(PIECES, ',').into()),
        };
        bytes.splice(replaced, with);
    }

    fn change_json(&mut self, json: &mut Value) {
        let other = self.descend(json).clone();
        let value = self.descend(json);
        match (self.below(5), &mut *value) {
            (0, _) => *value = other,
            (1, _) => *value = json!([null, true, "", [], {}, [[]], 0])[self.below(7)].take(),
            (_, Value::String(text)) => {
                let mut bytes = std::mem::take(text).into_bytes();
                self.change_bytes(&mut bytes);
                *text = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
            }
            (2, Value::Array(items)) => items.extend(items.clone()),
            (_, Value::Array(items)) => drop(items.drain(self.span(items.len()))),
            (_, Value::Object(fields)) => {
                let key = fields.keys().nth(self.below(fields.len())).cloned();
                fields.remove(&key.unwrap_or_default());
            }
            (_, Value::Bool(flag)) => *flag = !*flag,
            _ => *value = self.one_of(NUMBERS, ' ').parse().unwrap_or_default(),
        }
    }

    /// A value somewhere in `json`, most often a leaf.
    fn descend<'j>(&mut self, json: &'j mut Value) -> &'j mut Value {
        let count = json.as_array().map(Vec::len).or(json.as_object().map(|fields| fields.len())).unwrap_or(0);
        if count == 0 || self.below(10) == 0 {
            return json;
        }
        let index = self.below(count);
        match json.as_object().and_then(|fields| fields.keys().nth(index).cloned()) {
            Some(key) => self.descend(&mut json[key]),
            None => self.descend(&mut json[index]),
        }
    }

    fn span(&mut self, length: usize) -> Range<usize> {
        let (start, most) = (self.below(length + 1), self.pick(&[4, 16, 200]));
        start..length.min(start + 1 + self.below(most))
    }

    fn one_of(&mut self, list: &'static str, separator: char) -> &'static str {
        self.pick(&list.split(separator).collect::<Vec<_>>())
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound.max(1)
    }
}
