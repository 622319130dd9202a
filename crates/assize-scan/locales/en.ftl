builtin-timeout = The built-in scan ran out of time with { $count } file(s) left. Allow more time or review a smaller change.
secret-found = A credential is written in this file: { $title }.
secret-in-name = A credential is part of this file's name: { $title }.
secret-help = Revoke it, since git keeps its history, and read the new one from the environment or a secret store.
conflict-leftover = This looks like a marker left over from a merge conflict.
flow-found = { $message } Steps, with their lines: { $steps }.
flow-built = { $message } The variable is put in on line { $line }.
rules-gaps = The structural rules could not check { $count } file(s). { $causes }. To go on without that check, list the file under `ignore`, or tolerate `scanner_invalid_output` under `gate.inconclusive`.
rules-overdue = time ran out
rules-too-large = it is larger than { $limit } MiB
rules-too-costly = it is too deeply nested, or takes more than Assize's work limit
rules-unparsed = line { $line } cannot be parsed and has to be corrected
rules-unread = Assize's parser cannot read the code that a rule needs on line { $line }, though it may be valid

semgrep-missing = `semgrep` is not on PATH. Install it (`pipx install semgrep`) or remove it from `quality_gates.scanners`.
semgrep-not-started = `semgrep` could not be started: { $cause }. Check that `semgrep --version` runs.
semgrep-no-rules = Semgrep has no rules. Name some under `options.rule_packs`.
semgrep-not-staged = The files could not be copied for Semgrep: { $cause }. Check the temporary folder (TMPDIR), or list the file under the scanner's `exclude`.
semgrep-timeout = Semgrep ran out of time. Allow more time, use fewer rules or review a smaller change.
semgrep-no-report = Semgrep gave no usable report: { $cause }. Check that `semgrep scan --json` works here.
semgrep-failed = Semgrep failed ({ $status }): { $cause }. Check the installation, and the rule packs with `semgrep scan --config PACK`.
semgrep-silent = it named no cause
semgrep-unplaced = Semgrep reported `{ $rule }` at a place that is not in the files it was given. Check the installation.
semgrep-gaps = Semgrep did not check all of the change. { $causes }. To accept that, add this to the scanner's settings: { $entry }
gap-more = and { $count } more file(s)
gap-unparsed = Semgrep cannot parse it at line { $line }
gap-timeout = Semgrep timed out on it
gap-failed = Semgrep failed on it ({ $cause })
gap-skipped = Semgrep skipped it ({ $cause })
gap-unlisted = Semgrep did not scan it

check-silent = it named no cause
check-more = and { $count } more
check-did-not-run = The scanner `{ $name }` could not run ({ $status }): { $cause }. Check its `options.command`, and that what it needs is installed.
check-fails-now = `{ $name }` passed on the base, and fails now ({ $status }):
check-fails = `{ $name }` fails on the new files ({ $status }):
check-tests-fail = `{ $name }` has { $count ->
        [1] a failing test
       *[other] { $count } failing tests
    } that the base does not have:
check-fails-on-both = The scanner `{ $name }` fails on the base too, with nothing to compare: { $cause }. Mend that on the base, or install what it needs.
check-fails-on-new-files = The scanner `{ $name }` fails, and the base has none of its files to compare with: { $cause }. Run its command by hand to see more.
check-fails-otherwise = The scanner `{ $name }` fails on the base too, but not in the same way: { $cause }. Mend that, or the base.
check-stops-early = The scanner `{ $name }` stops early, so it may not have checked the change: { $cause }. Mend that, or have its command go on after an error.
check-no-base = The scanner `{ $name }` did not finish on the base, so what it reports now may be old or new: { $cause }. Mend what it reports, or the base.
check-step = what follows `{ $step }` does not run if that fails, and each step could be a scanner of its own
check-skipped-step = A step of the scanner `{ $name }` could not run: { $cause }. Install what it needs. The copy that it runs in has no `.git`, so use `{"{"}files{"}"}` to name the changed files.
check-rewrites = The scanner `{ $name }` rewrote { $path }, so what it reports is not about the code under review. Have its command only report, as with `--no-fix` or `--check`.
check-only-once = A second run did not repeat this, so it may be flaky.
check-unsteady = The scanner `{ $name }` failed twice on the change, but not in the same way. The second time: { $cause }. Review again, or mend the flaky tests.
check-uninstalled = The scanner `{ $name }` has a new error, but the change edits { $list }, and the work tree has another version of it. So a dependency may only be missing here: { $cause }. Check out the change, install its dependencies and review again.
check-gaps = The scanner `{ $name }` did not check all of the change. { $causes }. Mend that, or accept it by adding this to the scanner's settings: { $entry }
check-new-suppression = A suppression counts only if the base already has it. Mend the code, or accept this finding with a waiver or an exception.

sarif-no-report = The scanner `{ $name }` gave no usable report: { $cause }. Its command has to print SARIF 2.1.0, and nothing else, on stdout.
sarif-empty = it printed nothing
sarif-no-runs = `runs` is empty
sarif-no-results = a run has no list of `results`
sarif-exit = The scanner `{ $name }` failed ({ $status }): { $cause }. If it ends so after a complete scan, add the code to `options.ok_exit_codes`.
sarif-failed = The scanner `{ $name }` did not finish: { $cause }. Run its command by hand to see more.
sarif-unplaced = The scanner `{ $name }` reported an error at no place in the reviewed tree: { $cause }. Mend that, or turn the rule off in its command.
