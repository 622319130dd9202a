"""Checks, on labelled pull requests, that commented lines reach the model and that quotes place findings on them.

The model is a script on loopback, so this measures coverage and placement, not the quality of a review.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import APPROVE, Json, Model, assize, git, text_of

HEADING = re.compile(r"# (.+) \((?:added|modified|deleted|renamed).*\)")
DIFF_LINE = re.compile(r"(\d+) ([-+ ])")
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.M)
NEAREST_OFFSET, FARTHEST_OFFSET = 5, 40
TARGET = 0.98
QUOTES: dict[str, Callable[[list[str]], str]] = {
    "all the labelled lines": "\n".join,
    "the longest labelled line": lambda lines: max((line.strip() for line in lines), key=len, default=""),
}

Shown = dict[tuple[str, str], set[int]]


@dataclass
class Label:
    valid: bool
    path: str
    side: str
    lines: range
    text: list[str]
    changed: set[int]

    def __str__(self) -> str:
        return f"{self.path}:{self.lines[0]}-{self.lines[-1]}"


@dataclass
class Case:
    name: str
    repository: Path
    base: str
    head: str
    labels: list[Label]

    def review(self, model: Model) -> Json:
        model.forget()
        change = ["--base", self.base, "--head", self.head]
        run = assize(self.repository, "review", *change, "--no-cache", "--format=json", environment=model.environment)
        if not run.out:
            sys.exit(f"{self.name}: exit {run.code}: {run.err.strip()}")
        audit: Json = run.json
        return audit


def read_label(repository: Path, start: str, head: str, comment: Json) -> Label:
    side, path = "old" if comment["side"] == "left" else "new", comment["path"]
    lines = range(comment["from_line"], comment["to_line"] + 1)
    commit = start if side == "old" else head
    exists = git(repository, "ls-tree", commit, "--", path)
    text = git(repository, "show", f"{commit}:{path}").split("\n")[lines.start - 1 : lines.stop - 1] if exists else []
    changed: set[int] = set()
    # Assize's own algorithm: Myers may call other lines of moved code the changed ones.
    for hunk in HUNK.findall(git(repository, "diff", "--no-ext-diff", "-U0", start, head, "--", path)):
        first, count = hunk[:2] if side == "old" else hunk[2:]
        changed.update(range(int(first), int(first) + int(count or 1)))
    return Label(comment["valid"], path, side, lines, text, changed)


def read_case(entry: Json, clones: Path) -> Case | None:
    name, base, head = f"{entry['repository']}#{entry.get('pull', '')}", entry["base"], entry["head"]
    owned = clones / entry["repository"]
    repository = owned if owned.is_dir() else clones / owned.name
    try:
        start = git(repository, "merge-base", base, head).strip()
        git(repository, "diff", "--shortstat", start, head)
        labels = [read_label(repository, start, head, comment) for comment in entry["comments"]]
    except subprocess.CalledProcessError as error:
        print(f"{name}: left out: {error.stderr.decode().strip()}")
        return None
    return Case(name, repository, base, head, labels)


def shown_in(requests: list[Json]) -> Shown:
    """The numbers of the lines in the prompts' diffs, by path and side."""
    shown: Shown = defaultdict(set)
    for request in requests:
        path = None
        for line in text_of(request).split("\n"):
            if line.startswith("# "):
                path = heading[1] if (heading := HEADING.fullmatch(line)) else None
            elif path and (numbered := DIFF_LINE.match(line)):
                shown[path, "old" if numbered[2] == "-" else "new"].add(int(numbered[1]))
    return shown


