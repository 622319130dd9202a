//! Finds the tests in a script, for any test runner: whether each is skipped or focused, and how much it asserts.

use std::collections::{BTreeSet, HashSet};

use assize_syntax::{extension, file_name, is_test_path};
use ast_grep_language::SupportLang;

use super::assertions::{self, Assertion, count_assertions};
use super::units::{Token, Unit, UnitKind, compact};
use crate::code::{Code, whole_words, words};
use crate::names::is_listed;

// Each of these constants is a list that is separated by spaces. Code in them is in the form that `compact` returns.

/// The first token of a call that defines a test, as in `it(…)` and `Deno.test(…)`.
const TEST_CALLS: &str = "it test specify scenario xit xtest fit Deno t";
/// The calls that define a group of tests.
const GROUP_CALLS: &str = "describe context suite xdescribe xcontext fdescribe RSpec";
/// Parts of the annotations and attributes that make a function a test.
const TEST_ANNOTATIONS: &str = "@Test @ParameterizedTest @RepeatedTest test] ::test( [Fact [Theory [Test";
/// The words before a test's name that skip it or let it fail, in lower case.
const SKIP_WORDS: &str = "skip skipif skipunless xfail expectedfailure ignore disabled todo fixme failing fails should_panic \
    xit xtest xdescribe xcontext";
/// The arguments of an annotation that skip a test.
const SKIP_ANNOTATION_ARGUMENTS: &str = ",Skip= (Skip= enabled=false cfg(any())";
/// The options after a title that skip a test.
const SKIP_OPTIONS: &str = "skip:true skip:\" skip:' ,:skip todo:true";
/// The statements in a test, a class or a file that skip it.
const SKIP_STATEMENTS: &str = "pytest.skip( pytest.xfail( skipTest( SkipTest __test__=False pytestmark=pytest.mark.skip \
    pytestmark=pytest.mark.skipif pytestmark=pytest.mark.xfail pytestmark=[pytest.mark.skip t.Skip( t.Skipf( t.SkipNow( T().Skip( \
    this.skip( t.skip( ctx.skip( context.skip( test.skip() test.skip(true test.fixme( assumeTrue(false markTestSkipped( \
    markTestIncomplete( XCTSkip(";
const FOCUS_WORDS: &str = "only fit fdescribe";
const FOCUS_OPTIONS: &str = "only:true ,:focus focus:true";
/// The words that any two tests may share, which say nothing about whether they are the same test.
const COMMON_WORDS: &str = "assert assertEqual assertEquals assert_eq async await const def expect fn func it let public self t T test Test \
    testing toBe toEqual var void";

pub(super) struct TestCase {
    pub name: String,
    /// The name of the enclosing class or group.
    pub group: String,
    pub line: u32,
    /// The line that skips the test or an enclosing group.
    pub skipped_at: Option<u32>,
    /// The line that focuses the test or an enclosing group, so that no other tests run.
    pub focused_at: Option<u32>,
    /// How many assertions in the test can fail.
    pub assertions: usize,
    /// Those of the assertions that are statements of their own.
    pub statements: Vec<Assertion>,
    /// The distinctive words of the test, by which it is recognised after a rename.
    pub words: BTreeSet<String>,
}

fn contains_any(code: &str, list: &str) -> bool {
    list.split_whitespace().any(|piece| whole_words(code, piece).next().is_some())
}

/// Whether a test runner would look for tests in the file. The runners of Python and Go go by the file's name alone.
pub(crate) fn is_found_by_test_runners(path: &str) -> bool {
    let goes_by_name = ["py", "go"].contains(&extension(path).as_str());
    is_test_path(if goes_by_name { file_name(path) } else { path })
}

pub(super) fn may_contain_tests(code: &Code<'_>) -> bool {
    match code.language {
        SupportLang::Rust => contains_any(code.text(), TEST_ANNOTATIONS),
        SupportLang::Json | SupportLang::Yaml | SupportLang::Hcl | SupportLang::Bash => false,
        _ => is_found_by_test_runners(code.target().path),
    }
}

/// What a unit passes on to the units inside it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// The index of the enclosing test.
    test: Option<usize>,
    skipped_at: Option<u32>,
    focused_at: Option<u32>,
}

/// Returns the tests among the units of a script.
pub(super) fn find(code: &Code<'_>, units: &[Unit<'_>]) -> Vec<TestCase> {
    let asserts =
        |unit: &&Unit<'_>| unit.kind == UnitKind::Function && count_assertions(&unit.body, &HashSet::new()) > 0;
    let asserting_helpers: HashSet<&str> = units.iter().filter(asserts).map(|unit| unit.name).collect();
    let file_skipped_at = code.text().find("//go:build ignore").map(|offset| code.file_line(offset));

    let mut tests: Vec<TestCase> = Vec::new();
    let mut inherited_by_unit: Vec<Inherited> = Vec::new();
    for unit in units {
        let parent = unit.parent.map(|parent| &units[parent]);
        let mut inherited = match unit.parent {
            Some(parent) => inherited_by_unit[parent],
            None => Inherited { skipped_at: file_skipped_at, ..Inherited::default() },
        };
        let is_test = parent.is_some_and(|parent| is_test(unit, parent, code.language));
        if inherited.skipped_at.is_none() {
            inherited.skipped_at = skip_offset(unit, is_test).map(|offset| code.file_line(offset));
        }
        if inherited.focused_at.is_none() && is_focused(unit) {
            inherited.focused_at = Some(code.file_line(unit.offset));
        }
        if is_test {
            inherited.test = Some(tests.len());
            tests.push(TestCase {
                name: unit.name.to_owned(),
                group: parent.map_or("", |parent| parent.name).to_owned(),
                line: code.file_line(unit.offset),
                skipped_at: inherited.skipped_at,
                focused_at: inherited.focused_at,
                assertions: 0,
                statements: Vec::new(),
                words: BTreeSet::new(),
            });
        }
        if let Some(index) = inherited.test {
            tests[index].add_content(code, unit, &asserting_helpers);
        }
        inherited_by_unit.push(inherited);
    }
    tests
}

