"""NDCG@10 of `assize search` on labelled queries, scored as the semble benchmark scores it.

A label file names a `repository`, `revision`, `root` and `language`, and has `queries`, each with the files that are
`relevant` and `secondary` to it. Each of those gains 1/log2(rank + 1) at its first chunk.
"""

import argparse
import io
import json
import math
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import mean, median

from common import Json, Run, assize

TOP = 10
SUFFIXES = {
    "c": (".c", ".h"),
    "cpp": (".cc", ".cpp", ".cxx", ".h", ".hpp"),
    "csharp": (".cs",),
    "go": (".go",),
    "java": (".java",),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "php": (".php",),
    "python": (".py",),
    "ruby": (".rb",),
    "rust": (".rs",),
    "typescript": (".ts", ".tsx"),
}


def export(repository: Path, labels: Json, folder: Path) -> None:
    """Writes the code files of the labelled language, under the labelled root, at the labelled revision."""
    command = ["git", "-C", str(repository), "archive", labels["revision"], labels["root"] or "."]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        code = [member for member in tar if member.isfile() and member.name.endswith(SUFFIXES[labels["language"]])]
        tar.extractall(folder, code, filter="data")


def ndcg(paths: list[str], wanted: set[str]) -> float:
    gain = sum(1 / math.log2(paths.index(path) + 2) for path in wanted if path in paths)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(wanted), TOP)))


def measure(labels: Json, repository: Path, embedder: str | None) -> list[float]:
    """NDCG without and with MMR, the seconds to index, and the median milliseconds of a search."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        export(repository, labels, project)
        subprocess.run(["git", "init", "-q", project], check=True)

        def run(*arguments: str) -> Run:
            done = assize(project, *arguments, "--family", "bench", environment={"XDG_CACHE_HOME": f"{scratch}/cache"})
            if done.code != 0:
                sys.exit(f"assize {arguments[0]} failed on {labels['repository']}: {done.err}")
            return done

        indexed = run("index", ".", *(["--embedder", embedder] if embedder else []))
        figures, seconds = [], []
        for options in ([], ["--mmr"]):
            scores = []
            for query in labels["queries"]:
                found = run("search", query["query"], "--top", str(TOP), "--format", "json", *options)
                scores.append(ndcg([hit["path"] for hit in found.json], {*query["relevant"], *query["secondary"]}))
                seconds.append(found.seconds)
            figures.append(mean(scores))
        return [*figures, indexed.seconds, median(seconds) * 1000]


def show(name: str, figures: list[float]) -> None:
    print("| {} | {:.3f} | {:.3f} | {:.2f} | {:.0f} |".format(name, *figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="+", help="label files")
    parser.add_argument("repositories", type=Path, help="a folder with a clone of each repository, under its name")
    parser.add_argument("--embedder", help="hf:NAME or a model's folder")
    arguments = parser.parse_args()
    embedder = arguments.embedder
    if embedder and Path(embedder).is_dir():
        embedder = str(Path(embedder).resolve())

    print("| repository | NDCG@10 | with MMR | index (s) | search (ms) |\n|---|---|---|---|---|")
    rows = []
    for file in arguments.labels:
        labels = json.loads(file.read_bytes())
        name = labels["repository"].split("/")[-1]
        rows.append(measure(labels, arguments.repositories / name, embedder))
        show(name, rows[-1])
    show("mean", [mean(column) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    main()
