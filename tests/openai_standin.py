"""A loopback stand-in for OpenAI's Chat Completions, Moderation, Files and Batch endpoints.

It follows the documented shapes and errors, and knows no rubric: answers come from each request's
JSON schema. On its own: python -m tests.openai_standin --port 8099 --latency 0.4
"""

import json
import random
import re
import threading
import time
import zlib
from contextlib import suppress
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import click
from openai.types.moderation import CategoryScores

HANG_UP = object()


def error(status, message, type="invalid_request_error", code=None, param=None, headers=None):
    body = {"error": {"message": message, "type": type, "param": param, "code": code}}
    return status, body, headers or {}


def completion(content, finish_reason="stop", refusal=None, usage=None):
    if not isinstance(content, str | None):
        content = json.dumps(content)
    message = {"role": "assistant", "content": content, "refusal": refusal}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "stand-in-2027",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10} if usage is None else usage,
    }
    return 200, body, {}


def moderation(texts):
    """Scores that crowd near 0, and are the same for the same text."""
    names = [field.alias or name for name, field in CategoryScores.model_fields.items()]
    results = []
    for text in texts:
        rng = random.Random(text)
        scale = rng.random() ** 5
        scores = {name: scale * rng.random() for name in names}
        flags = {name: score > 0.5 for name, score in scores.items()}
        results += [
            {"flagged": any(flags.values()), "categories": flags, "category_scores": scores}
        ]
    return 200, {"id": "modr-1", "model": "omni-moderation-latest", "results": results}, {}


def item_of(body):
    found = re.search(r"<item>\n(.*)\n</item>", body["messages"][-1]["content"])
    return json.loads(found[1]) if found else {}


def schema_of(body):
    return body["response_format"]["json_schema"]["schema"]


def answer_for(body):
    """An answer that fits the schema, quotes the item, and is the same for the same text."""
    text = list(item_of(body).values() or ["nothing"])[-1]

    def make(schema, seed):
        number = zlib.crc32(f"{seed}{text}".encode()) >> 8
        if "anyOf" in schema:
            return make(schema["anyOf"][0], seed)
        if "enum" in schema:
            return schema["enum"][number % len(schema["enum"])]
        if schema["type"] == "object":
            return {name: make(part, seed + name) for name, part in schema["properties"].items()}
        if schema["type"] == "array":
            return [make(schema["items"], f"{seed}{n}") for n in range(number % 3)]
        return text.split()[number % len(text.split())] if schema["type"] == "string" else 1

    return make(schema_of(body), "")


def breaks_strict_mode(schema):
    if schema.keys() & {"allOf", "not", "if"}:
        return True
    properties = schema.get("properties", {})
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False or schema["required"] != list(properties)
    ):
        return True
    parts = [*properties.values(), *schema.get("anyOf", []), *filter(None, [schema.get("items")])]
    return any(map(breaks_strict_mode, parts))


