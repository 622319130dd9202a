"""Races Assize against its peers, in turns and on the same work, with an instant model on loopback.

Needs git, npm and /usr/bin/time. Exits 1 if a target is missed, and 2 if a run did not do its work.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from common import APPROVE, BINARY, Calls, Json, Model, Run, git, text_of

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "target/peers"
NPM = {"@alibaba-group/open-code-review": "1.12", "repomix": "1.14"}
REVIEW = [BINARY, "review", "--commit", "HEAD", "--no-cache", "--quiet", "--format", "json"]
OFFLINE = {"OCR_NO_UPDATE": "1", "SEMGREP_SEND_METRICS": "off", "SEMGREP_ENABLE_VERSION_CHECK": "0"}
PRICE = "def price(order, rate):\n    total = order.amount * rate\n    return total\n"
ROUNDED = "return round(total, 2)"
RULE = "rules: [{id: no-eval, pattern: eval(...), message: No eval, languages: [python], severity: WARNING}]\n"
# Hundreds of test262's files call this function, so a new signature has dependents to look for.
HELPER = "harness/isConstructor.js"
EDITS = {
    "body edit": ('typeof f !== "function"', 'typeof f != "function"'),
    "changed signature": ("function isConstructor(f)", "function isConstructor(f, realm)"),
}
RECORDS = 10_000
NEEDLES = ["quokka_ledger", "wombat_tariff", "numbat_invoice", "bilby_receipt"]


def fail(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)


@dataclass
class Runner:
    """A command, the proof that it did its work, and what was measured."""

    command: list[str]
    folder: Path
    worked: Callable[[Run], bool]
    environment: dict[str, str] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)
    megabytes: float = 0

    @property
    def ms(self) -> float:
        return statistics.median(self.times) * 1000


@dataclass
class Row:
    what: str
    ours: str
    theirs: str = ""
    ratio: str = ""
    target: str = ""
    holds: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.holds]
        return "| " + " | ".join([self.what, self.ours, self.theirs, self.ratio, self.target, verdict]) + " |"


def compare(what: str, ours: float, theirs: float, unit: str, least: float = 0, goal: int = 0) -> Row:
    """A row whose target, if it has one, is that the peer's figure is `least` times ours."""
    target = (f"{least:.2g}x" if least else "") + (f" (goal {goal}x)" if goal else "")
    holds = theirs >= least * ours if least else None
    return Row(what, f"{ours:,.0f} {unit}", f"{theirs:,.0f} {unit}", f"{theirs / ours:.2f}x", target, holds)


