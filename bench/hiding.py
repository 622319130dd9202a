"""Measures, on real history, how many of the added lines that a model reads have something hidden in them."""

import argparse
import re
from pathlib import Path

from common import APPROVE, Model, assize, git, text_of

ADDED_LINE = re.compile(r"^\d+ \+.*$", re.M)
FILE_HEADING = re.compile(r"^# (.+) \((?:added|modified|deleted|renamed).*$", re.M)


def measure(repository: Path, count: int, model: Model, show: bool) -> None:
    commits = git(repository, "rev-list", "--no-merges", f"--max-count={count}", "HEAD").split()
    added = altered = findings = 0
    for commit in commits:
        run = assize(repository, "review", "--commit", commit, "--format", "json", environment=model.environment)
        parts = [FILE_HEADING.split(text_of(request))[1:] for request in model.requests]
        model.forget()
        for path, diff in (pair for part in parts for pair in zip(part[::2], part[1::2], strict=True)):
            for line in ADDED_LINE.findall(diff):
                added += 1
                altered += "[REDACTED" in line
                if show and "[REDACTED" in line:
                    print(f"hidden  {commit[:10]} {path}:{line[:200]}")
        for finding in run.json["findings"] if run.out else []:
            findings += finding["rule"].startswith("secret/")
            if show and finding["rule"].startswith("secret/"):
                print(f"finding {commit[:10]} {finding['file']}:{finding['line']} {finding['rule']}")
    share = 100 * altered / max(added, 1)
    print(f"{repository.name}: {len(commits)} commits, {altered} of {added} added lines ({share:.3f}%)", end="")
    print(f", {findings} secret findings", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=1000)
    parser.add_argument("--show", action="store_true", help="print each altered line and each finding")
    arguments = parser.parse_args()
    model = Model(lambda _: APPROVE)
    for repository in arguments.repositories:
        measure(repository, arguments.commits, model, arguments.show)


if __name__ == "__main__":
    main()
