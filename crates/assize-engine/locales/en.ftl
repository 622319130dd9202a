## Progress and notes

config-differs = note: { $file } in the work tree is not the configuration in force, which comes from the base. To use it, pass --config { $file }
scanning = scanning with { $names }
waiting = waiting for { $speaker } (round { $round })
running-tools = running { $count } tool call(s)
log-call = round { $round }: { $call }
log-deliberation = deliberation: offered [{ $offered }]; requested [{ $requested }]; not requested [{ $unrequested }]; rounds { $rounds }; outcome { $outcome }

## Why a review is inconclusive

out-of-time = the time given by --timeout ran out
crashed = Assize crashed; this is a bug, and the message on stderr says where
prompt-truncated = the server read { $reported } tokens of a prompt of about { $estimated }; raise its context size, or set ASSIZE_CONTEXT_TOKENS to it
cost-limit = the next call may cost ${ $needed } and ${ $left } is left; raise --max-cost
limit-breached = the model went past deliberation.{ $limit } ({ $value }); nothing that it wrote is used
answer-unusable = the model's answer was unusable even after a repair request: { $fault }
answer-withdrawn = the model's first answer objected but was unusable ({ $fault }), and its repair dropped the objection
model-required = a model is required and none is configured; set ASSIZE_MODEL with ASSIZE_PROVIDER or ASSIZE_BASE_URL

## Tool results

call-refused = refused: { $cause }
call-failed = tool failure: { $cause }
call-crashed = the tool crashed
call-timed-out = the tool ran out of time
call-too-late = no tool can be called in the last round
unknown-tool = there is no such tool; the tools are { $tools }
too-many-calls = a round takes at most { $most } calls
bad-arguments = the arguments do not fit the tool's schema: { $cause }
bad-range = the lines must be in order and within the file's { $total }
bad-needle = give one line of text, of at most { $most } bytes
denied-outside = { $path } must be a plain path from the repository's root, without ".."
denied-ignored = { $path } is ignored by the configuration
denied-secret = { $path } is a secret file
denied-scan-only = { $path } is for scanners only
denied-missing = there is no file { $path } in the reviewed revision
denied-link = { $path } is a symbolic link or a submodule
denied-binary = { $path } is not text
denied-too-large = { $path } is too large to read
denied-unchanged = { $path } is not a changed file; use read_file
page-cut = (there is more; ask for something narrower)
read-summary = { $path }: lines { $first }-{ $last } of { $total }
read-more = (continue with start_line { $next })
diff-more = (the diff goes on; read_file shows the rest of the file)
search-summary = { $count } match(es)
symbol-summary = { $definitions } definition(s), { $uses } use(s)
context-summary = { $symbols } symbol(s), { $dependents } dependent(s)
scan-summary = { $name }: { $count } finding(s)
scan-failed = tool failure: inconclusive scan ({ $reason })
unknown-rule = there is no such rule; the nearest is { $nearest }

## Rules, policy and waivers

policy-replaces = note: the central policy sets aside this repository's { $sections }
waiver-unused = note: nothing in this review is { $target }, so its waiver has no effect
no-copy = the reviewed tree could not be copied for { $name }: { $cause }
secret-fix = Revoke it, and read the new one from the environment or a secret store.

## Packs and indexes

indexing = indexing: { $done } of { $total }
index-stale = warning: left out because they changed since they were indexed: { $paths }. Run `assize index` again for the family { $family }
verified-pack = the pack { $id }, of { $count } file(s)
seal-broken = the pack was edited: it says { $stated }, and its content gives { $actual }
file-changed = { $path } has changed
file-missing = { $path } is missing
verified-council = a council's { $decision }
verified-run = a mission whose outcome is { $outcome }
misstated = `{ $field }` is not what the recorded votes and steps give

## Councils

