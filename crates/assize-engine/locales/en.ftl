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
too-large = the change does not fit in one prompt of { $budget } tokens; split it or raise review.max_prompt_tokens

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
