"""Reviews the last commits of real repositories through a model that calls every tool, and checks the coverage."""

import argparse
import re
import statistics
import sys
from collections import Counter
from pathlib import Path

from common import APPROVE, Calls, Json, Model, assize, git, text_of


def call_every_tool(request: Json) -> Json | Calls:
    if any(message["role"] == "tool" for message in request["messages"]):
        return APPROVE
    text = text_of(request)
    path = {"path": re.findall(r"^# (.+) \((?:added|modified|deleted|renamed)", text, re.M)[0]}
    name = next(iter(re.findall(r"^\d+ [+-].*?([A-Za-z_]{6,})", text, re.M)), "main")
    by_path: Calls = [(tool, path) for tool in ("codebase_context", "read_file", "changed_file_diff")]
    return [*by_path, ("search_text", {"query": name}), ("find_symbol", {"name": name})]


def measure(repository: Path, count: int, model: Model) -> bool:
    outcomes: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    seconds, paths, wrong = [], 0, 0
    for commit in git(repository, "rev-list", f"--max-count={count}", "HEAD").split():
        run = assize(repository, "review", "--commit", commit, "--format", "json", environment=model.environment)
        model.forget()
        if run.code not in (0, 1, 3) or not run.out:
            print(f"{commit}: exit {run.code}: {run.err.strip()}")
            wrong += 1
            continue
        gate, coverage = run.json["gate"], run.json["coverage"]
        named = coverage["reviewed"] + [entry["path"] for entry in coverage["ignored"] + coverage["unreviewed"]]
        expected = git(repository, "diff", "--name-only", "-z", "-M", f"{commit}^", commit).split("\0")[:-1]
        if sorted(named) != sorted(expected):
            print(f"{commit}: coverage differs from git: {set(named) ^ set(expected)}")
            wrong += 1
        outcomes[" ".join([gate["decision"], *gate["reasons"]])] += 1
        calls.update(call["status"] for call in run.json["deliberation"]["calls"])
        seconds.append(run.seconds)
        paths += len(named)
    times = f"median {statistics.median(seconds) * 1000:.0f} ms, slowest {max(seconds) * 1000:.0f} ms"
    print(f"{repository.name}: {paths} paths, {wrong} wrong, {times}; {dict(outcomes)}; tool calls {dict(calls)}")
    return wrong == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    options = parser.parse_args()
    model = Model(call_every_tool)
    results = [measure(repository, options.commits, model) for repository in options.repositories]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
