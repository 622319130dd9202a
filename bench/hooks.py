"""What an agent waits for: the tool hook, and a review of uncommitted work beside `git status`.

    python3 bench/hooks.py CLONE

The clone has to be clean. One file is edited and one added, and both are put back.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import BINARY, clean_environment, git

ROUNDS = 21


def medians(clone: Path, state: str, commands: dict[str, tuple[list[str], str]]) -> dict[str, float]:
    """Milliseconds for each command with its stdin. They take turns, so that a slow spell hits them all."""
    environment = clean_environment() | {"XDG_STATE_HOME": state}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for number in range(ROUNDS):
        for name, (command, stdin) in commands.items():
            event = stdin.replace("NUMBER", str(number)).encode()
            started = time.perf_counter()
            subprocess.run(command, cwd=clone, env=environment, input=event, capture_output=True, check=True)
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: statistics.median(measured) for name, measured in times.items()}


def tool_hook(command: str, session: str = "one") -> tuple[list[str], str]:
    event = {"session_id": session, "tool_name": "Bash", "tool_input": {"command": command}}
    return [BINARY, "hook", "pre-tool", "--agent", "claude-code"], json.dumps(event)


def main() -> None:
    clone = Path(sys.argv[1])
    if git(clone, "status", "--porcelain"):
        sys.exit(f"{clone} has uncommitted work")
    edited, added = clone / "README.md", clone / "added_by_the_benchmark.js"
    before = edited.read_bytes()
    commands = {
        "hook, a harmless command": tool_hook("cargo test --workspace 2>&1 | tail -20"),
        "hook, a session's first": tool_hook("ls", "NUMBER"),
        "hook, a refusal": tool_hook("git push --force origin main"),
        "hook, a push that needs git's word": tool_hook("git push origin HEAD"),
        "git status": (["git", "status"], ""),
        "review --uncommitted": ([BINARY, "review", "--uncommitted"], ""),
    }
    try:
        edited.write_bytes(before + b"One more line.\n")
        added.write_text("export const one = 1;\n")
        with tempfile.TemporaryDirectory() as state:
            measured = medians(clone, state, commands)
    finally:
        edited.write_bytes(before)
        added.unlink()
    for name, milliseconds in measured.items():
        print(f"{name:36}{milliseconds:8.1f} ms")
    print(f"the review takes {measured['review --uncommitted'] / measured['git status']:.2f} times git status")


if __name__ == "__main__":
    main()
