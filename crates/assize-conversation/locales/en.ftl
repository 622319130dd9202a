## Progress and notes

waiting = waiting for { $speaker } (round { $round })
receiving = { $speaker } is answering (round { $round }, { $pieces } pieces so far)
running-tools = running { $count } tool call(s)
log-call = round { $round }: { $call }
log-retry = { $cause }; trying again in { $seconds } s
fallback-asked = The fallback model { $model } was asked, because a provider failed: { $cause }

## Why a conversation gave no answer

out-of-time = the time given by --timeout ran out
prompt-truncated = the server read { $reported } tokens of a prompt of about { $estimated }; raise its context size, or set ASSIZE_CONTEXT_TOKENS to it
cost-limit = the next call may cost ${ $needed } and ${ $left } is left; raise --max-cost
limit-breached = the model went past deliberation.{ $limit } ({ $value }); nothing that it wrote is used
answer-unusable = the model's answer was unusable even after a repair request: { $fault }
beyond-prompt_too_small = the instructions leave a prompt no room for the change; raise review.max_prompt_tokens or ASSIZE_CONTEXT_TOKENS

## Tool calls that are refused or fail

call-refused = refused: { $cause }
call-failed = tool failure: { $cause }
call-crashed = the tool crashed
call-timed-out = the tool ran out of time
call-too-late = no tool can be called in the last round
call-no-room = its result was left out, because this round has no room for more; ask for less at a time
unknown-tool = there is no such tool; the tools are { $tools }
too-many-calls = a round takes at most { $most } calls
bad-arguments = the arguments do not fit the tool's schema: { $cause }
bad-needle = give one line of text, of at most { $most } bytes

## Paths that a tool may not read

denied-outside = { $path } must be a plain path from the repository's root, without ".."
denied-ignored = { $path } is ignored by the configuration
denied-secret = { $path } is a secret file
denied-scan-only = { $path } is for scanners only
denied-missing = there is no file { $path } in the reviewed revision
denied-new = { $path } is new, so it has no old version
denied-link = { $path } is a symbolic link or a submodule
denied-behind-link = { $path } is inside a submodule or a linked folder, which cannot be read from here
denied-binary = { $path } is not text
denied-too-large = { $path } is too large to read
denied-damaged = { $path } cannot be read: its content is missing from the repository
denied-unchanged = { $path } is not a changed file; use read_file

## Output of any tool

page-cut = (there is more; ask for something narrower)
left-out = (not searched: { $kinds })
left-out-submodule = { $count } submodule(s): { $paths }
left-out-unreadable = { $count } too large or missing from the repository: { $paths }
left-out-ignored = { $count } ignored: { $paths }
left-out-scan-only = { $count } for scanners only: { $paths }
left-out-link = { $count } symbolic link(s): { $paths }
left-out-secret = { $count } secret file(s)
left-out-binary = { $count } binary

## Tool: changed_file_diff

diff-more = (the diff goes on; read_file shows the rest of the file)

## Tool: codebase_context

context-summary = { $symbols } symbol(s), { $dependents } dependent(s)

## Tool: find_symbol

symbol-summary = { $definitions } definition(s), { $uses } use(s)
symbol-long = (the body is too long to show here; use read_file)

## Tool: read_file

bad-range = the lines must be in order and within the file's { $total }
read-summary = { $path }: lines { $first }-{ $last } of { $total }
read-more = (continue with start_line { $next })

## Tool: search_text

bad-pattern = the pattern is no regular expression: { $cause }
no-such-path = nothing was searched, because no file matches { $path }; give a file, folder or glob from the root, such as **/name.py
search-summary = { $count } match(es)
