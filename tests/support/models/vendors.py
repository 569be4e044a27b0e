"""Each vendor's official client, and a loopback server that answers it in that vendor's format.

The server's replies are written out here, and owe nothing to our codecs. Each thinks, says a
sentence and calls the tool `tap`. Each client sends a picture, and keeps a chat with tool answers.
"""

import base64
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

THOUGHT, WORDS, ARGUMENTS = "It is there.", "Tapping Display.", {"x": 120, "y": 340}
WRITTEN = json.dumps(ARGUMENTS)
SYSTEM = "You drive a phone."
SCHEMA = {"type": "object", "properties": {"x": {"type": "integer"}, "y": {"type": "integer"}}}
FUNCTION = {"name": "tap", "description": "Tap a point", "parameters": SCHEMA}


@dataclass
class Understood:
    """What an agent took from a reply."""

    words: str
    arguments: dict | None


def halves(text):
    return text[:5], text[5:]


def events(*each, named=False):
    return "text/event-stream", "".join(
        (f"event: {x['type']}\n" if named else "") + f"data: {json.dumps(x)}\n\n" for x in each
    )


def whole(body):
    return "application/json", json.dumps(body)


def in_base64(picture):
    return base64.b64encode(picture).decode()


class Vendor:
    """`ask` takes one turn of the chat."""

    def __init__(self, root, stream, timeout=30):
        self.stream, self.chat = stream, []
        self.client = self.connect(root, timeout)


class OpenAIChat(Vendor):
    path, key_header = "/v1/chat/completions", "Authorization"

    def connect(self, root, timeout):
        import openai

        return openai.OpenAI(base_url=f"{root}/v1", api_key="none", max_retries=0, timeout=timeout)

    def ask(self, text, picture):
        address = {"url": f"data:image/png;base64,{in_base64(picture)}"}
        parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": address}]
        self.chat.append({"role": "user", "content": parts})
        fields = {"model": "small", "tools": [{"type": "function", "function": FUNCTION}]}
        fields["messages"] = [{"role": "developer", "content": SYSTEM}, *self.chat]
        if self.stream:
            from openai.lib.streaming.chat import ChatCompletionStreamState

            state = ChatCompletionStreamState()
            for chunk in self.client.chat.completions.create(**fields, stream=True):
                state.handle_chunk(chunk)
            message = state.get_final_completion().choices[0].message
        else:
            message = self.client.chat.completions.create(**fields).choices[0].message
        self.chat.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls or ():
            self.chat.append({"role": "tool", "tool_call_id": call.id, "content": "Tapped."})
            return Understood(message.content, json.loads(call.function.arguments))
        return Understood(message.content, None)

    @staticmethod
    def answer(path, body):
        envelope = {"id": "chatcmpl-7", "created": 1, "model": "small"}
        usage = {"prompt_tokens": 90, "completion_tokens": 12, "total_tokens": 102}
        call = {"id": "the-call", "type": "function", "function": {"name": "tap", "arguments": ""}}
        if not body.get("stream"):
            call["function"]["arguments"] = WRITTEN
            message = {"role": "assistant", "content": WORDS, "reasoning_content": THOUGHT}
            choice = {"index": 0, "message": message | {"tool_calls": [call]}}
            choices = [choice | {"finish_reason": "tool_calls"}]
            return whole(
                envelope | {"object": "chat.completion", "choices": choices, "usage": usage}
            )
        deltas = [{"role": "assistant"}, *({"reasoning_content": x} for x in halves(THOUGHT))]
        deltas += [*({"content": x} for x in halves(WORDS)), {"tool_calls": [call | {"index": 0}]}]
        deltas += [
            {"tool_calls": [{"index": 0, "function": {"arguments": x}}]} for x in halves(WRITTEN)
        ]
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": "tool_calls"})
        envelope["object"] = "chat.completion.chunk"
        chunks = [envelope | {"choices": [choice]} for choice in choices]
        kind, text = events(*chunks, envelope | {"choices": [], "usage": usage})
        return kind, text + "data: [DONE]\n\n"


