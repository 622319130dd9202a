//! Finds the names of the tests that failed in a test runner's output, and what it printed about each.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::regex;

/// A line that says that a test failed. Each alternative has one group, which is the name.
static FAILED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^ (?:
            (?: FAILED | ERROR ) \ ( \S+ \.py (?: :: .+? )? ) (?: \ -\ .* )? $     # pytest
          | ERROR:\ ( \w+ \ \( [\w.]+ \) .* )                                      # unittest
          | \ * ---\ FAIL:\ ( \S+ )                                                # Go
          | (?: test\ )? ( \S.*? ) \ (?: \.\.\. | --- ) \ FAILED $                 # Rust
          | \ * not\ ok\b \ ? [0-9]* (?: \ - )? \ ? ( [^\#]+ ) $                   # TAP
          | \ * ●\ ( .+ )                                                          # Jest
          | \ * ✖\ ( .+ ) \ \( [0-9.]+ ms \) $                                     # Node
          | rspec\ \S+ \ \#\ ( .+ )                                                # RSpec
          | \ ? (?: FAIL | FAILED | \(fail\) ) :? \ + ( [^\s(0-9].* )              # unittest, Vitest, Bun and others
        )",
    )
});
/// A line above what one test printed, where the test's failure is reported elsewhere.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(?:_+ (?:ERROR (?:at \w+ of|collecting) )?(.+) _+$|---- (.+) stdout ----|=== RUN +(\S+))")
});
static PASSED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) \b [1-9][0-9]* \ (?: passed | passing ) \b | ^ [\#ℹ] \ pass\ [1-9] | ^ \ [1-9][0-9]* \ pass $
        | ^ \ * (?: ok | PASS | PASSED | ---\ PASS ) (?: $ | :? \s+ [^=\s] ) | \.\.\.\ ok $
        | ^ [.FEsx]* (?: \.[FE] | [FE]\. ) [.FEsx]* (?: $ | \ + \[ )",
    )
});
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(?:Ran [0-9]+ tests? in |test result: |FAIL(?:\t|$)|=* ?[0-9]+ (?:failed|errors?)\b.* in [0-9.]+s)")
});
static FAILED_SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(?:FAILED \(|test result: FAILED|FAIL\t|[#ℹ] fail [1-9]|[= ]*(?:Tests:? +)?[1-9][0-9]* failed\b)")
});
static PYTEST_SECTION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^=+ (?:FAILURES|ERRORS|PASSES|warnings summary) =+$"));
/// What a runner adds to a name, and what differs from one run to the next.
static NOT_THE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(r" \(line [0-9]+\)| [(\[]?[0-9.]+ ?m?s[)\]]?$|: .*(?:Error|expected|got)\b.*| - .*Error\b.*")
});

pub(in crate::check) struct FailedTest {
    pub name: String,
    /// The indexes of the lines that say more about it.
    pub details: Range<usize>,
}

#[derive(Default)]
pub(in crate::check) struct TestsRun {
    pub failed: Vec<FailedTest>,
    /// Whether the output shows that some test ran to its end and passed.
    pub has_passed_any: bool,
}

pub(super) fn is_test_output(lines: &[&str]) -> bool {
    lines.iter().any(|line| is_of_a_runner(line))
}

pub(super) fn sums_up_failures(lines: &[&str]) -> bool {
    lines.iter().any(|line| FAILED_SUMMARY.is_match(line))
}

fn is_of_a_runner(line: &str) -> bool {
    FAILED.is_match(line) || SUMMARY.is_match(line) || PASSED.is_match(line)
}

/// Says for each line whether it is in pytest's report, which holds tracebacks and whatever the tests printed.
pub(super) fn lines_of_pytest_report(lines: &[&str]) -> Vec<bool> {
    let mut is_inside = false;
    let step = |line: &&str| {
        is_inside = PYTEST_SECTION.is_match(line) || (is_inside && !SUMMARY.is_match(line));
        is_inside
    };
    lines.iter().map(step).collect()
}

impl TestsRun {
    pub(super) fn read(lines: &[String]) -> Self {
        let starts_something = |line: &String| name_in(&HEADING, line).is_some() || is_of_a_runner(line);
        let below = |index: usize| {
            let length = lines[index + 1..].iter().position(starts_something);
            index + 1..length.map_or(lines.len(), |length| index + 1 + length)
        };
        let mut printed_by: HashMap<&str, Range<usize>> = HashMap::new();
        let mut failed: Vec<FailedTest> = Vec::new();
        let mut without_package = 0;
        for (index, line) in lines.iter().enumerate() {
            if let Some(name) = name_in(&HEADING, line) {
                printed_by.insert(name, below(index));
            } else if let Some(name) = name_in(&FAILED, line) {
                // Jest marks what the tests log as it marks a failure.
                if name != "Console" {
                    failed.push(FailedTest { name: name.to_owned(), details: below(index) });
                }
            } else if let Some(package) = line.strip_prefix("FAIL\t").and_then(|rest| rest.split_whitespace().next()) {
                // Go names the package after its tests.
                for test in &mut failed[without_package..] {
                    test.details = printed_by.get(&*test.name).unwrap_or(&test.details).clone();
                    test.name = format!("{} ({package})", test.name);
                }
                without_package = failed.len();
            }
        }
        // Vitest prints an error once, below all the tests that it has failed.
        for index in (1..failed.len()).rev() {
            let details = &failed[index - 1].details;
            if details.is_empty() && lines[details.start - 1].starts_with(" FAIL ") {
                failed[index - 1].details = failed[index].details.clone();
            }
        }
        for test in &mut failed {
            let in_heading = test.name.split_once("::").map(|(_, name)| name.replace("::", "."));
            if let Some(details) = printed_by.get(&*test.name).or_else(|| printed_by.get(&*in_heading?)) {
                test.details = details.clone();
            } else if lines[test.details.start - 1].starts_with("FAILED ") {
                test.details = test.details.start - 1..test.details.start;
            }
            test.name = NOT_THE_NAME.replace_all(&test.name, "").trim().to_owned();
        }
        // Some runners list the failures twice.
        let mut names = HashSet::new();
        failed.retain(|test| names.insert(test.name.clone()));
        // Go prints nothing for a test that passes.
        let has_passed_any = without_package > 0 || lines.iter().any(|line| PASSED.is_match(line));
        Self { failed, has_passed_any }
    }
}

fn name_in<'l>(pattern: &Regex, line: &'l str) -> Option<&'l str> {
    let name = pattern.captures(line)?.iter().skip(1).flatten().next()?.as_str();
    // pytest divides a traceback with `_ _ _ _`.
    name.contains(char::is_alphanumeric).then_some(name)
}
