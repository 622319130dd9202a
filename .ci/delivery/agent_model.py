"""A scripted model on loopback, in the wires of Claude Code, Codex and Gemini CLI. As a proxy it refuses everything."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Shell:
    """A turn in which the model calls the agent's shell tool."""

    command: str


class UsageLimit:
    """A turn that the provider refuses, as it does when a subscription is used up."""


Turn = str | Shell | UsageLimit


def anthropic(turn: str | Shell, number: int) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": turn}
    if isinstance(turn, Shell):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": turn.command})}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    stop = "tool_use" if isinstance(turn, Shell) else "end_turn"
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(turn: str | Shell, number: int) -> list[Json]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    if isinstance(turn, Shell):
        arguments = json.dumps({"cmd": turn.command})
        item = {"type": "function_call", "call_id": f"call_{number}", "name": "exec_command", "arguments": arguments}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def gemini(turn: str | Shell, number: int) -> list[Json]:
    part: Json = {"text": turn}
    if isinstance(turn, Shell):
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": turn.command}}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"responseId": f"resp_{number}", "candidates": [candidate]}]


WIRES = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini}
QUOTA = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
LIMIT = {
    "code": 429,
    "type": "usage_limit_reached",
    "status": "RESOURCE_EXHAUSTED",
    "message": "no",
    "details": [QUOTA],
}


class AgentModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns: list[Turn] = []
        self.requests: list[Json] = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def play(self, *turns: Turn) -> None:
        """The last turn repeats."""
        self.turns, self.requests = list(turns), []


class Handler(BaseHTTPRequestHandler):
    server: AgentModel

    def send(self, status: int, body: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body.encode()))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in WIRES.items() if path.startswith("/") and path.endswith(ending)), None)
        if wire is None or self.command != "POST":
            return self.send(403, "{}", {})
        number = len(self.server.requests)
        self.server.requests.append(json.loads(body))
        turn = self.server.turns[min(number, len(self.server.turns) - 1)]
        if isinstance(turn, UsageLimit):
            headers = {"Content-Type": "application/json", "x-should-retry": "false"}
            return self.send(429, json.dumps({"type": "error", "error": LIMIT}), headers)
        named = ((f"event: {event['type']}\n" if "type" in event else "", event) for event in wire(turn, number))
        stream = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in named)
        return self.send(200, stream, {"Content-Type": "text/event-stream"})

    do_GET = do_HEAD = do_POST = do_CONNECT = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass
