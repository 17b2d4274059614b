"""The Chat Completions API, which OpenCode and Aider share."""

import json

from support.agents.agent import Agent
from support.agents.steps import Say


class ChatAgent(Agent):
    endpoint = "/v1/chat/completions"

    def history(self, request):
        return request["messages"]

    def respond(self, request, move, number):
        if request.get("stream"):
            return self.stream(move, number)
        choice = {"index": 0, "message": _message(move, number), "finish_reason": _reason(move)}
        return _head(number, "chat.completion") | {"choices": [choice], "usage": _usage(move)}

    def stream(self, move, number):
        head = _head(number, "chat.completion.chunk")
        last = {"index": 0, "delta": {}, "finish_reason": _reason(move)}
        return [
            head | {"choices": [{"index": 0, "delta": _message(move, number)}]},
            head | {"choices": [last], "usage": _usage(move)},
            "[DONE]",
        ]


def _head(number, kind):
    return {"id": f"chat_{number}", "object": kind, "created": 1, "model": "scripted"}


def _message(move, number):
    if isinstance(move, Say):
        return {"role": "assistant", "content": move.text}
    function = {"name": move.tool, "arguments": json.dumps(move.input)}
    call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
    return {"role": "assistant", "tool_calls": [call]}


def _reason(move):
    return "stop" if isinstance(move, Say) else "tool_calls"


def _usage(move):
    return {"prompt_tokens": move.tokens, "completion_tokens": 10, "total_tokens": move.tokens + 10}
