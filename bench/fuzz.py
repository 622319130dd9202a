"""Runs each fuzz target of the workspace under libFuzzer, guided by coverage.

Needs a C++ compiler. Exits 1 if a target fails, and names the folder that holds its input and its log.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "target/fuzz"
COVERAGE = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=4",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
]
# Only the workspace's own crates are instrumented, so the fuzzer spends its time on them.
WRAPPER = f'#!/bin/sh\ncase "$*" in *"--crate-type bin"* | *-vV*) exec "$@" ;; esac\nexec "$@" {" ".join(COVERAGE)}\n'


@dataclass
class Target:
    program: str
    crate: str
    test: str

    @property
    def name(self) -> str:
        return f"{self.crate}::{self.test}"


def build() -> list[Target]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    wrapper = FOLDER / "instrument"
    if not wrapper.exists() or wrapper.read_text() != WRAPPER:
        wrapper.write_text(WRAPPER)
        wrapper.chmod(0o755)
    environment = {
        "RUSTFLAGS": "--cfg fuzzing --cfg fuzzing_libfuzzer",
        "RUSTC_WORKSPACE_WRAPPER": str(wrapper),
        "CARGO_TARGET_DIR": str(FOLDER),
        "CARGO_PROFILE_DEV_OPT_LEVEL": "1",
    }
    manifests = [path for path in ROOT.glob("crates/*/Cargo.toml") if "assize-fuzz.workspace" in path.read_text()]
    packages = [f"--package={path.parent.name}" for path in sorted(manifests)]
    command = ["cargo", "test", "--lib", "--no-run", "--message-format", "json", *packages]
    messages = subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True).splitlines()
    targets = []
    for built in map(json.loads, messages):
        if built.get("executable"):
            listed = subprocess.check_output([built["executable"], "fuzz", "--list"], text=True)
            tests = re.findall(r"^(.+): test$", listed, flags=re.MULTILINE)
            targets += [Target(built["executable"], built["target"]["name"], test) for test in tests]
    return targets


def fuzz(target: Target, seconds: int) -> bool:
    """The corpus stays, so a later run goes on from this one."""
    folder = FOLDER / "runs" / target.name.replace("::", "-")
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    options = f"corpus -max_total_time={seconds} -max_len=8192 -timeout=10 -rss_limit_mb=2048 -print_final_stats=1"
    command = [target.program, target.test, "--exact", "--nocapture"]
    with (folder / "log").open("wb") as log:
        environment = os.environ | {"BOLERO_LIBFUZZER_ARGS": options}
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    text = (folder / "log").read_text(errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", text) or ["0"]
    edges = re.findall(r"cov: (\d+)", text) or ["0"]
    is_clean = status == 0 and "DONE" in text
    cells = [target.name, f"{usage.ru_utime + usage.ru_stime:.0f} s", f"{int(runs[-1]):,}", f"{edges[0]}, {edges[-1]}"]
    print("| " + " | ".join([*cells, "nothing" if is_clean else f"**see {folder}**"]) + " |", flush=True)
    return is_clean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of the names of the targets to run; all by default")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at once")
    options = parser.parse_args()
    targets = [target for target in build() if any(name in target.name for name in options.names or [""])]
    if not targets:
        parser.error("no target has such a name")
    print("| Target | CPU time | Runs | Edges at the start, at the end | Found |\n|---|--:|--:|--:|---|", flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda target: fuzz(target, options.seconds), targets))
    sys.exit(int(not all(results)))


if __name__ == "__main__":
    main()
