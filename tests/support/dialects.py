"""Each provider's documented wire format: where a request keeps its text, and how a reply looks."""

import math
from dataclasses import dataclass


@dataclass
class Said:
    text: str
    finish: str
    version: str
    tokens_in: int
    tokens_out: int
    top: dict | None


def text_of(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def candidates(said):
    return [{"token": token, "logprob": math.log(share)} for token, share in said.top.items()]


class OpenAI:
    """Also Azure, vLLM and llama.cpp."""

    def prompt(self, body):
        return "\n".join(text_of(message["content"]) for message in body["messages"])

    def limit(self, body):
        return body.get("max_completion_tokens") or body.get("max_tokens")

    def reply(self, body, said):
        message = {"role": "assistant", "content": said.text, "refusal": None}
        if said.finish == "refused":
            message |= {"content": None, "refusal": said.text}
        elif said.finish == "filtered":
            message["content"] = None
        reason = {"filtered": "content_filter", "refused": "stop"}.get(said.finish, said.finish)
        choice = {"index": 0, "message": message, "finish_reason": reason, "logprobs": None}
        if said.top and body.get("logprobs"):
            top = [candidate | {"bytes": None} for candidate in candidates(said)]
            choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": said.version,
            "system_fingerprint": "fp_1",
            "choices": [choice],
            "usage": {
                "prompt_tokens": said.tokens_in,
                "completion_tokens": said.tokens_out,
                "total_tokens": said.tokens_in + said.tokens_out,
            },
        }


class Anthropic(OpenAI):
    def prompt(self, body):
        system = [{"content": body["system"]}] if body.get("system") else []
        return super().prompt({"messages": system + body["messages"]})

    def reply(self, body, said):
        reasons = {"stop": "end_turn", "length": "max_tokens", "refused": "refusal"}
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": said.version,
            "content": [{"type": "text", "text": said.text}] if said.text else [],
            "stop_reason": reasons.get(said.finish, said.finish),
            "stop_sequence": None,
            "usage": {"input_tokens": said.tokens_in, "output_tokens": said.tokens_out},
        }


class Gemini:
    def prompt(self, body):
        system = body.get("system_instruction") or body.get("systemInstruction")
        return "\n".join(text_of(turn["parts"]) for turn in [system, *body["contents"]] if turn)

    def limit(self, body):
        config = body.get("generationConfig", {})
        return config.get("max_output_tokens") or config.get("maxOutputTokens")

    def reply(self, body, said):
        reasons = {"stop": "STOP", "length": "MAX_TOKENS", "filtered": "SAFETY"}
        candidate = {"index": 0, "finishReason": reasons.get(said.finish, said.finish)}
        if said.finish != "filtered":
            parts = {"parts": [{"text": said.text}]} if said.text else {}
            candidate["content"] = {"role": "model"} | parts
        if said.top and body.get("generationConfig", {}).get("responseLogprobs"):
            top = [{"token": each["token"], "logProbability": each["logprob"]} for each in candidates(said)]
            candidate["logprobsResult"] = {
                "topCandidates": [{"candidates": top}],
                "chosenCandidates": top[:1],
            }
        return {
            "candidates": [candidate],
            "modelVersion": said.version,
            "usageMetadata": {
                "promptTokenCount": said.tokens_in,
                "candidatesTokenCount": said.tokens_out,
                "totalTokenCount": said.tokens_in + said.tokens_out,
            },
        }


class Ollama(OpenAI):
    def limit(self, body):
        return body.get("options", {}).get("num_predict")

    def reply(self, body, said):
        return {
            "model": said.version,
            "created_at": "2025-01-01T00:00:00Z",
            "message": {"role": "assistant", "content": said.text},
            "done": True,
            "done_reason": said.finish,
            "prompt_eval_count": said.tokens_in,
            "eval_count": said.tokens_out,
        }


class Responses:
    """OpenAI's Responses API."""

    def prompt(self, body):
        return "\n".join(text_of(message["content"]) for message in body["input"])

    def limit(self, body):
        return body.get("max_output_tokens")

    def reply(self, body, said):
        content = [{"type": "output_text", "text": said.text, "annotations": []}]
        message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "status": "completed",
            "model": said.version,
            "output": [message | {"content": content}],
            "usage": {
                "input_tokens": said.tokens_in,
                "output_tokens": said.tokens_out,
                "total_tokens": said.tokens_in + said.tokens_out,
            },
        }


class Service:
    """A user's own JSON service, for `http:` models."""

    def prompt(self, body):
        return "\n".join(value for value in body.values() if isinstance(value, str))

    def limit(self, body):
        return None

    def reply(self, body, said):
        return {"result": [{"label": said.text}]}


DIALECTS = {
    "/chat/completions": OpenAI(),
    "/v1/responses": Responses(),
    "/v1/messages": Anthropic(),
    ":generateContent": Gemini(),
    "/api/chat": Ollama(),
    "/classify": Service(),
}