@dataclass
class Track:
    scratch: Path
    flask: Path
    test262: Path
    runs: int
    model: Model

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def empty(self) -> Path:
        repository = self.folder()
        git(repository, "init", "-q")
        return repository

    def clone(self, source: Path, *options: str) -> Path:
        repository = self.folder()
        git(repository, "clone", "-q", "--shared", *options, str(source), ".")
        return repository

    def run(self, runner: Runner, *launcher: str) -> Run:
        """Each run has an empty home, and nothing of the caller's environment but PATH: no cache, key or proxy."""
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder())} | OFFLINE | runner.environment
        command = [*launcher, *runner.command]
        self.model.forget()
        started = time.perf_counter()
        # No timeout: with one, Python polls for the exit, which blurs short times.
        done = subprocess.run(command, cwd=runner.folder, env=environment, input=b"", capture_output=True)
        seconds = time.perf_counter() - started
        run = Run(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"), seconds)
        if run.code or not runner.worked(run):
            fail(f"{' '.join(runner.command)} did not do the work (exit {run.code}):\n{run.out[:2000]}\n{run.err}")
        return run

    def weigh(self, runner: Runner) -> Run:
        """Takes the peak of the largest process. A child of Python would inherit Python's, so `time` starts it."""
        report = self.folder() / "peak"
        mac = sys.platform == "darwin"
        run = self.run(runner, "/usr/bin/time", "-o", str(report), *(["-l"] if mac else ["-f", "%M maximum resident"]))
        peak = next(line for line in report.read_text().splitlines() if "maximum resident" in line)
        runner.megabytes = int(peak.split()[0]) * (1 if mac else 1024) / 1e6
        return run

    def race(self, *runners: Runner) -> None:
        """The run that takes the memory also warms the disk cache, and is not timed."""
        for runner in runners:
            self.weigh(runner)
        for _ in range(self.runs):
            for runner in runners:
                runner.times.append(self.run(runner).seconds)

    def asked_about(self, line: str) -> bool:
        return any(line in text_of(request) for request in self.model.requests)

    def review(self, repository: Path, line: str) -> Runner:
        def worked(run: Run) -> bool:
            return run.json["gate"]["decision"] == "pass" and self.asked_about(line)

        return Runner(REVIEW, repository, worked, self.model.environment)


def commit(repository: Path, *changes: dict[str, str]) -> Path:
    """Adds one commit to HEAD for each map of paths to contents, leaving the work tree alone."""
    parent = git(repository, "rev-list", "-1", "--ignore-missing", "HEAD").strip()
    stream = []
    for number, files in enumerate(changes):
        stream.append(f"commit refs/heads/race\ncommitter Bench <bench@example.invalid> {1700000000 + number} +0000\n")
        stream.append("data 5\nEdit\n" + (f"from {parent}\n" if parent and not number else ""))
        stream += [f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items()]
    subprocess.run(["git", "-C", repository, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)
    git(repository, "symbolic-ref", "HEAD", "refs/heads/race")
    return repository


def tiny(track: Track, line: str = ROUNDED, history: int = 1) -> Path:
    """A repository of one file, whose last commit changes one line."""
    earlier = [{"price.py": PRICE.replace("* rate", f"* rate + {n}")} for n in range(1, history)]
    change = {"price.py": PRICE.replace("return total", line)}
    repository = commit(track.empty(), *earlier, {"price.py": PRICE}, change)
    git(repository, "reset", "-q", "--hard")
    return repository


def npm_peer(package: str, program: str) -> str:
    manifest = PEERS / "node_modules" / package / "package.json"
    if not manifest.exists():
        PEERS.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--prefix", str(PEERS), "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run([*install, f"{package}@{NPM[package]}"], stdout=sys.stderr, check=True)
    print(f"{package} {json.loads(manifest.read_text())['version']}", file=sys.stderr)
    return str(PEERS / "node_modules/.bin" / program)


def semgrep_peer() -> str:
    found = shutil.which("semgrep")
    if found and Path(found).parent.name == "shims" and shutil.which("pyenv"):
        # The shim's own start-up is not Semgrep's.
        return subprocess.check_output(["pyenv", "which", "semgrep"], text=True).strip()
    program = PEERS / "semgrep/bin/semgrep"
    if not found and not program.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS / "semgrep"], check=True)
        subprocess.run([program.with_name("pip"), "install", "-q", "semgrep"], stdout=sys.stderr, check=True)
    return found or str(program)


def approve(request: Json) -> Json | Calls:
    """Ends either reviewer's work at its first request."""
    tools = [tool["function"]["name"] for tool in request.get("tools", [])]
    return [("task_done", {"state": "DONE"})] if "task_done" in tools else APPROVE


def review(track: Track) -> Iterator[Row]:
    repository, model = tiny(track), track.model
    launcher = npm_peer("@alibaba-group/open-code-review", "ocr")
    native = next(PEERS.glob("node_modules/@alibaba-group/ocr-*/bin/opencodereview"))
    settings = {"URL": model.url, "TOKEN": "none", "MODEL": "loopback", "PROTOCOL": "openai"}
    environment = {f"OCR_LLM_{name}": value for name, value in settings.items()}
    ours = track.review(repository, ROUNDED)
    theirs, bare = (
        Runner([program, "review", "--commit", "HEAD"], repository, lambda _: track.asked_about(ROUNDED), environment)
        for program in (launcher, str(native))
    )
    track.race(ours, theirs, bare)
    yield compare("One-line review, against open-code-review", ours.ms, theirs.ms, "ms", 10, 20)
    yield compare("Its peak memory", ours.megabytes, theirs.megabytes, "MB", 2)
    yield compare("The same, against its binary without the npm launcher", ours.ms, bare.ms, "ms")
    yield compare("Its peak memory", ours.megabytes, bare.megabytes, "MB")
    sizes = []
    for runner in (ours, theirs):
        track.run(runner)
        sizes.append(model.sizes[0])
    row = compare("First request with tools, beside open-code-review's", sizes[0], sizes[1], "bytes")
    row.target, row.holds = "at most 7,200 (goal 6,000)", sizes[0] <= 7200
    yield row