impl TestCase {
    /// Adds the assertions and the words of the test's own unit, or of a unit inside it.
    fn add_content(&mut self, code: &Code<'_>, unit: &Unit<'_>, asserting_helpers: &HashSet<&str>) {
        // The first token of a function's body is the function's own name.
        let body = if unit.kind == UnitKind::Function { unit.body.get(1..).unwrap_or_default() } else { &unit.body };
        self.assertions += count_assertions(&unit.head, asserting_helpers) + count_assertions(body, asserting_helpers);
        self.statements.extend(assertions::statements(code, body));
        for word in unit.head.iter().chain(body).flat_map(|token| words(token.text)) {
            let is_number = word.starts_with(|c: char| c.is_ascii_digit());
            if !is_number && !is_listed(word, COMMON_WORDS) {
                self.words.insert(word.to_owned());
            }
        }
    }
}

fn is_test(unit: &Unit<'_>, parent: &Unit<'_>, language: SupportLang) -> bool {
    match unit.kind {
        UnitKind::TitledCall => language != SupportLang::Go && is_test_call(unit),
        UnitKind::Function => parent.kind != UnitKind::Function && is_test_function(unit, parent, language),
        UnitKind::File | UnitKind::Class => false,
    }
}

fn is_test_call(call: &Unit<'_>) -> bool {
    call.head.first().is_some_and(|first| is_listed(first.text, TEST_CALLS))
        && !call.head.iter().any(|token| is_listed(token.text, GROUP_CALLS))
}

fn is_test_function(function: &Unit<'_>, parent: &Unit<'_>, language: SupportLang) -> bool {
    use SupportLang::{Go, Php, Python, Ruby, Swift};
    if language == Go {
        return function.name.starts_with("Test") && function.name != "TestMain";
    }
    if language == Python && is_ignored_python_class(parent) {
        return false;
    }
    let head = compact(&function.head);
    if matches!(language, Python | Ruby | Php | Swift) && function.name.starts_with("test") {
        return !head.contains("fixture");
    }
    TEST_ANNOTATIONS.split(' ').any(|annotation| head.contains(annotation))
}

/// Python's runners collect a class that has no base class only if its name says that it holds tests.
fn is_ignored_python_class(unit: &Unit<'_>) -> bool {
    let has_no_base = unit.kind == UnitKind::Class && unit.body.get(1).is_some_and(|token| token.text == ":");
    has_no_base && !["Test", "Mixin", "Base"].iter().any(|word| unit.name.contains(word))
}

/// Returns the code between a call's title and its function, such as the options in `it("a", {skip: true}, () => …)`.
fn call_options(unit: &Unit<'_>) -> String {
    if unit.kind != UnitKind::TitledCall {
        return String::new();
    }
    let end = unit.body.iter().position(|token| ["=>", "function", "do"].contains(&token.text));
    compact(&unit.body[..end.unwrap_or(0)])
}

/// If the unit is skipped, returns the offset of the code that skips it.
fn skip_offset(unit: &Unit<'_>, is_test: bool) -> Option<usize> {
    if let Some(offset) = skip_word_offset(&unit.head) {
        return Some(offset);
    }
    let exits_at_once = is_test && unit.first_statement.is_some_and(exits_test);
    let is_skipped = exits_at_once
        || contains_any(&compact(&unit.head), SKIP_ANNOTATION_ARGUMENTS)
        || contains_any(&call_options(unit), SKIP_OPTIONS)
        || contains_any(&compact(&unit.body), SKIP_STATEMENTS);
    if !is_skipped {
        return None;
    }
    let says_skip = |token: &&Token<'_>| token.offset > unit.offset && token.text.to_ascii_lowercase().contains("skip");
    Some(unit.body.iter().find(says_skip).map_or(unit.offset, |token| token.offset))
}

/// Finds one of [`SKIP_WORDS`] outside parentheses. A decorator's arguments are data, and may skip single cases only.
fn skip_word_offset(head: &[Token<'_>]) -> Option<usize> {
    let mut depth = 0_i32;
    for token in head.iter().filter(|token| !token.is_in_string) {
        match token.text {
            "(" => depth += 1,
            ")" => depth -= 1,
            word if depth == 0 && is_listed(&word.to_ascii_lowercase(), SKIP_WORDS) => return Some(token.offset),
            _ => {}
        }
    }
    None
}

/// Whether a statement is a bare `return`, or a call of `skip` or `pending`.
fn exits_test(statement: &str) -> bool {
    if ["return", "return;"].contains(&statement) {
        return true;
    }
    let (word, rest) = statement.split_once([' ', '(']).unwrap_or((statement, ""));
    let is_assignment = rest.starts_with(['=', ':']);
    ["skip", "pending"].contains(&word) && !is_assignment
}

fn is_focused(unit: &Unit<'_>) -> bool {
    let is_runner_call = |first: &Token<'_>| is_listed(first.text, TEST_CALLS) || is_listed(first.text, GROUP_CALLS);
    if unit.kind != UnitKind::TitledCall || !unit.head.first().is_some_and(is_runner_call) {
        return false;
    }
    unit.head.iter().any(|token| is_listed(token.text, FOCUS_WORDS)) || contains_any(&call_options(unit), FOCUS_OPTIONS)
}