class OpenAIResponses(OpenAIChat):
    path = "/v1/responses"

    def ask(self, text, picture):
        image = {"type": "input_image", "image_url": f"data:image/png;base64,{in_base64(picture)}"}
        self.chat.append({"role": "user", "content": [{"type": "input_text", "text": text}, image]})
        fields = {"model": "small", "instructions": SYSTEM, "input": self.chat}
        fields["tools"] = [{"type": "function", **FUNCTION}]
        if self.stream:
            with self.client.responses.stream(**fields) as stream:
                heard = [x.delta for x in stream if x.type == "response.output_text.delta"]
                response = stream.get_final_response()
            assert "".join(heard) == response.output_text
        else:
            response = self.client.responses.create(**fields)
        self.chat += [x.model_dump(exclude_none=True, warnings=False) for x in response.output]
        for call in (item for item in response.output if item.type == "function_call"):
            answer = {"call_id": call.call_id, "output": "Tapped."}
            self.chat.append({"type": "function_call_output", **answer})
            return Understood(response.output_text, json.loads(call.arguments))
        return Understood(response.output_text, None)

    @staticmethod
    def answer(path, body):
        part = {"type": "output_text", "text": WORDS, "annotations": []}
        summary = [{"type": "summary_text", "text": THOUGHT}]
        thought = {
            "type": "reasoning",
            "id": "rs_1",
            "summary": summary,
            "encrypted_content": "sealed",
        }
        message = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
        call = {"type": "function_call", "id": "fc_1", "call_id": "the-call", "name": "tap"}
        response = {"id": "resp_7", "object": "response", "created_at": 1, "model": "small"}
        done = response | {"status": "completed", "error": None}
        done |= {"output": [thought, message, call | {"arguments": WRITTEN}]}
        done["usage"] = {"input_tokens": 90, "output_tokens": 12, "total_tokens": 102}
        if not body.get("stream"):
            return whole(done)
        text = {"output_index": 1, "item_id": "msg_1", "content_index": 0, "logprobs": []}
        thinking = {"output_index": 0, "item_id": "rs_1", "summary_index": 0}
        told = [
            ("created", {"response": response | {"status": "in_progress", "output": []}}),
            ("output_item.added", {"output_index": 0, "item": thought | {"summary": []}}),
            ("reasoning_summary_part.added", thinking | {"part": summary[0] | {"text": ""}}),
            *(("reasoning_summary_text.delta", thinking | {"delta": x}) for x in halves(THOUGHT)),
            ("output_item.done", {"output_index": 0, "item": thought}),
            ("output_item.added", {"output_index": 1, "item": message | {"content": []}}),
            ("content_part.added", text | {"part": part | {"text": ""}}),
            *(("output_text.delta", text | {"delta": x}) for x in halves(WORDS)),
            ("output_item.done", {"output_index": 1, "item": message}),
            ("output_item.added", {"output_index": 2, "item": call | {"arguments": ""}}),
            (
                "function_call_arguments.delta",
                {"output_index": 2, "item_id": "fc_1", "delta": WRITTEN},
            ),
            ("output_item.done", {"output_index": 2, "item": done["output"][2]}),
            ("completed", {"response": done}),
        ]
        numbered = (
            {"type": f"response.{kind}", "sequence_number": n, **fields}
            for n, (kind, fields) in enumerate(told)
        )
        return events(*numbered, named=True)


