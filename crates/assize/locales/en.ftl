## Verdicts

no-issues = No issues found.
verdict-clean = Pass. { no-issues }
verdict-empty = Pass. The change is empty. { no-issues }
verdict-pass = Pass, with { $count ->
        [1] 1 finding that does
       *[other] { $count } findings that do
    } not block.
verdict-blocked = Blocked by { $count ->
        [1] 1 finding
       *[other] { $count } findings
    }.
verdict-inconclusive = Review inconclusive ({ $reasons }).
verdict-tolerated = Review inconclusive ({ $reasons }). This is not a pass; the configuration lets it exit 0.
verdict-waived = Waived. This is not a pass: a person overruled { $count ->
        [1] 1 finding or reason
       *[other] { $count } findings or reasons
    }.
verdict-scanners-only = (Scanners only: no model is configured.)
verdict-scripted = (Scripted model: the answers come from a fixture.)

## The change

change-range = { $head } against { $base }
change-commit = commit { $head }
change-staged = staged changes
change-uncommitted = uncommitted work
change-branch-and-uncommitted = commits and uncommitted work against { $base }
change-patch = a patch on HEAD
files = { $count ->
        [1] 1 file
       *[other] { $count } files
    }

## Findings

severity-error = error
severity-warning = warning
severity-info = info
label-help = help
label-also = also
label-fix = fix
origin = origin { $origin }
removed-line = on a removed line
status-blocking = blocking
status-not-blocking = not blocking
status-excepted = excepted: { $note }
status-waived = waived: { $note }
exception-expired = its exception expired on { $day }
status-unverified = unverified: the quoted code was not found

## What was and was not checked

heading-unchecked = Not checked
heading-summary = The model's summary
heading-suggestions = Suggestions
heading-test-plan = Test plan
heading-ci = Checks
heading-limitations = What the model could not judge
unreviewed = not reviewed ({ $reason }): { $paths }
unreviewed-binary = binary, so nobody could read it: { $paths }. List it under `ignore` to accept that.
unreviewed-too-large = too large to review: { $paths }. List it under `ignore` to accept that.
and-more = { $paths } and { $count } more
row-reviewed = Reviewed
row-scanned-only = Scanned only
row-ignored = Ignored
row-scanners = Scanners
row-excluded = Excluded
row-policy = Policy
row-waived = Waived
row-profiles = Profiles
row-model = Model
row-tokens = Tokens
scanner-unasked = { $name } (optional, not run)
model-effort = { $rounds ->
        [1] 1 round
       *[other] { $rounds } rounds
    }, { $calls ->
        [1] 1 tool call
       *[other] { $calls } tool calls
    }
tokens = { $input } in{ $cached ->
        [0] {""}
       *[other] {" "}({ $cached } cached)
    }, { $output } out
cost-unknown = no price set

## Rules

rule-severity = Severity
rule-languages = Languages
rule-fix = Fix
rule-fires-on = Fires on
rule-silent-on = Silent on

## Packs, indexes and verification

column-layer = layer
column-items = items
column-tokens = tokens
layer-0 = brief
layer-1 = contents
layer-2 = key files
layer-3 = excerpts
layer-4 = signatures
layer-5 = history
layer-6 = attachments
pack-total = { $used } of { $budget } tokens; { $files } file(s) sealed, { $dropped } item(s) cut down or dropped
indexed = { $family }: { $files } file(s) in { $chunks } chunk(s); { $read } read, { $removed } removed
no-hits = Nothing matches.
verify-holds = Verified: { $subject }.
verify-differs = Does not hold: { $subject }.

## Councils and missions

ground-score = mean score { $score } from { $valid } votes (GO from { $go }, PIVOT from { $pivot }).
ground-no_evidence = there are no signals to judge (no_evidence).
ground-no_quorum = { $valid } valid vote(s), and the quorum is { $quorum } (no_quorum).
ground-no_contrarian = the contrarian gave no valid vote (no_contrarian).
ground-model_unavailable = there is no model to vote (model_unavailable).
ground-timeout = the time ran out (timeout).
ground-internal_error = Assize crashed (internal_error).
needs-score = The mean score has to rise by { $gap }.
needs-no_evidence = Give the board at least one signal.
needs-no_quorum = { $quorum } members have to give valid votes.
needs-no_contrarian = The contrarian has to give a valid vote.
needs-model_unavailable = Configure a model.
needs-timeout = Raise --timeout.
needs-internal_error = Report the bug, with the message on stderr.
board-offline = (Offline board: rules over measured facts, no model.)
heading-absent = Absent
heading-votes = Votes
heading-dissent = Dissent
heading-needs = For a GO
heading-notes = Note
confirm = Run the pending steps? [y/N]
step-pending = pending
step-running = interrupted
step-done = done
step-failed = failed
step-parked = parked
ending-refused = Nothing ran.
ending-unconfirmed = Nothing ran: it was not confirmed. Answer y, or pass --yes.
ending-interrupted = The mission was interrupted.
ending-parked = Parked: the rest waits for a person's approval.
ending-failed = A step failed, and nothing after it ran.
ending-validation_failed = The steps ran, but the validating board did not say GO.
ending-decided = Decided. There was nothing to run.
ending-completed = Every step ran.
resume-with = To go on: { $command }
resume-needs-record = With --audit FILE, a run can be resumed without repeating finished steps.

## Evaluations

eval-whole = Measured { $count ->
        [1] 1 case
       *[other] { $count } cases
    }.
eval-partial = Not every case was measured: { $inconclusive } of { $count } inconclusive.
eval-scores = Precision { $precision }, recall { $recall }, F1 { $f1 }.
eval-column-case = case
eval-column-outcome = outcome
eval-column-labels = labels
eval-column-findings = findings
eval-column-matched = matched
eval-column-precision = precision
eval-column-recall = recall
eval-column-f1 = F1
eval-column-tokens = tokens
eval-column-cost = US$
eval-outcome-pass = pass
eval-outcome-blocked = blocked
eval-outcome-false-block = false block
eval-outcome-inconclusive = inconclusive
eval-total = total
eval-unmeasured = Not measured
eval-false-blocks = False blocks
eval-inconclusive = Inconclusive
eval-share = { $part } of { $all }
eval-key = A label is a valid comment. A finding matches at most one: on the same path and side, within { $lines } lines, whatever it says. A false block is a blocked case with no blocking finding at a label. The labels of an inconclusive case count as missed. Cached answers cost nothing: compare costs with --no-cache.

## Verifiers, batches and dry runs

status-refuted = refuted: { $note }
verifier-confirmed = confirmed by a verifier
verifier-uncertain = not refuted by a verifier
model-batches = { $count } prompts
model-cached = { $count } answer(s) from the cache
dry-run = Dry run: { $count } request(s) would be sent. Nothing was sent or decided.
dry-cost = US${ $input }, or US${ $most } with the longest answers; tool rounds and verifiers come on top
dry-no-model = none is configured
dry-system = instructions
dry-batch = batch { $batch }: { $files } file(s), { $tokens } tokens
row-tools = Tools
row-unsent = Not sent