model-withheld = { $variable } is set but empty, as on a pull request from a fork, so there is no model
member-timed-out = timeout: no vote within the board's timeout_seconds ({ $seconds })
no-weight = its weight × trust is 0
no-room-for-context = warning: { $member } has no room for the context pack, and votes without it
offline-abstains = abstains: the offline board scores only facts that code measured, and this is free text
one-model = Every member is { $model }, so their mistakes will tend to agree. Give members different models with --board.
council-objects = The board decided { $decision }: its mean score is { $score }, and a GO needs { $go }.
council-undecided = the board could not decide: { $valid } valid vote(s), of the { $quorum } that it needs with the contrarian's
question-merge = Should this change be merged?
question-validation = Does this result meet its goal, and should it be kept?
question-mission = May this mission run unattended?
framing-mission = After a GO the steps run in order, as written, with nobody watching. Tiers: T1 reads, T2 is local and reversible, T3 is shared and reversible, T4 is irreversible.
constraint-parking = Irreversible (T4) work is parked by code until a person approves it. That is no reason to vote against the plan.
constraint-replay = The plan must be deterministic and replayable.
signal-goal = The goal: { $text }
signal-plan = The plan: { $text }
signal-step = Step { $number }, { $name } ({ $tier }): { $run }
signal-ran = { $count } step(s) ran, and each exited 0: { $steps }
signal-change = The change touches { $files } file(s), adding { $added } line(s) and removing { $removed }.
signal-unshown = The diffs of { $count } file(s) are too long to show here, among them { $paths }.
signal-no-repository = The folder is not a git repository, so what the mission changed could not be measured.
parked-irreversible = irreversible ({ $why }); it runs only with --approve { $name }
parked-behind = it follows { $name }
step-not-started = it could not be started: { $cause }

## Measured facts

measured = Measured: { $fact }
fact-goal-holds = The goal says how success is checked.
fact-goal-fails = The goal does not say how success is checked.
fact-goal-mend = Give the goal acceptance criteria that a command can check.
fact-written-holds = The plan is written out.
fact-written-fails = The plan is empty, too short to follow, or has placeholders.
fact-written-mend = Write the plan's steps out.
fact-verifies-holds = The plan verifies its work.
fact-verifies-fails = The plan never verifies its work.
fact-verifies-mend = Add a step that fails when the goal is not met.
fact-reversible-holds = Nothing is plainly irreversible.
fact-reversible-fails = The step { $what } is irreversible, and is parked unless a person approves it.
fact-pinned-holds = Nothing unpinned is fetched.
fact-pinned-fails = Something unpinned is fetched: { $what }.
fact-pinned-mend = Pin the version in: { $what }
fact-repeatable-holds = Nothing depends on the clock or on chance.
fact-repeatable-fails = Something depends on the clock or on chance: { $what }.
fact-repeatable-mend = Use a fixed value in: { $what }
fact-inputs-holds = No file that the plan needs is missing.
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

## Evaluations

eval-case = case { $number } of { $count }: { $name }

## Batches, verifiers and replays

beyond-max_batches = the change needs more than review.max_batches ({ $most }) prompts; raise that or review.max_prompt_tokens, or split the change
beyond-prompt_too_small = the instructions leave a prompt no room for the change; raise review.max_prompt_tokens or ASSIZE_CONTEXT_TOKENS
log-split = the provider found batch { $batch } too long, so it is split
no-context = warning: the review goes on without context, which could not be read: { $cause }
verifier-unusable = the verifier's answer was unusable
verifier-unfounded = the verifier refuted it without quoting code that exists
verified-audit = a review whose decision is { $decision }, under the configuration { $config }
replay-impossible = the review was cut short, and its record holds nothing to repeat
replay-differs = `{ $part }` comes out differently
replay-gate = the record says { $stated }, and repeating the review gives { $actual }
replay-missing = the record lacks or alters the finding { $finding }
replay-extra = repeating the review does not give the recorded finding { $finding }

## Fixes and the doctor

fix-none = the audit holds no suggested fix
fix-stale = left out the fix at { $place }: the code on disk is no longer what was reviewed
fix-overlaps = left out the fix at { $place }: it overlaps another
fix-unsafe = left out the fix at { $place }: the patch would hold a secret or a control character
doctor-configuration = configuration
doctor-model = model
doctor-old-git = { $version } lets a change's own .gitattributes alter how uncommitted work is read; 2.41 does not
doctor-valid = { $file }, with { $rules } rule(s) and { $skills } skill(s) of your own
doctor-uncommitted = { $file } is valid, but reviews use it only once it is committed on the base
doctor-not-found = { $program } is not installed, or not on the PATH
doctor-no-model = none is configured, so reviews use scanners alone; set ASSIZE_MODEL with ASSIZE_PROVIDER or ASSIZE_BASE_URL
doctor-scripted = a fixture file stands in for the model
doctor-calls-tools = { $model } answers, and calls tools
doctor-no-tools = { $model } is reachable but did not call the test tool, so it may review from the prompt alone
