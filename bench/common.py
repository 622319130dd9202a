"""What the benchmarks share: git, the binary, and an instant model on loopback."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Calls = list[tuple[str, Json]]
APPROVE: Json = {"verdict": "approve", "issues": []}
BINARY = str(Path(os.environ.get("ASSIZE_BIN", Path(__file__).parent.parent / "target/release/assize")).resolve())


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def clean_environment() -> dict[str, str]:
    """The caller's environment without any model, so that a benchmark can never spend money."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("ASSIZE_", "LLM_", "AURUM"))}


@dataclass
class Run:
    code: int
    out: str
    err: str
    seconds: float

    @property
    def json(self) -> Any:
        return json.loads(self.out)


def assize(folder: Path, *arguments: str, environment: dict[str, str] | None = None, stdin: str = "") -> Run:
    started = time.perf_counter()
    done = subprocess.run(
        [BINARY, *arguments],
        cwd=folder,
        env=clean_environment() | (environment or {}),
        input=stdin.encode(),
        capture_output=True,
        timeout=600,
    )
    return Run(done.returncode, done.stdout.decode(), done.stderr.decode(), time.perf_counter() - started)


def text_of(request: Json) -> str:
    """The text of all the messages in a chat request."""
    contents = (message.get("content") or "" for message in request["messages"])
    return "\n".join(c if isinstance(c, str) else "\n".join(part.get("text", "") for part in c) for c in contents)


class Model(ThreadingHTTPServer):
    """An OpenAI-compatible server whose `script` turns a request into an answer or a list of tool calls."""

    daemon_threads = True

    def __init__(self, script: Callable[[Json], Json | Calls] = lambda _: APPROVE) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.requests: list[Json] = []
        self.sizes: list[int] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"ASSIZE_BASE_URL": self.url, "ASSIZE_MODEL": "loopback", "ASSIZE_API_KEY": "none"}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def forget(self) -> None:
        self.requests.clear()
        self.sizes.clear()


class Handler(BaseHTTPRequestHandler):
    server: Model
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["content-length"]))
        request = json.loads(raw)
        self.server.requests.append(request)
        self.server.sizes.append(len(raw))
        answer = self.server.script(request)
        message: Json = {"role": "assistant", "content": json.dumps(answer)}
        if isinstance(answer, list):
            functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in answer]
            calls = [{"id": f"call_{i}", "type": "function", "function": f} for i, f in enumerate(functions)]
            message |= {"content": None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": len(raw) // 4, "completion_tokens": 40, "total_tokens": len(raw) // 4 + 40}
        completion = {"id": "r", "object": "chat.completion", "model": "loopback", "choices": [choice], "usage": usage}
        body = json.dumps(completion).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
