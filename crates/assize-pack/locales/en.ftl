## Packs and indexes

indexing = indexing: { $done } of { $total }
secret-name-left-out = warning: { $path } is left out, because its name holds a credential
index-stale = warning: left out because they changed since they were indexed: { $paths }. Run `assize index` again for the family { $family }
index-not-refreshed = warning: the index could not be refreshed, so new files are not searched: { $cause }
seal-broken = the pack was edited: it says { $stated }, and its content gives { $actual }
file-changed = { $path } has changed
file-missing = { $path } is missing
