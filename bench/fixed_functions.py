"""How often a default pack holds the function that a real fix changed.

    python3 bench/fixed_functions.py [--each N] [--skip N] CLONE ...

Takes the newest N commits of each clone whose subject says that it fixes something and that edit one function of one
file of code, tests aside. Packs the parent's tree with the subject as the brief, and looks for all of that function.
The function is found by `git show --function-context`, not by Assize.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from common import assize, git

DRIVERS = {"py": "python", "rs": "rust", "go": "golang", "java": "java", "ts": "script"}
SCRIPT_FUNCTION = (
    r"^(export )?(default )?(async )?(function|const) .*$|^  [a-z#][A-Za-z #]*(<.*>)?( = .*=> *\{|\(.*\{|\()$"
)
IS_FIX = re.compile(r"\bfix(e[sd])?\b", re.IGNORECASE)
IS_CHORE = re.compile(
    r"typo|doc|lint|clippy|comment|format|spell|warning|test|\bci\b|typ(e|ing)|style|build|link|example", re.IGNORECASE
)
IS_TEST = re.compile(r"(^|/)(tests?|examples?|benchmarks?)/|[._]tests?\.|Test\.java")
OPENS_FUNCTION = re.compile(r"\b(def|fn|func|function) |=>|\w\(")
OPENS_TYPE = re.compile(
    r"\s*(pub(\(\w+\))? |export |public |private |final |static )*(class|struct|enum|impl|trait|type|interface|mod)\b"
)


@dataclass
class Fix:
    commit: str
    subject: str
    path: str
    lines: list[str]


def function_around(clone: Path, commit: str, path: str, attributes: Path) -> list[str]:
    """The old lines of the one function that the commit edits; none if it edits anything else."""
    settings = ["-c", f"core.attributesFile={attributes}", "-c", f"diff.script.xfuncname={SCRIPT_FUNCTION}"]
    diff = git(clone, *settings, "show", "--format=", "--function-context", "--unified=0", commit, "--", path)
    hunks = re.split(r"^@@.*\n", diff, flags=re.MULTILINE)[1:]
    if len(hunks) != 1:
        return []
    old = [line[1:].rstrip() for line in hunks[0].splitlines() if line[:1] in " -" and line[1:].strip()]
    start = next((at for at, line in enumerate(old) if not line.lstrip().startswith(("/", "*", "#[", "@"))), len(old))
    lines = old[start:]
    if len(lines) < 3 or not OPENS_FUNCTION.search(lines[0]) or OPENS_TYPE.match(lines[0]):
        return []
    indent = len(lines[0]) - len(lines[0].lstrip())
    # Git's context runs on to the next function, so it ends at the first line that is no deeper and closes nothing.
    deeper = re.compile(rf"\s{{{indent + 1},}}\S|\s{{{indent}}}([)\]{{>]|where)")
    end = next((at for at, line in enumerate(lines) if at > 0 and not deeper.match(line)), len(lines))
    removed = [line[1:].rstrip() for line in hunks[0].splitlines() if line.startswith("-") and line[1:].strip()]
    return lines[:end] if removed and all(line in lines[:end] for line in removed) else []


def fixes(clone: Path, attributes: Path) -> Iterator[Fix]:
    for line in git(clone, "log", "--no-merges", "--format=%H %s").splitlines():
        commit, _, subject = line.partition(" ")
        if not IS_FIX.search(subject) or IS_CHORE.search(subject):
            continue
        paths = git(clone, "show", "--format=", "--name-only", commit).splitlines()
        code = [path for path in paths if path.rpartition(".")[2] in DRIVERS and not IS_TEST.search(path)]
        if len(code) == 1 and (lines := function_around(clone, commit, code[0], attributes)):
            yield Fix(commit, subject, code[0], lines)


def is_packed(clone: Path, fix: Fix) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "-C", clone, "archive", f"{fix.commit}^"], capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        layers = assize(Path(folder), "context-pack", ".", "--brief", fix.subject).json["layers"]
    texts = [file["text"] for file in layers["L2"]["files"] if file["path"] == fix.path]
    texts += [part for file in layers["L4"]["summaries"] if file["path"] == fix.path for part in file["signatures"]]
    wanted = "".join("".join(fix.lines).split())
    return any(wanted in "".join(text.split()) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--each", type=int, default=4)
    parser.add_argument("--skip", type=int, default=0, help="pass over the newest N fixes of each clone")
    options = parser.parse_args()
    results = []
    with tempfile.NamedTemporaryFile("w") as attributes:
        attributes.write("".join(f"*.{ending} diff={driver}\n" for ending, driver in DRIVERS.items()))
        attributes.flush()
        for clone in options.clones:
            for fix in islice(fixes(clone, Path(attributes.name)), options.skip, options.skip + options.each):
                results.append(is_packed(clone, fix))
                print(
                    "held  " if results[-1] else "missed",
                    clone.name,
                    fix.commit[:9],
                    json.dumps(fix.subject),
                    fix.path,
                    fix.lines[0].strip()[:50],
                )
    print(f"{sum(results)} of {len(results)}")


if __name__ == "__main__":
    main()