class StandIn(ThreadingHTTPServer):
    """`script(body)` may return a `completion`, an `error` or HANG_UP; None answers as usual."""

    request_queue_size = 512

    def __init__(self, port=0, latency=0, key=None, keep=True):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency, self.key, self.keep = latency, key, keep
        self.script = lambda body: None
        self.bodies, self.headers, self.files, self.batches = [], [], {}, {}
        self.batch_ending, self.batch_share = "completed", 1  # None keeps a batch in progress
        self.count = self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):  # a client was killed, or timed out
            raise

    def chat(self, body):
        with self.lock:
            self.count += 1
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            self.bodies += [body] * self.keep
        try:
            time.sleep(self.latency)
            return self.refuse(body) or self.script(body) or completion(answer_for(body))
        finally:
            with self.lock:
                self.in_flight -= 1

    def refuse(self, body):
        refused = [name for name, value in body.items() if value is None]
        if body["model"].startswith("gpt-6"):
            thinks = body.get("reasoning_effort") != "none"
            refused += body.keys() & {"max_tokens", "n", "stop", *["temperature"] * thinks}
        if refused:
            message = f"Unsupported parameter: '{refused[0]}'."
            return error(400, message, code="unsupported_parameter", param=refused[0])
        if breaks_strict_mode(schema_of(body)):
            return error(400, "Invalid schema.", param="response_format")
        return None

    def add_file(self, content):
        name = f"file-{time.monotonic_ns()}"
        self.files[name] = content
        return name

    def end_batch(self, batch, status):
        results = {"output_file_id": [], "error_file_id": []}
        lines = [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]
        if status == "failed":
            lines = []
            batch["errors"] = {"data": [{"code": "token_limit_exceeded", "message": "Too many."}]}
        for n, line in enumerate(lines):
            result = {"custom_id": line["custom_id"], "response": None, "error": None}
            code = None
            if n < self.batch_share * len(lines):
                code, body, _ = self.chat(line["body"])
                result["response"] = {"status_code": code, "body": body}
            else:
                result["error"] = {"code": f"batch_{status}", "message": "It was not run."}
            results["output_file_id" if code == 200 else "error_file_id"].insert(0, result)
        for key, rows in results.items():
            content = "".join(json.dumps(row) + "\n" for row in rows).encode()
            batch[key] = self.add_file(content) if rows else None
        batch["status"] = status

    def other(self, method, path, data, content_type):
        match [method, *path.split("?")[0].split("/")[2:]]:
            case ["GET", "count"]:  # for the benchmark
                return 200, {"count": self.count}, {}
            case ["POST", "moderations"]:
                self.bodies += [body := json.loads(data)] * self.keep
                return self.script(body) or moderation(body["input"])
            case ["POST", "files"]:
                form = message_from_bytes(f"Content-Type: {content_type}\n\n".encode() + data)
                [file] = [part for part in form.get_payload() if part.get_filename()]
                return 200, {"id": self.add_file(file.get_payload(decode=True))}, {}
            case ["GET", "files", name, "content"]:
                return 200, self.files[name], {}
            case ["DELETE", "files", name]:
                return 200, {"id": name, "deleted": bool(self.files.pop(name))}, {}
            case ["POST", "batches"]:
                name = f"batch_{len(self.batches)}"
                made = {"id": name, "status": "in_progress", "created_at": int(time.time())}
                self.batches[name] = json.loads(data) | made
                return self.script(self.batches[name]) or (200, self.batches[name], {})
            case ["GET", "batches"]:
                newest_first = [] if "after=" in path else list(self.batches.values())[::-1]
                return 200, {"object": "list", "data": newest_first, "has_more": False}, {}
            case ["GET", "batches", name]:
                batch = self.batches[name]
                if batch["status"] == "cancelling":
                    self.end_batch(batch, "cancelled")
                elif batch["status"] == "in_progress" and self.batch_ending:
                    self.end_batch(batch, self.batch_ending)
                return 200, batch, {}
            case ["POST", "batches", name, "cancel"]:
                self.batches[name]["status"] = "cancelling"
                return 200, self.batches[name], {}
        return error(404, "No such endpoint.")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        server = self.server
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.headers += [{k.title(): v for k, v in self.headers.items()}] * server.keep
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if server.key and given != server.key:
            reply = error(401, f"Incorrect API key provided: {given}.", code="invalid_api_key")
        elif self.path == "/v1/chat/completions":
            reply = server.chat(json.loads(data))
        else:
            reply = server.other(self.command, self.path, data, self.headers["Content-Type"])
        if reply is HANG_UP:
            self.close_connection = True
            return
        status, body, headers = reply
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = respond

    def log_message(self, *details):
        pass


@click.command(help=__doc__)
@click.option("--port", default=0)
@click.option("--latency", default=0.0, help="Seconds for each answer.")
def main(port, latency):
    server = StandIn(port, latency, keep=False)
    click.echo(server.url)
    server.serve_forever()


if __name__ == "__main__":
    main()
