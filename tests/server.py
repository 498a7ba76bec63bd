"""A scripted model on loopback, in the OpenAI and Anthropic protocols."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import log


def arithmetic(prompt):
    """The right answer to "What is A + B?" and its like, or None."""
    found = re.search(r"(-?\d+) ([-+*]) (-?\d+)\?", prompt)
    if not found:
        return None
    a, b = int(found[1]), int(found[3])
    return {"+": a + b, "-": a - b, "*": a * b}[found[2]]


def drops_minus(call):
    """The default model: right, except that it drops a minus sign."""
    answer = arithmetic(call.prompt)
    return "I cannot answer that." if answer is None else f"The answer is {abs(answer)}."


def flawless(call):
    return f"The answer is {arithmetic(call.prompt)}."


def in_turn(*answers):
    """A model that gives these answers first, and is flawless afterwards."""
    waiting = list(answers)
    return lambda call: waiting.pop(0) if waiting else flawless(call)


@dataclass(frozen=True)
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body.get("messages", self.body.get("input"))[-1]["content"]

    @property
    def system(self):
        return self.body.get("system") or "".join(m["content"] for m in self.body["messages"] if m["role"] == "system")


@dataclass(frozen=True)
class Said:
    """A reply that is more than its text. With `confidence`, logprobs are given when asked for."""

    text: str
    cut: bool = False
    confidence: float | None = None


@dataclass(frozen=True)
class Raw:
    """Any HTTP response. A status of 0 drops the connection, and `drip` is the wait before each byte."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    drip: float = 0.0


def refusal(status, message, headers=None):
    return Raw(status, {"error": {"message": message}}, headers or {})


def streamed(*events):
    """Server-sent events. Anthropic's and the Responses API's are named after their type."""
    named = (
        (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n" for each in events
    )
    return Raw(200, "".join(named), {"content-type": "text/event-stream"})


def _wrapped(call, said):
    path = call.path.partition("?")[0]
    if path.endswith("/responses"):
        message = {"type": "message", "content": [{"type": "output_text", "text": said.text}]}
        ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return {"output": [message], "status": "completed"} | (ending if said.cut else {})
    if path.endswith(("/messages", "/invoke", "-stream", "Predict")):
        return {
            "content": [{"type": "text", "text": said.text}],
            "stop_reason": "max_tokens" if said.cut else "end_turn",
            "usage": {"input_tokens": 10 + len(call.prompt) // 4, "output_tokens": 5},
        }
    choice = {"message": {"role": "assistant", "content": said.text}, "finish_reason": "length" if said.cut else "stop"}
    if said.confidence and call.body.get("logprobs"):
        top = [{"token": "a", "logprob": log(said.confidence)}, {"token": "b", "logprob": log(1 - said.confidence)}]
        tokens = re.findall(r"\s*\S+", said.text)
        choice["logprobs"] = {"content": [{**top[0], "token": token, "top_logprobs": top} for token in tokens]}
    return {"choices": [choice], "usage": {"prompt_tokens": 10 + len(call.prompt) // 4, "completion_tokens": 5}}


class Server(ThreadingHTTPServer):
    """`script` takes a Call and gives a string, a Said or a Raw. `calls` holds every request."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, script=drops_minus, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script, self.calls, self.latency = script, [], 0.0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    def flags(self, name="m", role="", protocol="openai"):
        """The command-line options that name this server, as the target or in a helper's role."""
        url = f"{self.url}/v1" if protocol == "openai" else self.url
        return [f"--{role or 'model'}", f"{protocol}/{name}", f"--{role}-base-url" if role else "--base-url", url]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose here."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.calls.append(call)
        time.sleep(self.server.latency)
        answer = self.server.script(call)
        if not isinstance(answer, Raw):
            answer = Raw(200, _wrapped(call, Said(answer) if isinstance(answer, str) else answer))
        if not answer.status:
            self.close_connection = True
            return
        text = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        payload = text if isinstance(text, bytes) else text.encode()
        self.send_response(answer.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(payload),
            **answer.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [bytes([byte]) for byte in payload] if answer.drip else [payload]:
            time.sleep(answer.drip)
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass
