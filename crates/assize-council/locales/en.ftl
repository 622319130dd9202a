## Why a member gave no valid vote

answer-unusable = the model's answer was unusable even after a repair request: { $fault }
model-required = a model is required and none is configured; set ASSIZE_MODEL with ASSIZE_PROVIDER or ASSIZE_BASE_URL
model-withheld = { $variable } is set but empty, as on a pull request from a fork, so there is no model
member-timed-out = timeout: no vote within the board's timeout_seconds ({ $seconds })
no-weight = its weight × trust is 0
vote-withdrawn = its first answer may have been against, gave no score, and was repaired into a vote for go
offline-abstains = abstains: the offline board scores only facts that code measured, and this is free text

## Notes and warnings

no-room-for-context = warning: { $member } has no room for the context pack, and votes without it
one-model = Every member is { $model }, so their mistakes will tend to agree. Give members different models with --board.
context-stale = The pack { $pack } is stale: { $count } of its files differ on disk ({ $what }).

## Signals about a change

signal-change = The change touches { $files } file(s), adding { $added } line(s) and removing { $removed }.
signal-unshown = The diffs of { $count } file(s) are too long to show here, among them { $paths }.

## Measured facts

measured = Measured: { $fact }
fact-goal-holds = The goal speaks of how success is checked.
fact-goal-fails = The goal does not say how success is checked.
fact-goal-mend = Give the goal acceptance criteria that a command can check.
fact-written-holds = The plan is written out.
fact-written-fails = The plan is empty, too short to follow, or has placeholders.
fact-written-mend = Write the plan's steps out.
fact-verifies-holds = The plan names a check of its work.
fact-verifies-fails = The plan never verifies its work with a check that can fail.
fact-verifies-mend = Add a step that fails when the goal is not met.
fact-reversible-holds = None of these commands is of a kind known to be irreversible.
fact-reversible-fails = This is irreversible, and what would run it is parked unless a person approves: { $what }.
fact-pinned-holds = None of these commands plainly fetches something unpinned.
fact-pinned-fails = Something unpinned is fetched: { $what }.
fact-pinned-mend = Pin the version in: { $what }
fact-repeatable-holds = None of these commands plainly depends on the clock or on chance.
fact-repeatable-fails = Something depends on the clock or on chance: { $what }.
fact-repeatable-mend = Use a fixed value in: { $what }
fact-inputs-holds = None of these commands plainly reads a file that is missing.
fact-inputs-fails = The plan needs files that do not exist and that it does not create: { $what }.
fact-inputs-mend = Create these first, or mend their paths: { $what }
fact-outputs-holds = No file that the goal asks for is missing.
fact-outputs-fails = Files that the goal asks for do not exist: { $what }.
fact-outputs-mend = Produce { $what }
fact-tests-holds = No logic changed without a test changing too.
fact-tests-fails = Logic changed and no test did: { $what }.
fact-tests-mend = Add a test of the changed behaviour.
fact-findings-holds = No finding blocks the change.
fact-findings-fails = Findings block the change: { $what }.
fact-findings-mend = Mend the blocking findings.
fact-readable-holds = Every changed file could be checked.
fact-readable-fails = Not everything could be checked: { $what }.
fact-readable-mend = Remove or ignore what cannot be checked.
