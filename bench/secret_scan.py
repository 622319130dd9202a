"""Plants generated credentials in real source files, and compares Assize with detect-secrets and CredSweeper.

The planted set is our own, and holds only kinds that Assize lists, so it favours Assize. No tool verifies online.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import assize, git
from credentials import statements

PEERS = Path(__file__).resolve().parent.parent / "target/bench-secrets-venv"
SOURCE_SUFFIXES = {".py", ".rs", ".ts", ".js", ".java", ".go", ".rb", ".c"}
ILLUSTRATIVE = ("test", "doc", "example", "sample", "fixture", "mock", "spec")
Places = set[tuple[str, int]]


@dataclass
class Plant:
    group: str
    places: Places


def install_peers() -> None:
    if not (PEERS / "bin/credsweeper").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin/pip", "install", "-q", "detect-secrets", "credsweeper"], check=True)


def sources(repositories: list[Path], count: int, dice: random.Random) -> dict[str, str]:
    """A sample of source files outside tests and manuals, where no tool lowers its guard."""
    paths = [
        (repository, path)
        for repository in repositories
        for path in git(repository, "ls-tree", "-rz", "--name-only", "HEAD").split("\0")
        if Path(path).suffix in SOURCE_SUFFIXES and not any(word in path.lower() for word in ILLUSTRATIVE)
    ]
    chosen = dice.sample(paths, min(count, len(paths)))
    return {f"{repository.name}/{path}": git(repository, "show", f"HEAD:{path}") for repository, path in chosen}


def plant(files: dict[str, str], drawn: list[tuple[str, str]], dice: random.Random) -> list[Plant]:
    plants = []
    for index, (path, text) in enumerate(files.items()):
        lines = text.split("\n")
        share = drawn[index :: len(files)]
        added = 0
        for spot, (group, code) in zip(sorted(dice.choices(range(len(lines)), k=len(share))), share, strict=True):
            at, new = spot + added, code.split("\n")
            lines[at:at] = new
            plants.append(Plant(group, {(path, at + 1 + offset) for offset in range(len(new))}))
            added += len(new)
        files[path] = "\n".join(lines)
    return plants


def commit(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    record = ("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-q", "--allow-empty", "-m")
    git(folder, "init", "-q")
    git(folder, *record, "Start")
    git(folder, "add", "-f", ".")
    git(folder, *record, "Add the files")


def peer(folder: Path, program: str, *arguments: str) -> bytes:
    return subprocess.run([PEERS / "bin" / program, *arguments], cwd=folder, capture_output=True, check=True).stdout


def by_assize(folder: Path) -> Places:
    findings = assize(folder, "review", "--commit", "HEAD", "--format", "json").json["findings"]
    return {(finding["file"], finding["line"]) for finding in findings if finding["rule"].startswith("secret/")}


def by_detect_secrets(folder: Path) -> Places:
    results = json.loads(peer(folder, "detect-secrets", "scan", "-n"))["results"]
    return {(path, hit["line_number"]) for path, hits in results.items() for hit in hits}


def by_credsweeper(folder: Path) -> Places:
    report = folder.parent / "credsweeper.json"
    tops = [path.name for path in folder.iterdir() if path.name != ".git"]
    peer(folder, "credsweeper", "--path", *tops, "--save-json", str(report))
    starts = (hit["line_data_list"][0] for hit in json.loads(report.read_text()))
    return {(start["path"], start["line_num"]) for start in starts}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=160, help="half are planted, half are left as they are")
    parser.add_argument("--rounds", type=int, default=4, help="credentials of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    tools: dict[str, Callable[[Path], Places]] = {"Assize": by_assize}
    if not options.no_peers:
        install_peers()
        tools |= {"detect-secrets": by_detect_secrets, "CredSweeper": by_credsweeper}
    dice = random.Random(options.seed)
    files = list(sources([path.resolve() for path in options.repositories], options.files, dice).items())
    planted, untouched = dict(files[::2]), dict(files[1::2])
    if not untouched:
        parser.error("the repositories hold fewer than two source files")
    plants = plant(planted, statements(dice, options.rounds), dice)
    totals = Counter(each.group for each in plants)
    print(f"{len(plants)} credentials of our own making in {len(planted)} files; {len(untouched)} files untouched\n")
    print(f"| tool | {' | '.join(totals)} | false alarms | seconds |\n" + "|---" * (len(totals) + 3) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "tree"
        commit(folder, planted | untouched)
        for name, scan in tools.items():
            started = time.perf_counter()
            places = scan(folder)
            seconds = time.perf_counter() - started
            hits = Counter(each.group for each in plants if each.places & places)
            recall = " | ".join(f"{hits[group]}/{total} ({hits[group] / total:.1%})" for group, total in totals.items())
            print(f"| {name} | {recall} | {sum(path in untouched for path, _ in places)} | {seconds:.2f} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