class Anthropic(Vendor):
    path, key_header = "/v1/messages", "x-api-key"

    def connect(self, root, timeout):
        import anthropic

        return anthropic.Anthropic(base_url=root, api_key="none", max_retries=0, timeout=timeout)

    def ask(self, text, picture):
        source = {"type": "base64", "media_type": "image/png", "data": in_base64(picture)}
        if not self.chat or self.chat[-1]["role"] != "user":
            self.chat.append({"role": "user", "content": []})
        self.chat[-1]["content"] += [
            {"type": "text", "text": text},
            {"type": "image", "source": source},
        ]
        fields = {"model": "small", "max_tokens": 500, "system": SYSTEM, "messages": self.chat}
        fields["tools"] = [{"name": "tap", "description": "Tap a point", "input_schema": SCHEMA}]
        if self.stream:
            with self.client.messages.stream(**fields) as stream:
                blocks = stream.get_final_message().content
        else:
            blocks = self.client.messages.create(**fields).content
        content = [block.model_dump(exclude_none=True) for block in blocks]
        self.chat.append({"role": "assistant", "content": content})
        words = "".join(block.text for block in blocks if block.type == "text")
        for call in (block for block in blocks if block.type == "tool_use"):
            result = {"type": "tool_result", "tool_use_id": call.id, "content": "Tapped."}
            self.chat.append({"role": "user", "content": [result]})
            return Understood(words, call.input)
        return Understood(words, None)

    @staticmethod
    def answer(path, body):
        message = {"id": "msg_7", "type": "message", "role": "assistant", "model": "small"}
        thought = {"type": "thinking", "thinking": THOUGHT, "signature": "sealed"}
        call = {"type": "tool_use", "id": "the-call", "name": "tap", "input": ARGUMENTS}
        usage, ended = {"input_tokens": 90, "output_tokens": 12}, {"stop_reason": "tool_use"}
        if not body.get("stream"):
            content = [thought, {"type": "text", "text": WORDS}, call]
            return whole(message | ended | {"content": content, "usage": usage})

        def block(index, start, *deltas):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": x} for x in deltas)
            yield {"type": "content_block_stop", "index": index}

        begun = message | {
            "content": [],
            "stop_reason": None,
            "usage": usage | {"output_tokens": 1},
        }
        thinking = [{"type": "thinking_delta", "thinking": x} for x in halves(THOUGHT)]
        thinking.append({"type": "signature_delta", "signature": "sealed"})
        words = ({"type": "text_delta", "text": x} for x in halves(WORDS))
        arguments = ({"type": "input_json_delta", "partial_json": x} for x in halves(WRITTEN))
        return events(
            {"type": "message_start", "message": begun},
            {"type": "ping"},
            *block(0, {"type": "thinking", "thinking": "", "signature": ""}, *thinking),
            *block(1, {"type": "text", "text": ""}, *words),
            *block(2, call | {"input": {}}, *arguments),
            {"type": "message_delta", "delta": ended, "usage": {"output_tokens": 12}},
            {"type": "message_stop"},
            named=True,
        )


class Gemini(Vendor):
    path, key_header = ("/v1/models/", "/v1beta/models/"), "x-goog-api-key"

    def connect(self, root, timeout):
        from google import genai

        options = {"base_url": root, "timeout": int(1000 * timeout)}
        return genai.Client(api_key="none", vertexai=False, http_options=options)

    def ask(self, text, picture):
        from google.genai import types

        image = types.Part.from_bytes(data=picture, mime_type="image/png")
        self.chat.append(types.Content(role="user", parts=[types.Part(text=text), image]))
        config = {"system_instruction": SYSTEM, "tools": [{"function_declarations": [FUNCTION]}]}
        fields = {"model": "small", "contents": self.chat, "config": config}
        models = self.client.models
        got = (
            models.generate_content_stream(**fields)
            if self.stream
            else [models.generate_content(**fields)]
        )
        parts = [part for each in got for part in each.candidates[0].content.parts]
        self.chat.append(types.Content(role="model", parts=parts))
        words = "".join(part.text for part in parts if part.text and not part.thought)
        for call in (part.function_call for part in parts if part.function_call):
            answer = types.FunctionResponse(id=call.id, name="tap", response={"result": "Tapped."})
            self.chat.append(
                types.Content(role="user", parts=[types.Part(function_response=answer)])
            )
            return Understood(words, call.args)
        return Understood(words, None)

    @staticmethod
    def answer(path, body):
        def chunk(*parts, **more):
            candidate = {"content": {"role": "model", "parts": list(parts)}, "index": 0, **more}
            usage = {"promptTokenCount": 90, "candidatesTokenCount": 12}
            return {"candidates": [candidate], "usageMetadata": usage, "responseId": "r7"}

        call = {"functionCall": {"id": "the-call", "name": "tap", "args": ARGUMENTS}}
        call["thoughtSignature"] = "sealedAB"
        if "streamGenerateContent" not in path:
            thought = {"text": THOUGHT, "thought": True}
            return whole(chunk(thought, {"text": WORDS}, call, finishReason="STOP"))
        thinking = (chunk({"text": x, "thought": True}) for x in halves(THOUGHT))
        words = (chunk({"text": x}) for x in halves(WORDS))
        kind, text = events(*thinking, *words, chunk(call, finishReason="STOP"))
        return kind, text.replace("\n", "\r\n")


