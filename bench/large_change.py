"""Reviews a generated change, and one a tenth of its size, against a model on loopback: time and peak memory."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import APPROVE, BINARY, Json, Model, clean_environment, git, text_of

FUNCTIONS = 20
LINES_PER_FILE = 5 * FUNCTIONS
FILES_PER_FOLDER = 25
TARGET_MB = 300
# Each function has five lines, and calls one in the file before it, so that there are dependents to look for.
TEMPLATES = {
    "py": "def {name}(order, rate):\n    total = {other}(order, rate) + {n}\n    if total > order.limit:\n"
    "        return order.limit\n    return total * rate\n",
    "ts": "export function {name}(order: Order, rate: number): number {{\n  const total = {other}(order, rate) + {n};\n"
    "  if (total > order.limit) return order.limit;\n  return total * rate;\n}}\n",
    "rs": "pub fn {name}(order: &Order, rate: u64) -> u64 {{\n    let total = {other}(order, rate) + {n};\n"
    "    let capped = total.min(order.limit);\n    capped * rate\n}}\n",
}


def write_functions(repository: Path, file: int, stem: str, count: int) -> None:
    folder = file // FILES_PER_FOLDER
    extension, template = list(TEMPLATES.items())[folder % len(TEMPLATES)]
    path = repository / f"src/area_{folder}/part_{file}.{extension}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as source:
        for n in range(count):
            source.write(template.format(name=f"{stem}_{file}_{n}", other=f"{stem}_{max(file - 1, 0)}_{n}", n=n))


def commit(repository: Path) -> None:
    git(repository, "add", "-A")
    settings = ["user.name=Bench", "user.email=bench@example.invalid", "commit.gpgsign=false", "maintenance.auto=false"]
    git(repository, *(word for setting in settings for word in ("-c", setting)), "commit", "-qm", "Price orders")


def generate(repository: Path, files: int) -> None:
    """The last commit adds lines to every file: half of them are new, and half were there."""
    git(repository, "init", "-q")
    (repository / ".assize").mkdir()
    (repository / ".assize/config.yml").write_text(f"review: {{max_batches: {files}}}\n")
    for file in range(0, files, 2):
        write_functions(repository, file, "tax", FUNCTIONS)
    commit(repository)
    for file in range(files):
        write_functions(repository, file, "price", FUNCTIONS)
    commit(repository)


def review(repository: Path, model: Model) -> tuple[Json, float, float, float]:
    """The audit, the seconds on the clock and of CPU, and the peak resident megabytes of the largest process."""
    command = [BINARY, "review", "--commit", "HEAD", "--no-cache", "--quiet", "--format", "json"]
    environment = clean_environment() | model.environment
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=repository, env=environment, stdout=subprocess.PIPE) as process:
        out = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - started
    if not out:
        sys.exit(f"assize gave no record: exit {process.returncode}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return json.loads(out), seconds, usage.ru_utime + usage.ru_stime, megabytes


def measure(files: int) -> bool:
    added: list[int] = []

    def count_added(request: Json) -> Json:
        added.append(len(re.findall(r"^\d+ \+", text_of(request), re.M)))
        return APPROVE

    with tempfile.TemporaryDirectory() as folder, Model(count_added) as model:
        generate(Path(folder), files)
        audit, seconds, cpu, megabytes = review(Path(folder), model)
        model.shutdown()
    lines, reviewed, decision = files * LINES_PER_FILE, len(audit["coverage"]["reviewed"]), audit["gate"]["decision"]
    seen = f"{reviewed} files reviewed, {sum(added)} added lines in {len(added)} requests"
    used = f"{seconds:.2f} s ({cpu:.2f} s of CPU), peak {megabytes:.0f} MB"
    print(f"{files} files, {lines} lines: {decision}, {seen}; {used}")
    return (decision, reviewed, sum(added)) == ("pass", files, lines) and megabytes < TARGET_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000, help=f"each gains {LINES_PER_FILE} lines")
    files = parser.parse_args().files
    results = [measure(size) for size in (max(files // 10, 1), files)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
