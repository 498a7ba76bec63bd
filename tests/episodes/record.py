"""Records `samples/`: one scripted agent, as Inspect and two OpenTelemetry instrumentations of the OpenAI SDK log it.

Run it where these are installed: inspect-ai, openai, openinference-instrumentation-openai,
opentelemetry-instrumentation-openai-v2, opentelemetry-util-genai 0.4b0, opentelemetry-sdk and
opentelemetry-exporter-otlp-proto-common.
"""

import json
import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
POLICY = "Look a booking up before you cancel it."
PLANS = {
    "Cancel booking QX41.": [("get_booking", "QX41"), ("cancel_booking", "QX41")],
    "Cancel my trip to Oslo.": [("cancel_booking", "ZZ99"), ("cancel_booking", "ZZ99")],
}
SCHEMA = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
TOOLS = [{"type": "function", "function": {"name": n, "parameters": SCHEMA}} for n in ("get_booking", "cancel_booking")]


def result_of(code):
    return '{"status": "ok"}' if code == "QX41" else "Error: not found"


def next_turn(messages):
    plan, done = PLANS[messages[1]["content"]], sum(each["role"] == "tool" for each in messages)
    if done == len(plan):
        return {"role": "assistant", "content": "It is cancelled."}
    function = {"name": plan[done][0], "arguments": json.dumps({"code": plan[done][1]})}
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": f"c{done}", "type": "function", "function": function}],
    }


def episode(request, ask=next_turn):
    """The messages of one run, in OpenAI's shape."""
    messages = [{"role": "system", "content": POLICY}, {"role": "user", "content": request}]
    while calls := (turn := ask(messages)).get("tool_calls"):
        code = json.loads(calls[0]["function"]["arguments"])["code"]
        messages += [turn, {"role": "tool", "tool_call_id": calls[0]["id"], "content": result_of(code)}]
    return [*messages, turn]


class Agent(BaseHTTPRequestHandler):
    def do_POST(self):
        turn = next_turn(json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"])
        choice = {"index": 0, "message": turn, "finish_reason": "tool_calls" if "tool_calls" in turn else "stop"}
        usage = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12}
        answer = {
            "id": "r",
            "object": "chat.completion",
            "created": 0,
            "model": "m",
            "choices": [choice],
            "usage": usage,
        }
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


def record_spans(url, name, instrumentor):
    from google.protobuf.json_format import MessageToJson
    from openai import OpenAI
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    instrumentor.instrument(tracer_provider=provider)
    create = OpenAI(base_url=url, api_key="none").chat.completions.create
    for number, request in enumerate(PLANS):
        with provider.get_tracer("desk").start_as_current_span("run", attributes={"task_id": number}):
            episode(request, lambda turns: create(model="m", messages=turns, tools=TOOLS).choices[0].message.to_dict())
    instrumentor.uninstrument()
    (SAMPLES / name).write_text(MessageToJson(encode_spans(exporter.get_finished_spans()), indent=None) + "\n")


def record_inspect(url):
    import inspect_ai
    from inspect_ai import dataset, scorer, solver, tool

    def defined(name):
        async def run(code: str) -> str:
            if result_of(code).startswith("Error"):
                raise tool.ToolError(result_of(code))
            return result_of(code)

        return tool.ToolDef(run, name, "A tool.", {"code": "The booking."})

    @scorer.scorer(metrics=[])
    def outcome():
        async def score(state, target):
            return scorer.Score(value="C" if "QX41" in state.input_text else "I")

        return score

    tools = [defined(each["function"]["name"]) for each in TOOLS]
    steps = [solver.system_message(POLICY), solver.use_tools(tools), solver.generate()]
    task = inspect_ai.Task([dataset.Sample(each) for each in PLANS], solver=steps, scorer=outcome(), epochs=2)
    os.environ["DESK_API_KEY"] = "none"
    (log,) = inspect_ai.eval(task, "openai-api/desk/m", url, display="none")
    left_out = {"samples": {"__all__": {"events"}}, "eval": {"task_file", "revision", "model_base_url"}}
    (SAMPLES / "inspect.json").write_text(log.model_dump_json(exclude=left_out, exclude_none=True) + "\n")


def main():
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
    from openinference.instrumentation.openai import OpenAIInstrumentor as OpenInference
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor as GenAI

    server = HTTPServer(("127.0.0.1", 0), Agent)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    os.chdir(tempfile.mkdtemp())
    record_spans(url, "openinference.json", OpenInference())
    record_spans(url, "genai.json", GenAI())
    record_inspect(url)


if __name__ == "__main__":
    main()
