## Building a pack

secret-name-left-out = warning: { $path } is left out, because its name holds a credential

## Indexing and searching

indexing = indexing: { $done } of { $total }
index-stale = warning: left out because they changed since they were indexed: { $paths }. Run `assize index` again for the family { $family }
index-not-refreshed = warning: the index could not be refreshed, so new files are not searched: { $cause }

## Verifying a pack

seal-broken = the pack was edited: it says { $stated }, and its content gives { $actual }
file-changed = { $path } has changed
file-missing = { $path } is missing
