"""Try each size limit from just under and from far over, with capped memory: limits.py [WORD...].

Prints the exit code, time, peak memory and cause of each run. Exits 1 if a run ends otherwise than docs/limits.md says.
The cap is RLIMIT_DATA, for each process. The peak is that of the largest process, git included.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import APPROVE, BINARY, Model, clean_environment, git

MIB = 1 << 20
MARGIN = 4096
PATIENCE_SECONDS = 120
PROSE = b"The quick brown fox jumps over the lazy dog, and then it does so again.\n"
CAUSE = re.compile(r".*(limit|large|more than|memory).*")
REVIEW = ["review", "--staged", "--no-cache"]


def fill(path: Path, size: int, piece: bytes, start: bytes = b"") -> None:
    """Writes about `size` bytes, and never more, without holding them."""
    with path.open("wb") as file:
        file.write(start)
        blocks, rest = divmod((size - len(start)) // len(piece), 4096)
        file.writelines(piece * 4096 for _ in range(blocks))
        file.write(piece * rest)


def commit(folder: Path) -> None:
    git(folder, "add", ".")
    git(folder, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start")


def added(name: str, piece: bytes) -> Callable[[Path, int], list[str]]:
    def prepare(folder: Path, size: int) -> list[str]:
        fill(folder / name, size, piece)
        git(folder, "-c", "core.compression=1", "add", name)
        return REVIEW

    return prepare


def patch(folder: Path, size: int) -> list[str]:
    """Eight new files, so that each is within the limit for a file."""
    line = b"+" + PROSE
    count = size // 8 // len(line)
    with (folder / "change.patch").open("wb") as file:
        for number in range(8):
            file.write(f"--- /dev/null\n+++ b/{number}.txt\n@@ -0,0 +1,{count} @@\n".encode())
            file.writelines(line for _ in range(count))
    return ["review", "--patch", "change.patch"]


def record(folder: Path, size: int) -> list[str]:
    """A real pack, grown by a field that is not sealed."""
    command = [BINARY, "context-pack", "--brief", "size", "a.txt"]
    pack = subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True, check=True).stdout
    start = pack.rstrip().removesuffix(b"}") + b', "padding": ['
    fill(folder / "record.json", size, json.dumps(PROSE.decode().replace(",", "")).encode() + b",", start)
    with (folder / "record.json").open("ab") as file:
        file.write(b'""]}')
    return ["verify", "record.json"]


def configuration(folder: Path, size: int) -> list[str]:
    entry = b"  - {rule: secret/private-key, path: tests/keys/**, reason: " + PROSE.replace(b",", b"").strip() + b"}\n"
    fill(folder / "config.yml", size, entry, b"exceptions:\n")
    return [*added("b.txt", PROSE)(folder, 100), "--config", "config.yml"]


@dataclass
class Limit:
    name: str
    size: int
    prepare: Callable[[Path, int], list[str]]
    code_past: int
    has_model: bool = False


LIMITS = [
    Limit("configuration", MIB, configuration, 2),
    Limit("reply", 16 * MIB, lambda folder, _: added("b.txt", PROSE)(folder, 100), 1, has_model=True),
    Limit("file", 32 * MIB, added("b.txt", PROSE), 1),
    Limit("line", 32 * MIB, added("b.txt", PROSE.replace(b"\n", b" ")), 1),
    Limit("record", 256 * MIB, record, 2),
    Limit("patch", 64 * MIB, patch, 2),
]


@dataclass
class Measured:
    code: int
    seconds: float
    cpu_seconds: float
    peak_mib: int
    said: str

    def __str__(self) -> str:
        return (
            f"exit {self.code} {self.seconds:6.2f} s {self.cpu_seconds:6.2f} s CPU {self.peak_mib:5} MiB  {self.said}"
        )


def measure(folder: Path, arguments: list[str], environment: dict[str, str], cap: int) -> Measured:
    capped = ["sh", "-c", f'ulimit -d {cap * 1024} && exec "$@"', "sh", BINARY, *arguments]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        child = subprocess.Popen(capped, cwd=folder, env=environment, stdout=output, stderr=output)
        watchdog = threading.Timer(PATIENCE_SECONDS, child.terminate)
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        watchdog.cancel()
        seconds = time.perf_counter() - started
        output.seek(0)
        words = output.read(MIB).decode(errors="replace").strip()
    code = child.returncode = os.waitstatus_to_exitcode(status)
    cause = CAUSE.search(words)
    peak = usage.ru_maxrss // (MIB if sys.platform == "darwin" else 1024)
    said = (cause[0] if cause else words.rpartition("\n")[2]).strip()[:160]
    return Measured(code, seconds, usage.ru_utime + usage.ru_stime, peak, said)


def serve(size: int) -> None:
    model = Model(lambda _: APPROVE | {"summary": "word " * (size // 5)})
    print(json.dumps(model.environment), flush=True)
    sys.stdin.read()


def attempt(limit: Limit, size: int, cap: int) -> Measured:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.txt").write_bytes(PROSE)
        git(folder, "init", "-q")
        commit(folder)
        arguments = limit.prepare(folder, size)
        if not limit.has_model:
            return measure(folder, arguments, clean_environment(), cap)
        # A child inherits this process's peak, so the large reply is made in another.
        command, pipe = [sys.executable, __file__, "--serve", str(size)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
            assert server.stdout
            return measure(folder, arguments, clean_environment() | json.loads(server.stdout.readline()), cap)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only these limits: " + ", ".join(limit.name for limit in LIMITS))
    parser.add_argument("--cap", type=int, default=2048, help="RLIMIT_DATA in MiB (default: 2048)")
    parser.add_argument("--serve", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.serve)
        return 0
    print(f"RLIMIT_DATA: {options.cap} MiB")
    surprises = 0
    for limit in (limit for limit in LIMITS if limit.name in options.words or not options.words):
        for size, expected in [(limit.size - MARGIN, 0), (max(limit.size * 3, 160 * MIB), limit.code_past)]:
            run = attempt(limit, size, options.cap)
            is_as_stated = run.code == expected and (run.code == 0 or CAUSE.search(run.said) is not None)
            surprises += not is_as_stated
            mark = "" if is_as_stated else f"  NOT AS STATED (exit {expected})"
            print(f"{limit.name:13} {size / MIB:8.3f} MiB  {run}{mark}", flush=True)
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
