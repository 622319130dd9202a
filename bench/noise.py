"""Reviews the last commits of real repositories with no configuration and no model, and lists all that is not clean.

Whether a listed finding is false is for the reader to judge: each is printed with its commit and its line.
"""

import argparse
import os
import statistics
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Run, assize, git


def measure(repository: Path, count: int) -> None:
    def review(commit: str) -> Run:
        return assize(repository, "review", "--commit", commit, "--format", "json")

    commits = git(repository, "rev-list", f"--max-count={count}", "HEAD").split()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(review, commits))
    counts = Counter(dict.fromkeys(("blocked", "warned", "inconclusive", "left out"), 0))
    for commit, run in zip(commits, runs, strict=True):
        if run.code == 2:
            counts["left out"] += 1
            print(f"  {commit[:10]} left out: {run.err.strip()}")
            continue
        record = run.json
        counts["blocked"] += run.code == 3
        counts["inconclusive"] += bool(record["gate"]["reasons"])
        counts["warned"] += any(not finding["blocking"] for finding in record["findings"])
        for found in record["findings"][:5]:
            line = found.get("excerpt", {}).get("text", "").strip().split("\n")[0][:100]
            print(f"  {commit[:10]} {found['severity']} {found['rule']} {found['file']}:{found['line']}: {line}")
        if record["gate"]["reasons"]:
            print(f"  {commit[:10]} inconclusive: {record['problems']} {record['coverage']['unreviewed'][:3]}")
    median = statistics.median(run.seconds for run in runs) * 1000
    print(f"{repository.name}: {len(commits)} commits, {dict(counts)}, median {median:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=1000)
    options = parser.parse_args()
    for repository in options.repositories:
        measure(repository, options.commits)


if __name__ == "__main__":
    main()