def measure_reach(cases: list[Case], model: Model) -> bool:
    model.script = lambda _: APPROVE
    lines: Counter[str] = Counter()
    comments: Counter[str] = Counter()
    distances: list[int] = []
    inconclusive = 0
    for case in cases:
        audit = case.review(model)
        shown = shown_in(model.requests)
        skipped = {entry["path"] for entry in audit["coverage"]["ignored"] + audit["coverage"]["unreviewed"]}
        if audit["gate"]["reasons"]:
            inconclusive += 1
            print(f"  {case.name}: {audit['gate']['reason']}")
        for label in (label for label in case.labels if label.valid):
            if label.path in skipped:
                lines["in a file named in coverage"] += len(label.lines)
                comments["in a file named in coverage"] += 1
                continue
            seen = shown[label.path, label.side]
            absent = set(label.lines) - seen
            lost = absent & label.changed if seen else absent
            away = [min(abs(line - other) for other in seen) for line in absent - lost]
            distances += away
            lines.update({"shown": len(label.lines) - len(absent), "outside the diff": len(away), "lost": len(lost)})
            comments["shown" if not absent else "partly shown" if len(absent) < len(label.lines) else "not shown"] += 1
            if absent:
                reach = f"{len(away)} outside the diff by up to {max(away, default=0)}"
                print(f"  {case.name} {label}: of {len(label.lines)} lines, {len(lost)} lost and {reach}")
    print(f"valid comments: {dict(comments)}\ntheir lines: {dict(lines)}")
    within = {most: sum(distance <= most for distance in distances) for most in (1, 3, 5, 10, 20)}
    print(f"lines outside the diff, within N of a shown line: {within}; farthest {max(distances, default=0)}")
    print(f"inconclusive reviews: {inconclusive} of {len(cases)}")
    return not lines["lost"] and not inconclusive


def wrong_line(label: Label, chance: random.Random) -> int:
    offset = chance.randint(NEAREST_OFFSET, FARTHEST_OFFSET)
    before = label.lines[0] - offset
    return before if chance.random() < 0.5 and before >= 1 else label.lines[-1] + offset


def rounds(labels: list[Label]) -> list[list[Label]]:
    """One label a file in each round, so that no two findings are merged as one defect."""
    by_path: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        by_path[label.path].append(label)
    depth = max(map(len, by_path.values()), default=0)
    return [[group[turn] for group in by_path.values() if turn < len(group)] for turn in range(depth)]


def replay(case: Case, model: Model, issues: list[Json]) -> dict[str, Json]:
    """The model's findings by message, when it reports each issue in the batch that holds its file."""

    def answer(request: Json) -> Json:
        paths = {path for path, _ in shown_in([request])}
        found = [issue for issue in issues if issue["file"] in paths]
        return {"verdict": "comment" if found else "approve", "issues": found}

    model.script = answer
    return {finding["message"]: finding for finding in case.review(model)["findings"]}


def why_missed(label: Label, finding: Json | None) -> str | None:
    if finding is None:
        return "no finding"
    if finding["status"] == "unverified":
        return "unverified"
    is_there = (finding["file"], finding["side"]) == (label.path, label.side)
    if is_there and finding["line"] in label.lines and finding["end_line"] in label.lines:
        return None
    return f"placed at {finding['file']}:{finding['line']}-{finding['end_line']} ({finding['side']})"


def measure_placement(cases: list[Case], model: Model, kind: str, seed: int) -> bool:
    chance = random.Random(seed)
    landed: list[bool] = []
    for case in cases:
        for labels in rounds([label for label in case.labels if label.valid]):
            issues: list[Json] = [
                {"file": label.path, "line": wrong_line(label, chance), "quote": QUOTES[kind](label.text)}
                | {"severity": "warning", "message": f"Replayed comment {number}"}
                for number, label in enumerate(labels)
            ]
            findings = replay(case, model, issues)
            for label, issue in zip(labels, issues, strict=True):
                miss = why_missed(label, findings.get(issue["message"]))
                landed.append(miss is None)
                if miss:
                    print(f"  {case.name} {label}, said {issue['line']}: {miss}; quote {issue['quote'][:70]!r}")
    share = sum(landed) / max(len(landed), 1)
    wrong = f"line wrong by {NEAREST_OFFSET} to {FARTHEST_OFFSET}, seed {seed}"
    print(f"quoting {kind} ({wrong}): {sum(landed)} of {len(landed)} placed, {share:.1%}; target {TARGET:.0%}")
    return share >= TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="labelled changes, as `assize eval` reads them")
    parser.add_argument("repos", type=Path, help="the folder of clones, as OWNER/NAME or NAME")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    entries = [json.loads(line) for line in options.cases.read_text("utf-8-sig").split("\n") if line.strip()]
    cases = [case for entry in entries if (case := read_case(entry, options.repos))]
    print(f"{len(cases)} cases; {len(entries) - len(cases)} left out for missing objects")
    model = Model()
    results = [measure_reach(cases, model), *(measure_placement(cases, model, kind, options.seed) for kind in QUOTES)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