def scan(track: Track) -> Iterator[Row]:
    repository, rules = tiny(track, "return eval(order.formula)"), track.folder() / "rules.yml"
    rules.write_text(RULE)
    program = semgrep_peer()
    command = [program, "scan", "--metrics", "off", "--disable-version-check", "--json", "--config", str(rules)]
    path = {"PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"}
    ours = Runner(REVIEW, repository, lambda run: [found["line"] for found in run.json["findings"]] == [3])
    theirs = Runner([*command, "price.py"], repository, lambda run: len(run.json["results"]) == 1, path)
    track.race(ours, theirs)
    yield compare("Built-in scan of one file, against Semgrep with one rule", ours.ms, theirs.ms, "ms", 50, 150)


def indexer(repository: Path, environment: dict[str, str]) -> Runner:
    command = [BINARY, "index", ".", "--family", "race", "--format", "json"]
    return Runner(command, repository, lambda run: bool(run.json), environment)


def searcher(repository: Path, word: str, environment: dict[str, str]) -> Runner:
    command = [BINARY, "search", word, "--family", "race", "--format", "json"]
    return Runner(command, repository, lambda run: any(word in hit["text"] for hit in run.json), environment)


def packers(repository: Path, pattern: str) -> tuple[Runner, Runner]:
    """Each has to hold, whole, the source files that fit `pattern`."""
    listed = git(repository, "ls-files", pattern).splitlines()
    sources = {path for path in listed if (repository / path).stat().st_size}

    def packed_whole(run: Run) -> bool:
        return not run.json["dropped"] and sources <= {file["path"] for file in run.json["layers"]["L2"]["files"]}

    def mixed_whole(run: Run) -> bool:
        # Repomix leaves out a file that seems to hold a secret.
        return sum(f'<file path="{path}">' in run.out for path in sources) > 0.9 * len(sources)

    command = [BINARY, "context-pack", ".", "--brief", "Review the project", "--budget", "2000000"]
    peer = [npm_peer("repomix", "repomix"), "--stdout"]
    return Runner(command, repository, packed_whole), Runner(peer, repository, mixed_whole)


def own_source(track: Track) -> Iterator[Row]:
    paths = git(ROOT, "ls-files", "*.rs").splitlines()
    repository = commit(track.empty(), {path: (ROOT / path).read_text() for path in paths})
    git(repository, "reset", "-q", "--hard")
    ours, theirs = packers(repository, "*.rs")
    track.race(ours, theirs)
    yield compare(f"`context-pack` of Assize's {len(paths)} Rust files, against repomix", ours.ms, theirs.ms, "ms", 10)


def pack(track: Track) -> Iterator[Row]:
    repository = track.clone(track.flask)
    ours, theirs = packers(repository, "*.py")
    index = indexer(repository, {})
    track.race(ours, theirs, index)
    home = {"HOME": str(track.folder())}
    track.run(indexer(repository, home))
    track.run(searcher(repository, "Blueprint", home))
    yield compare("`context-pack` of flask, against repomix", ours.ms, theirs.ms, "ms", 10, 30)
    yield compare("Its peak memory", ours.megabytes, theirs.megabytes, "MB", 5)
    yield compare("`index` of flask from nothing, against repomix", index.ms, theirs.ms, "ms", 1)


def search(track: Track) -> Iterator[Row]:
    needles = {"zz/needles.txt": "\n".join(NEEDLES) + "\n", "price.py": PRICE}
    change = {"price.py": PRICE.replace("return total", ROUNDED)}
    repository = commit(track.clone(track.test262, "--no-checkout"), needles, change)
    durations: list[list[int]] = []

    def one_search_a_round(request: Json) -> Json | Calls:
        done = sum(message["role"] == "tool" for message in request["messages"])
        return [("search_text", {"query": NEEDLES[done]})] if done < len(NEEDLES) else APPROVE

    def found_all(run: Run) -> bool:
        durations.append([call["duration_ms"] for call in run.json["deliberation"]["calls"]])
        return all(track.asked_about(f"zz/needles.txt:{n + 1}") for n in range(len(NEEDLES)))

    track.model.script = one_search_a_round
    grep = Runner(["git", "grep", "-F", NEEDLES[0], "HEAD"], repository, lambda run: "zz/needles.txt" in run.out)
    ours = Runner(REVIEW, repository, found_all, track.model.environment)
    track.race(ours, grep)
    # The audit counts whole milliseconds.
    first = max(statistics.median(calls[0] for calls in durations[1:]), 1)
    later = max(statistics.median(ms for calls in durations[1:] for ms in calls[1:]), 1)
    yield compare("First `search_text` in test262, against `git grep -F`", first, grep.ms, "ms", 1)
    yield compare("Later calls", later, grep.ms, "ms", 10)
    yield Row(f"The whole review, with its {len(NEEDLES)} searches", f"{ours.ms:,.0f} ms")


