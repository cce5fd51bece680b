"""Mocks of the four model APIs that the harnesses speak."""

import http.server
import json
import socketserver
import time
import uuid
from collections.abc import Iterator

from .script import REFUSAL, THINKING_SECONDS, Call, Fail, Json, Reply, Say, Script, Tool

TOPIC = "Tidy the parser"
ERROR_KINDS = {400: "invalid_request_error", 401: "authentication_error", 503: "api_error"}


class Server(socketserver.ThreadingTCPServer):
    """`HTTPServer` would look up its own host name, which can take half a minute on macOS."""

    daemon_threads = True

    def __init__(self, api: type["Api"], script: Script) -> None:
        super().__init__(("127.0.0.1", 0), api)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def handle_error(self, *_: object) -> None:
        """An interrupted turn drops its connection."""


class Api(http.server.BaseHTTPRequestHandler):
    """It is also the harness's proxy, and refuses whatever is meant for another host."""

    server: Server
    endpoint: str

    def side_reply(self, request: Json) -> Reply | None:
        """The answer to a request that is no part of the conversation, such as for its name."""
        raise NotImplementedError

    def conversation(self, request: Json) -> Iterator[str | None]:
        raise NotImplementedError

    def say(self, pieces: Iterator[str]) -> None:
        raise NotImplementedError

    def call(self, tools: list[Tool], preamble: str) -> None:
        raise NotImplementedError

    def do_CONNECT(self) -> None:
        self.send_error(403)

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.startswith("/") or not self.path.partition("?")[0].endswith(self.endpoint):
            self.answer_other_path()
            return
        request, script = json.loads(body), self.server.script
        script.requests.append(request)
        side_reply = script.override or self.side_reply(request)
        self.send_reply(side_reply or script.reply(self.conversation(request)))

    def answer_other_path(self) -> None:
        self.send_error(404)

    def send_reply(self, reply: Reply) -> None:
        match reply:
            case Say():
                self.begin(200, "text/event-stream")
                self.say(paced(reply))
            case Call(tools, preamble):
                time.sleep(THINKING_SECONDS)
                self.begin(200, "text/event-stream")
                self.call(tools, preamble)
            case Fail(status, seconds):
                time.sleep(seconds)
                error = {"code": status, "type": ERROR_KINDS[status], "message": REFUSAL}
                self.send_json({"type": "error", "error": error}, status)

    def begin(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def send_json(self, value: Json, status: int = 200) -> None:
        self.begin(status, "application/json")
        self.wfile.write(json.dumps(value).encode())

    def send_data(self, value: Json) -> None:
        self.wfile.write(f"data: {json.dumps(value)}\n\n".encode())

    def send_event(self, kind: str, **fields: object) -> None:
        self.wfile.write(f"event: {kind}\n".encode())
        self.send_data({"type": kind, **fields})

    def log_message(self, format: str, *args: object) -> None:
        pass


def paced(reply: Say) -> Iterator[str]:
    lines = reply.text.splitlines(keepends=True)
    for line in lines:
        time.sleep(reply.seconds / len(lines))
        yield line


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


class AnthropicMessages(Api):
    endpoint = "/v1/messages"

    def side_reply(self, request: Json) -> Say | None:
        topic = json.dumps({"isNewTopic": True, "title": TOPIC})
        return None if request.get("tools") else Say(topic, seconds=0)

    def conversation(self, request: Json) -> Iterator[str | None]:
        for message in request["messages"]:
            if message["role"] != "user":
                continue
            if isinstance(content := message["content"], str):
                yield content
            else:
                yield from (None if b["type"] == "tool_result" else b.get("text") for b in content)

    def say(self, pieces: Iterator[str]) -> None:
        self.stream([self.text_block(pieces)], "end_turn")

    def text_block(self, pieces: Iterator[str]) -> tuple[Json, Iterator[Json]]:
        deltas = ({"type": "text_delta", "text": piece} for piece in pieces)
        return {"type": "text", "text": ""}, deltas

    def call(self, tools: list[Tool], preamble: str) -> None:
        def block(tool: Tool) -> tuple[Json, Iterator[Json]]:
            start = {"type": "tool_use", "id": new_id("toolu"), "name": tool.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(tool.arguments)}
            return start, iter([delta])

        text = [self.text_block(iter([preamble]))] if preamble else []
        self.stream(text + [block(tool) for tool in tools], "tool_use")

    def stream(self, blocks: list[tuple[Json, Iterator[Json]]], stop_reason: str) -> None:
        usage = {"input_tokens": 10, "output_tokens": 10}
        message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "mock"}
        self.send_event("message_start", message=message | {"content": [], "usage": usage})
        for index, (start, deltas) in enumerate(blocks):
            self.send_event("content_block_start", index=index, content_block=start)
            for delta in deltas:
                self.send_event("content_block_delta", index=index, delta=delta)
            self.send_event("content_block_stop", index=index)
        self.send_event("message_delta", delta={"stop_reason": stop_reason}, usage=usage)
        self.send_event("message_stop")


