//! Finding code that a model quoted, however it spaced it and whatever it copied along from the diff.

use std::ops::Range;

use assize_core::finding::Side;
use assize_core::text::{Lines, spell_out};

/// Past this many matches a quote is too common for one more to matter.
const MAX_MATCHES: usize = 10_000;

/// A text without its white space, and the way back.
pub struct Squeezed {
    text: String,
    /// Where each line starts in `text`.
    starts: Vec<usize>,
}

/// Where a quote is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuoteMatch {
    pub line: u32,
    pub end_line: u32,
    /// Where it starts in its first line and ends in its last, in bytes other than white space.
    columns: Range<usize>,
}

pub fn squeeze(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

impl Squeezed {
    pub fn new(lines: &Lines) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for number in 1..=lines.count() {
            starts.push(text.len());
            // As the model saw it.
            text.extend(squeeze(&spell_out(lines.line(number))));
        }
        Self { text, starts }
    }

    /// Each place where `needle`, which has no white space, stands in `lines` without starting or ending inside a word.
    pub fn find(&self, needle: &str, lines: &Lines) -> Vec<QuoteMatch> {
        let line_at = |offset: usize| self.starts.partition_point(|start| *start <= offset) - 1;
        let spot = |(start, _): (usize, &str)| {
            let first = line_at(start);
            let last = line_at(start + needle.len() - 1);
            QuoteMatch {
                line: first as u32 + 1,
                end_line: last as u32 + 1,
                columns: start - self.starts[first]..start + needle.len() - self.starts[last],
            }
        };
        // Overlapping matches count too: in a run of `}` lines, each pair is one.
        let mut from = 0;
        let next = || {
            let start = from + self.text.get(from..)?.find(needle)?;
            from = self.text.ceil_char_boundary(start + 1);
            Some((start, needle))
        };
        let is_word = |character: Option<char>| character.is_some_and(|c| c.is_alphanumeric() || c == '_');
        let is_whole = |spot: &QuoteMatch| {
            spot.surroundings(lines).is_none_or(|(before, after)| {
                !(is_word(before.chars().last()) && is_word(needle.chars().next())
                    || is_word(after.chars().next()) && is_word(needle.chars().last()))
            })
        };
        std::iter::from_fn(next)
            .take(if needle.is_empty() { 0 } else { MAX_MATCHES })
            .map(spot)
            .filter(is_whole)
            .collect()
    }
}

impl QuoteMatch {
    /// What stands before the quote on its first line, and after it on its last. `None` on a line too odd to cut.
    pub fn surroundings<'l>(&self, lines: &'l Lines) -> Option<(&'l str, &'l str)> {
        const MAX_LINE_BYTES: usize = 2000;
        let solid = |number| {
            let line =
                Some(lines.line(number)).filter(|line| line.len() <= MAX_LINE_BYTES && spell_out(line) == *line)?;
            let mut passed = 0;
            let characters = line.char_indices().filter(|(_, c)| !c.is_whitespace());
            Some(characters.map(move |(at, c)| {
                passed += c.len_utf8();
                (passed - c.len_utf8(), at, c.len_utf8())
            }))
        };
        let (_, start, _) = solid(self.line)?.find(|(passed, ..)| *passed == self.columns.start)?;
        let (_, end, length) = solid(self.end_line)?.find(|(passed, _, length)| passed + length == self.columns.end)?;
        Some((&lines.line(self.line)[..start], &lines.line(self.end_line)[end + length..]))
    }
}

/// The needles that `quote` may stand for on `side`, from the most literal to the least.
pub fn interpretations(quote: &str, side: Side) -> [String; 4] {
    let other_sign = if side == Side::New { '-' } else { '+' };
    let lines = || {
        quote
            .trim_matches('`')
            .lines()
            .filter(|line| !["```", "@@"].iter().any(|mark| line.trim_start().starts_with(mark)))
    };
    // A fence's first line may hold the name of a language.
    let lines = || lines().skip(usize::from(quote.starts_with("```") && quote.contains('\n')));
    let unsigned = |line: &str| {
        let line = line.trim_start();
        (!line.starts_with(other_sign))
            .then(|| squeeze(line.strip_prefix(['+', '-', '>']).unwrap_or(line)).collect::<String>())
    };
    let unnumbered = |line: &str| {
        let line = line.trim_start();
        let rest = line.strip_prefix('L').unwrap_or(line).trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = line.trim_start_matches('L').len() > rest.len();
        if is_numbered {
            rest.trim_start().strip_prefix([':', '|', '→']).unwrap_or(rest).to_owned()
        } else {
            line.to_owned()
        }
    };
    [
        squeeze(quote).collect(),
        lines().map(unnumbered).flat_map(|line| squeeze(&line).collect::<Vec<_>>()).collect(),
        lines().filter_map(unsigned).collect(),
        lines().map(unnumbered).filter_map(|line| unsigned(&line)).collect(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "def f(a):\n    total = a +\\\n        1\n\n    subtotal = a\n    return total\n";

    fn lines_of(quote: &str) -> Vec<(u32, u32)> {
        let lines = Lines::new(CODE.to_owned());
        let found = interpretations(quote, Side::New).map(|needle| Squeezed::new(&lines).find(&needle, &lines));
        found
            .iter()
            .find(|spots| !spots.is_empty())
            .into_iter()
            .flatten()
            .map(|spot| (spot.line, spot.end_line))
            .collect()
    }

    #[test]
    fn spacing_signs_numbers_and_fences_do_not_matter() {
        for quote in [
            "subtotal=a\r\n\treturn  total",
            "+    subtotal = a\n-    return a\n+    return total",
            "5 +    subtotal = a\n6      return total",
            "5: subtotal = a\n6 | return total",
            "```python\nsubtotal = a\nreturn total\n```",
        ] {
            assert_eq!(lines_of(quote), [(5, 6)], "{quote}");
        }
    }

    #[test]
    fn a_quote_is_never_part_of_a_word_and_never_empty() {
        assert_eq!(lines_of("total = a"), [(2, 2)]);
        assert!(lines_of(" \n").is_empty() && lines_of("return tot").is_empty());
    }
}

#[cfg(test)]
mod fuzz {
    use assize_core::text::decode;

    use super::*;

    #[test]
    fn a_spot_holds_the_quote() {
        // A quote, `§`, and the code.
        let seeds = [
            "```py\n2 +  é = a\n3 | return é\n```§def f(a):\r\n\té = a\r\n\r\n\treturn é\r\n",
            "L1→ }\n> }§}\n}\n }",
            "-b()\n+c(\u{a0}1)§a = '\u{202e}'; b()\nc(1) // 🦀\n",
        ];
        assize_fuzz::run("quote", &seeds, |bytes| {
            let text = decode(bytes);
            let Some((quote, code)) = text.split_once('§') else { return false };
            let lines = Lines::new(code.to_owned());
            let squeezed = Squeezed::new(&lines);
            let mut is_found = false;
            for needle in [Side::New, Side::Old].into_iter().flat_map(|side| interpretations(quote, side)) {
                for spot in squeezed.find(&needle, &lines) {
                    assert!(1 <= spot.line && spot.line <= spot.end_line && spot.end_line <= lines.count());
                    let shown = (spot.line..=spot.end_line).map(|number| spell_out(lines.line(number)));
                    let shown: String = squeeze(&shown.collect::<String>()).collect();
                    assert!(shown.contains(&needle));
                    if let Some((before, after)) = spot.surroundings(&lines) {
                        assert_eq!(squeeze(&[before, &needle, after].concat()).collect::<String>(), shown);
                    }
                    is_found = true;
                }
            }
            is_found
        });
    }
}
