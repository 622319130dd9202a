//! Rules about the change as a whole.
//!
//! They compare the old and new versions of all changed files, so code that only moved is not reported.

mod assertions;
mod assertions_changed;
mod ci;
mod guards;
mod guards_removed;
mod migrations;
mod owner_filters;
mod protections;
mod protections_removed;
mod protective_calls;
mod strictness;
mod syntax;
mod test_cases;
mod tests_weakened;
mod unit_pairs;
mod units;

use assize_core::finding::Side;
use assize_core::{Finding, Locale};

use crate::Target;
use crate::catalog::CodeRule;
use crate::code::Code;
use crate::gap::Gap;
pub(crate) use ci::runs_checks;
pub(crate) use migrations::is_migration;
pub(crate) use test_cases::is_found_by_test_runners;

/// The tests, the authorisation guards and the other protections in one version of a file.
#[derive(Default)]
struct VersionFacts {
    tests: Vec<test_cases::TestCase>,
    guarded_units: Vec<guards::GuardedUnit>,
    protected_units: Vec<protections::ProtectedUnit>,
}

/// What the rules in this module need from one file's syntax trees. It is collected while the trees are in memory.
#[derive(Default)]
pub(crate) struct FileFacts {
    old: VersionFacts,
    new: VersionFacts,
    /// The line of a syntax error that the old version did not have.
    pub new_syntax_error: Option<u32>,
}

/// Both versions of a changed file.
pub(crate) struct Changed<'a> {
    pub new: Target<'a>,
    pub old: Option<Target<'a>>,
    pub facts: FileFacts,
}

impl VersionFacts {
    fn of(scripts: &[Code<'_>], look_for_guards: bool, look_for_protections: bool) -> Result<Self, Gap> {
        let mut facts = Self::default();
        for code in scripts {
            let look_for_tests = test_cases::may_contain_tests(code);
            let is_needed = look_for_tests || look_for_guards;
            if !is_needed && !look_for_protections {
                continue;
            }
            let units = match units::split(code) {
                Ok(units) => units,
                // Protections are looked for on a weak hint, which does not justify an inconclusive review.
                Err(gap) if !is_needed && gap != Gap::Overdue => continue,
                Err(gap) => return Err(gap),
            };
            if look_for_protections {
                facts.protected_units.extend(protections::find(code, &units));
            }
            if look_for_tests {
                facts.tests.extend(test_cases::find(code, &units));
            }
            if look_for_guards {
                guards::collect(code, &units, &mut facts.guarded_units);
            }
        }
        Ok(facts)
    }
}

impl FileFacts {
    pub fn of(
        file: Target<'_>,
        scripts: &[Code<'_>],
        old: Option<Target<'_>>,
        old_scripts: &[Code<'_>],
    ) -> Result<Self, Gap> {
        let new_syntax_error = syntax::new_error(file, scripts, old, old_scripts)?;
        let look_for_guards = old_scripts.iter().chain(scripts).any(guards::may_contain_guards);
        let look_for_protections = old_scripts.iter().chain(scripts).any(protections::may_change_protections);
        Ok(Self {
            old: VersionFacts::of(old_scripts, look_for_guards, look_for_protections)?,
            new: VersionFacts::of(scripts, look_for_guards, look_for_protections)?,
            new_syntax_error,
        })
    }
}

impl Changed<'_> {
    fn finding(&self, rule: &str, subject: &str, side: Side, line: u32, locale: Locale) -> Finding {
        Finding { side, ..CodeRule::named(rule).finding_about(subject, self.new.path, line, locale) }
    }
}

pub(crate) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in files {
        if let Some(line) = file.facts.new_syntax_error {
            findings.push(CodeRule::named("code/syntax-error").finding(file.new.path, (line, line), locale));
        }
    }
    findings.extend(tests_weakened::check(files, locale));
    findings.extend(guards_removed::check(files, locale));
    findings.extend(protections_removed::check(files, locale));
    findings.extend(migrations::check(files, locale));
    findings.extend(ci::check(files, locale));
    findings
}