class OpenAiResponses(Api):
    endpoint = "/v1/responses"

    def side_reply(self, request: Json) -> Say | None:
        wants_json = (request.get("text") or {}).get("format")
        return Say(json.dumps({"title": TOPIC}), seconds=0) if wants_json else None

    def conversation(self, request: Json) -> Iterator[str | None]:
        for item in request["input"]:
            if item.get("type") == "function_call_output":
                yield None
            elif item.get("role") == "user":
                yield json.dumps(item["content"])

    def say(self, pieces: Iterator[str]) -> None:
        response = {"id": new_id("resp")}
        self.send_event("response.created", response=response)
        self.send_message(pieces)
        self.send_event("response.completed", response=response)

    def send_message(self, pieces: Iterator[str]) -> None:
        item: Json = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": []}
        text = ""
        self.send_event("response.output_item.added", item=item)
        for piece in pieces:
            self.send_event("response.output_text.delta", item_id=item["id"], delta=piece)
            text += piece
        item["content"] = [{"type": "output_text", "text": text}]
        self.send_event("response.output_item.done", item=item)

    def call(self, tools: list[Tool], preamble: str) -> None:
        response = {"id": new_id("resp")}
        self.send_event("response.created", response=response)
        if preamble:
            self.send_message(iter([preamble]))
        for tool in tools:
            item = {"type": "function_call", "id": new_id("fc"), "call_id": new_id("call")}
            item |= {"name": tool.name, "arguments": json.dumps(tool.arguments)}
            item |= {"namespace": tool.namespace} if tool.namespace else {}
            self.send_event("response.output_item.done", item=item)
        self.send_event("response.completed", response=response)


class OpenAiChat(Api):
    endpoint = "/chat/completions"

    def side_reply(self, request: Json) -> Reply | None:
        return None if request.get("tools") else Say(TOPIC, seconds=0)

    def conversation(self, request: Json) -> Iterator[str | None]:
        for message in request["messages"]:
            if message["role"] in ("user", "tool"):
                yield json.dumps(message["content"]) if message["role"] == "user" else None

    def say(self, pieces: Iterator[str]) -> None:
        self.stream(({"content": piece} for piece in pieces), "stop")

    def call(self, tools: list[Tool], preamble: str) -> None:
        functions = [{"name": t.name, "arguments": json.dumps(t.arguments)} for t in tools]
        calls = [
            {"index": index, "id": new_id("call"), "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]
        self.stream(iter([{"content": preamble}, {"tool_calls": calls}]), "tool_calls")

    def stream(self, deltas: Iterator[Json], reason: str) -> None:
        def send(delta: Json, reason: str | None, **rest: object) -> None:
            chunk = {"id": "mock", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
            choice = {"index": 0, "delta": delta, "finish_reason": reason}
            self.send_data({**chunk, "choices": [choice], **rest})

        for delta in deltas:
            send({"role": "assistant"} | delta, None)
        send({}, reason, usage={"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15})
        self.wfile.write(b"data: [DONE]\n\n")


class GeminiContent(Api):
    endpoint = ":streamGenerateContent"

    def answer_other_path(self) -> None:
        """Side requests are not streamed."""
        override = self.server.script.override
        text = "".join(paced(override)) if isinstance(override, Say) else "{}"
        self.send_json(candidate([{"text": text}], finishReason="STOP") | {"totalTokens": 1})

    def side_reply(self, request: Json) -> Say | None:
        return None

    def conversation(self, request: Json) -> Iterator[str | None]:
        for content in request["contents"]:
            for part in content["parts"] if content["role"] == "user" else []:
                yield None if "functionResponse" in part else part.get("text", "")

    def say(self, pieces: Iterator[str]) -> None:
        for piece in pieces:
            self.send_data(candidate([{"text": piece}]))
        self.send_data(candidate([{"text": ""}], finishReason="STOP"))

    def call(self, tools: list[Tool], preamble: str) -> None:
        if preamble:
            self.send_data(candidate([{"text": preamble}]))
        calls = [{"functionCall": {"name": tool.name, "args": tool.arguments}} for tool in tools]
        self.send_data(candidate(calls, finishReason="STOP"))


def candidate(parts: list[Json], **rest: object) -> Json:
    return {"candidates": [{"content": {"role": "model", "parts": parts}, **rest}]}