def scale(track: Track) -> Iterator[Row]:
    source = git(track.test262, "show", f"HEAD:{HELPER}")
    for name, (old, new) in EDITS.items():
        if old not in source:
            fail(f"{HELPER} in {track.test262} no longer holds `{old}`: choose another edit")
        change = {HELPER: source.replace(old, new, 1)}
        large = track.review(commit(track.clone(track.test262, "--no-checkout"), change), new)
        small = track.review(commit(track.empty(), {HELPER: source}, change), new)
        track.race(large, small)
        row = compare(f"One-line review in test262 ({name}), against a tiny repository", large.ms, small.ms, "ms")
        more = large.ms - small.ms
        row.ratio, row.target, row.holds = f"{more:+,.0f} ms", "under 1 s more (goal 0.2 s)", more < 1000
        yield row


def index(track: Track) -> Iterator[Row]:
    repository, home = track.clone(track.test262), {"HOME": str(track.folder())}
    build = indexer(repository, home)
    track.weigh(build)
    afresh = indexer(repository, {})
    found = searcher(repository, "isConstructor", home)
    track.race(afresh, found)
    peak = build.megabytes
    yield Row("`index` of test262, peak memory", f"{peak:,.0f} MB", target="under 1 GB", holds=peak < 1000)
    yield Row("Its time", f"{afresh.ms / 1000:.1f} s")
    yield Row("One `search` in it", f"{found.ms:,.0f} ms")


def history(track: Track) -> Iterator[Row]:
    long, short = (track.review(tiny(track, history=commits), ROUNDED) for commits in (10_000, 1))
    track.race(long, short)
    yield compare("One-line review after 10,000 commits, against after 1", long.ms, short.ms, "ms")


def report(track: Track) -> Iterator[Row]:
    repository, folder = tiny(track, "return eval(order.formula)"), track.folder()
    record = track.run(track.review(repository, "eval(")).json
    for number in range(RECORDS):
        day, minute = number % 28 + 1, number // 28
        record["subject"]["repository"] = f"acme/service-{number % 50}"
        record["subject"]["time"] = f"2026-02-{day:02}T{minute // 60:02}:{minute % 60:02}:00Z"
        record["findings"][0]["fingerprint"] = f"{number:016x}"
        (folder / f"{number}.json").write_text(json.dumps(record, indent=2))
    ours = Runner(
        [BINARY, "report", str(folder)], repository, lambda run: f"{RECORDS} reviews" in run.out.replace(",", "")
    )
    track.race(ours)
    yield Row(f"`report` of {RECORDS:,} records", f"{ours.ms:,.0f} ms", target="under 10 s", holds=ours.ms < 10_000)
    yield Row("Its peak memory", f"{ours.megabytes:,.0f} MB")


def main() -> None:
    races = {race.__name__: race for race in (review, scan, own_source, pack, search, scale, index, history, report)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flask", type=Path, help="a clone of pallets/flask; it is only read")
    parser.add_argument("test262", type=Path, help="a clone of tc39/test262; it is only read")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command; the median is shown")
    parser.add_argument("--only", choices=races, action="append", help="may be repeated")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for program in (BINARY, "/usr/bin/time"):
        if not os.access(program, os.X_OK):
            parser.error(f"{program} is missing: install `time`, and build Assize for release or set ASSIZE_BIN")
    print("| Work | Assize | Other | Other / Assize | Target | Holds |\n|---|--:|--:|--:|---|---|", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch, Model() as model:
        track = Track(Path(scratch), options.flask.resolve(), options.test262.resolve(), options.runs, model)
        for name in options.only or races:
            model.script = approve
            for row in races[name](track):
                print(row, flush=True)
                missed |= row.holds is False
        model.shutdown()
    sys.exit(int(missed))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        fail(f"{error}\n{(error.stderr or b'').decode(errors='replace')}")