class Ollama(Vendor):
    path, key_header = "/api/chat", "Authorization"

    def connect(self, root, timeout):
        import ollama

        return ollama.Client(host=root, timeout=timeout)

    def ask(self, text, picture):
        self.chat.append({"role": "user", "content": text, "images": [picture]})
        messages = [{"role": "system", "content": SYSTEM}, *self.chat]
        tools = [{"type": "function", "function": FUNCTION}]
        got = self.client.chat("small", messages, tools=tools, stream=self.stream)
        said = [each.message for each in (got if self.stream else [got])]
        words = "".join(each.content for each in said)
        calls = [call for each in said for call in each.tool_calls or ()]
        self.chat.append({"role": "assistant", "content": words, "tool_calls": calls})
        self.chat += [{"role": "tool", "tool_name": "tap", "content": "Tapped."} for _ in calls]
        return Understood(words, dict(calls[0].function.arguments) if calls else None)

    @staticmethod
    def answer(path, body):
        def line(done=False, **fields):
            ended = {"done_reason": "stop", "prompt_eval_count": 90, "eval_count": 12}
            message = {"role": "assistant", "content": "", **fields}
            return {"model": "small", "message": message, "done": done, **(ended if done else {})}

        calls = [{"function": {"name": "tap", "arguments": ARGUMENTS}}]
        if not body.get("stream", True):
            return whole(line(True, content=WORDS, thinking=THOUGHT, tool_calls=calls))
        lines = [
            *(line(thinking=x) for x in halves(THOUGHT)),
            *(line(content=x) for x in halves(WORDS)),
        ]
        lines += [line(tool_calls=calls), line(True)]
        return "application/x-ndjson", "".join(json.dumps(each) + "\n" for each in lines)


VENDORS = {
    "chat": OpenAIChat,
    "responses": OpenAIResponses,
    "anthropic": Anthropic,
    "gemini": Gemini,
    "ollama": Ollama,
}


class VendorServer(ThreadingHTTPServer):
    """Speaks one API, under `prefix`. `calls` holds each one's path, headers and body."""

    def __init__(self, vendor, prefix=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.vendor, self.prefix, self.calls = vendor, prefix, []
        self.root = f"http://127.0.0.1:{self.server_address[1]}{prefix}"
        self.url = f"{self.root}/v1" if issubclass(vendor, OpenAIChat) else self.root
        """As its own client would be given it."""

    @property
    def bodies(self):
        return [body for _, _, body in self.calls]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        within = (
            self.path.removeprefix(server.prefix) if self.path.startswith(server.prefix) else ""
        )
        if not within.startswith(server.vendor.path):
            self.send_error(404)
            return
        server.calls.append((self.path, self.headers, body))
        kind, text = server.vendor.answer(self.path, body)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
