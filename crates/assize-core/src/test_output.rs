//! Picks the few lines of a failed test's output that say what failed, whatever ran the test.
//!
//! The rule: take the run of lines that holds the best clues. Each kind of clue counts once, so that neither a long
//! stack trace nor a list of warnings outweighs the message.

use crate::text::clip;

const MAX_LINES: usize = 7;
const MAX_LINE_BYTES: usize = 200;
/// The words with which a failed check gives its values.
const COMPARING_WORDS: [&str; 8] = ["assert", "assertion", "expected", "actual", "received", "got", "want", "wanted"];

/// A kind of clue: its weight, and whether a line has it, given the name of the test's file.
type Clue = (u32, fn(line: &str, test_name: &str) -> bool);

const WEAKEST_CLUE: u32 = 1;
/// Each clue outweighs all the later ones together.
const CLUES: [Clue; 4] = [
    (8, |line, _| states_an_exception(line)),
    (4, names_a_line_of),
    (2, |line, _| words(line).any(|word| COMPARING_WORDS.contains(&word.as_str()))),
    (WEAKEST_CLUE, |line, _| words(line).any(|word| word.starts_with("fail") || word == "error")),
];

/// Returns the lines of `output` that best say why the test at `test_path` failed, without colours.
pub fn failure_lines(output: &str, test_path: &str) -> String {
    let test_name = test_path.rsplit('/').next().unwrap_or(test_path);
    let plain = anstream::adapter::strip_str(output).to_string();
    // Blank lines, rulers and underlines say nothing.
    let lines: Vec<&str> = plain.lines().filter(|line| !line.chars().all(is_decoration)).collect();
    let clues: Vec<_> = lines.iter().map(|line| CLUES.map(|(_, is_in)| is_in(line, test_name))).collect();
    let weight = |run: &[[bool; CLUES.len()]]| -> u32 {
        (0..CLUES.len()).filter(|&kind| run.iter().any(|found| found[kind])).map(|kind| CLUES[kind].0).sum()
    };
    let weights: Vec<u32> = clues.windows(MAX_LINES).map(weight).collect();

    let best = weights.iter().max();
    let mut start = weights.iter().position(|weight| Some(weight) == best).unwrap_or(0);
    // Details follow a message, so the run starts at its first telling line. With no clue, it is the output's end.
    let is_telling = |index: usize| weight(&clues[index..=index]) > WEAKEST_CLUE;
    while start + 1 < weights.len() && weights.get(start + 1) == best && !is_telling(start) {
        start += 1;
    }
    let chosen = lines.iter().skip(start).take(MAX_LINES);
    chosen.map(|line| clip(line.trim_end(), MAX_LINE_BYTES)).collect::<Vec<_>>().join("\n")
}

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || "-=_~^|*⎯─".contains(c)
}

fn words(line: &str) -> impl Iterator<Item = String> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_lowercase)
}

/// Whether the line is like `KeyError: 'a'` or `NotImplementedError`, or reports a panic.
fn states_an_exception(line: &str) -> bool {
    let is_bare_name = line.ends_with("Error") && line.split_whitespace().count() == 1;
    is_bare_name || ["Error: ", "Exception: ", "panic: ", "panicked at"].iter().any(|mark| line.contains(mark))
}

/// Whether the line has a place in the file `name`, such as `name:12` or `"name", line 12`.
fn names_a_line_of(line: &str, name: &str) -> bool {
    line.split(name).skip(1).any(|after| {
        let number = after.strip_prefix(':').or(after.strip_prefix("\", line "));
        number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts `failure` in the middle of a long output.
    fn chosen(failure: &str, path: &str) -> String {
        let before = "   Compiling thiserror v2.0.0\nwarning: unused import\n".repeat(10);
        let after = "    at next (node_modules/runner/index.js:10:2)\n".repeat(10);
        failure_lines(&format!("{before}{failure}{after}error: test failed\n"), path)
    }

    #[test]
    fn the_message_and_its_values_are_found_among_other_output() {
        let frames = "  File \"lib/deep.py\", line 9, in call\n    return inner()\n".repeat(9);
        let traceback = format!("Traceback:\n  File \"t.py\", line 3, in <module>\n{frames}KeyError: 'price'\n");
        let far_from_test = format!("== FAILURES ==\n>   assert f()\nt.py:6:\n{frames}E   KeyError: 1\n");
        for (path, failure, wanted) in [
            ("t.py", far_from_test.as_str(), "E   KeyError: 1"),
            ("a.test.js", "Expected: 1\nReceived: 2\n  at f (a.test.js:1:4)\n1 failed\n", "Expected: 1"),
            ("t.py", traceback.as_str(), "KeyError: 'price'"),
            ("a/t.py", ">   assert half(4) == 2\nE   assert 3 == 2\n\na/t.py:4: AssertionError\n", "E   assert 3 == 2"),
            (
                "a/x_test.go",
                "--- FAIL: TestX (0.00s)\n    x_test.go:10: status 404\nFAIL\n",
                "x_test.go:10: status 404",
            ),
            ("tests/x.rs", "thread 'x' panicked at tests/x.rs:4:5:\nnot equal\n  left: 3\n right: 2\n", " right: 2"),
            ("a.test.ts", "\x1b[31mTypeError\x1b[39m: a is null\r\n ❯ a.test.ts:5:20\r\n", "TypeError: a is null\n"),
        ] {
            let lines = chosen(failure, path);
            assert!(lines.contains(wanted) && lines.lines().count() <= MAX_LINES, "{lines}");
        }
    }

    #[test]
    fn an_output_with_no_clue_gives_its_end() {
        assert_eq!(failure_lines("1\n2\n3\n4\n5\n6\n7\n\n----\n8\n9\n", "t.sh"), "3\n4\n5\n6\n7\n8\n9");
        assert_eq!(failure_lines("", "t.sh"), "");
        assert!(failure_lines(&"é".repeat(5000), "").len() < 2 * MAX_LINE_BYTES);
    }
}
