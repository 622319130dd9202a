## Loading: the model and the waivers

model-required = a model is required and none is configured; set ASSIZE_MODEL with ASSIZE_PROVIDER or ASSIZE_BASE_URL
model-withheld = { $variable } is set but empty, as on a pull request from a fork, so there is no model
no-model = The model was left out, so only the scanners judged this change.
no-model-overruled = The policy requires a model, and `--no-model` cannot overrule it.
waiver-unused = note: nothing in this review is { $target }, so its waiver has no effect
waiver-outdated = The waiver of { $old } does not cover { $place }: a fingerprint stands for all the lines of a finding, and for one copy of them. If this is the code that was accepted, waive { $new }.
exception-outdated = The exception for { $old } does not cover { $place }: a fingerprint stands for all the lines of a finding, and for one copy of them. If this is the code that was accepted, write { $new } in the exception.
waiver-barred = The waiver of { $target } by { $by } does not count: { $count ->
    [0] the policy lets nobody waive { $rule }.
   *[other] the policy lets only { $names } waive { $rule }.
    }
waivers-forbidden = note: the waivers in comments do not count, because the configuration forbids waivers (gate.waivers: false)

## Loading: changes to the gate's own files

base-mended = note: the base is invalid ({ $fault }) and this change mends it, so it is reviewed under what could be read of the base
gate-invalid = Once this is merged, Assize would refuse every review: { $fault }
gate-invalid-rule = The change leaves the configuration, a rule, a skill or a Semgrep pack invalid.
gate-invalid-help = Mend the file. `assize doctor` checks the one in the work tree.
gate-loosened = This loosens the gate: { $what }.
gate-loosened-rule = The change makes later reviews check less, or block less.
gate-loosened-help = It takes effect once it is merged. Have it approved by whoever answers for the gate.
loosened-setting = { $key } goes from `{ $old }` to `{ $new }`
loosened-marks = `{ $line }` keeps files from the model
loosened-unmarks = without `{ $line }`, more files may be kept from the model
loosened-gains = { $key } gains `{ $value }`
loosened-loses = { $key } loses `{ $value }`
loosened-tolerates = gate.inconclusive now tolerates { $reasons }
loosened-profiles = review.profiles take the place of the general review and its tools
loosened-removed = the rule `{ $id }` is removed or turned off
loosened-rewritten = `{ $id }` is rewritten, and may find less

## Scanning

scanning = scanning with { $names }
rules-skipped = note: { $name } left out { $count } rule(s) that need Semgrep Pro or another version: { $rules }
check-missing = The scanner `{ $name }` needs `{ $program }`, which was not found. Install it, or remove the scanner from `quality_gates.scanners`.
check-timeout = The scanner `{ $name }` ran out of time. Raise its `timeout_seconds` or review a smaller change.
check-not-run = The scanner `{ $name }` could not run: { $cause }
message-withheld = The rule matched in a secret file. Its message may quote that file, so it is not shown.
scan-not-recorded = the record holds no scan by { $name }
too-many-findings = { $name } has { $count } findings, and only the { $most } gravest are kept
secret-in-history = Commit { $commit } added a credential: { $title }. Taking it out later left it in the history, so revoke it.
secret-in-message = The message of commit { $commit } holds a credential: { $title }. It is in the history, so revoke it.
history-unread = The commits of the change could not all be searched for secrets: { $cause }. Fetch what is missing, or squash the commits.
history-too-many = they hold more than { $most } credentials

## Planning the batches and asking the model

beyond-max_batches = the change needs more than review.max_batches ({ $most }) prompts; raise that or review.max_prompt_tokens, or split the change
beyond-prompt_too_small = the instructions leave a prompt no room for the change; raise review.max_prompt_tokens or ASSIZE_CONTEXT_TOKENS
no-context = warning: the review goes on without context, which could not be read: { $cause }
no-messages = warning: the review goes on without the commit messages, which could not be read: { $cause }
log-split = the provider found batch { $batch } too long, so it is split
answer-withdrawn = the model objected, or may have, and its final answer drops that; review again, or waive model_parse_failure

## Tool results

scan-summary = { $name }: { $count } finding(s)
scan-failed = tool failure: inconclusive scan ({ $reason })
unknown-rule = there is no such rule; the nearest is { $nearest }

## Reconciling and verifying findings

also-reported = Also reported on these lines:
objection-stands = an earlier review's model objected to the change, and nothing has answered that; mend the code, or waive { $id }
memory-lost = findings of an earlier review are lost, and may still hold; put its record back, or have a maintainer read them and waive memory_lost
verifier-against-test = the verifier refuted it, but the test that proves it does not pass. Its reason: { $reason }
verifier-unusable = the verifier's answer was unusable
verifier-unfounded = the verifier refuted it without quoting another whole line of the accused function, its callers or callees, or a definition that it names
verifier-nothing-new = the refutation quotes no code that bears on the finding and is new since it last stood

## Tests that prove findings

running-test = running a test
test-bad-path = a test's path is relative to the root, and has only letters, digits and . _ - / in it
test-exists = a test cannot replace an existing file; choose a new name
test-bad-size = a test cannot be empty, or larger than { $kib } KiB
test-has-secret = the test holds a value that looks like a secret; use a short, plain one
test-no-more-tries = no more tests can be run for this finding
test-proves = proved: the test fails on the change, and passes on a control
test-tells-nothing = not proved: the test has to fail twice on the change, and pass on the base or with the fix
test-passes = not proved: the test passes on the change
test-unfinished = not proved: the test did not run to its end
test-passes-now = its test, { $path }, passes now
test-not-run = a finding's test could not be run with review.tests.command: { $cause }
test-outdated = { $path } proves nothing any more, since it fails on the new base too or review.tests.command does not run it; its finding is judged without it
test-run-not-possible = its run on “{ $on }” is not possible here; check out the change, and install its dependencies
sandbox-is-wrapper = the change's code is confined by ASSIZE_SANDBOX_COMMAND alone, and not by the built-in sandbox

## The board

question-merge = Should this change be merged?
question-validation = Does this result meet its goal, and should it be kept?
signal-goal = The goal: { $text }
council-objects = The board decided { $decision }: its mean score is { $score }, and a GO needs { $go }.
council-undecided = the board could not decide: { $valid } valid vote(s), of the { $quorum } that it needs with the contrarian's

## A review that did not finish

out-of-time = the time given by --timeout ran out
crashed = Assize crashed; this is a bug, and the message on stderr says where
never-reported = { $source } never reported; this is a bug in Assize

## The record

log-deliberation = deliberation: offered [{ $offered }]; requested [{ $requested }]; not requested [{ $unrequested }]; rounds { $rounds }; outcome { $outcome }
replay-left-out = warning: the patch and the answers are too large for a record, so `assize verify` cannot repeat this review
