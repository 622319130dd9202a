"""Reviews awkward changes at one size and at ten times that, with memory capped at 2 GiB: growth.py [WORD...].

Exits 1 if ten times the work costs more than twenty times the CPU time, or if a run ends with no decision.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import Model, clean_environment, git
from limits import MIB, commit, fill, measure

CAP_MIB = 2048
WORST_GROWTH = 20
ROOMY = "review: {max_batches: 1000}\n"
TODO_RULE = "id: todo\nlanguage: python\nseverity: warning\nmessage: Left to do\nrule: {pattern: todo($A)}\n"


def hunks(folder: Path, count: int) -> None:
    """One file with an edit in every tenth line, which spans many batches."""
    for edit in ("old", "new"):
        with (folder / "table.py").open("w") as file:
            file.writelines(f"value_{n} = {edit if n % 10 == 0 else 'same'}({n})\n" for n in range(count * 10))
        if edit == "old":
            commit(folder)


def triggers(folder: Path, count: int) -> None:
    """Comments that name a dangerous call, in a file with a syntax error."""
    commit(folder)
    (folder / "notes.py").write_text("# never call eval here\n" * count + "def broken(:\n")


def digits(folder: Path, mebibytes: int) -> None:
    """Four files of one digit a line."""
    commit(folder)
    for digit in range(4):
        fill(folder / f"{digit}.txt", mebibytes * MIB, f"{digit}\n".encode())


def findings(folder: Path, count: int) -> None:
    (folder / ".assize/rules").mkdir()
    (folder / ".assize/rules/todo.yml").write_text(TODO_RULE)
    commit(folder)
    (folder / "work.py").write_text("".join(f"todo({n})\n" for n in range(count)))


@dataclass
class Case:
    prepare: Callable[[Path, int], None]
    size: int
    has_model: bool = False


CASES = [Case(hunks, 20_000, has_model=True), Case(triggers, 100_000), Case(digits, 30), Case(findings, 70_000)]


def attempt(case: Case, size: int) -> float | None:
    """Prints the figures, and gives the CPU time if the review was decided and its record opens."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "repository"
        (folder / ".assize").mkdir(parents=True)
        (folder / ".assize/config.yml").write_text(ROOMY)
        git(folder, "init", "-q")
        case.prepare(folder, size)
        git(folder, "-c", "core.compression=1", "add", ".")
        environment = clean_environment() | (Model().environment if case.has_model else {})
        review = ["review", "--staged", "--no-cache", "--quiet", "--audit", "../audit.json"]
        run = measure(folder, review, environment, CAP_MIB)
        opened = measure(folder, ["report", "../audit.json", "-o", "../page.html"], environment, CAP_MIB)
    print(f"{case.prepare.__name__:9} {size:7}  {run}{'  THE RECORD DOES NOT OPEN' if opened.code else ''}", flush=True)
    return run.cpu_seconds if run.code in (0, 1, 3) and opened.code == 0 else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only these: " + ", ".join(case.prepare.__name__ for case in CASES))
    words = parser.parse_args().words
    surprises = 0
    for case in (case for case in CASES if case.prepare.__name__ in words or not words):
        small, large = attempt(case, case.size // 10), attempt(case, case.size)
        surprises += small is None or large is None or large > small * WORST_GROWTH
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
