"""A model server that plays a script and keeps every request."""

import json
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, repeat
from threading import Thread

from support.agents.steps import Compact, Delegate, Meanwhile, Meet, Refuse, Say, Shell

FULL_CONTEXT = 5_000_000  # Tokens: more than any host allows.


class Conversation:
    """One agent's or subagent's side of a script."""

    def __init__(self, moves):
        self.moves = iter(moves)
        self.requests = []  # The text of each, oldest first. Each repeats the history.
        self.whole = []  # The same, with the host's own instructions and tools.

    def next_move(self):
        for move in self.moves:
            if isinstance(move, Meet):
                move.barrier.wait()
            elif isinstance(move, Meanwhile):
                move.act()
            else:
                self.moves = repeat(move) if isinstance(move, Refuse) else self.moves
                return move
        return Say()

    def heard(self, *phrases):
        """The index of the first request that holds every phrase, or None."""
        found = (n for n, text in enumerate(self.requests) if all(p in text for p in phrases))
        return next(found, None)


class ScriptedModel:
    def __init__(self, agent, prompt, steps):
        self.agent = agent
        self.conversations = {}  # By prompt, each parent before its subagents.
        self.others = []  # Models for other hosts, on the same port.
        self._ids = count(1)
        self._add(prompt, steps)

    def _add(self, prompt, steps):
        moves = [move for step in steps for move in self._moves(step, prompt)]
        self.conversations[prompt] = Conversation(moves)
        for step in steps:
            if isinstance(step, Delegate):
                self._add(step.prompt, step.steps)

    def _moves(self, step, prompt):
        if isinstance(step, Refuse):
            return [step]
        if not isinstance(step, Compact):
            return self.agent.moves(step)
        (call,) = self.agent.moves(Shell("true"))
        # The summary repeats the prompt, by which the conversation is known afterwards.
        return [replace(call, tokens=FULL_CONTEXT), Say(f"<summary>{prompt}</summary>")]

    def answer(self, request):
        text = "\n".join(strings_in(self.agent.history(request)))
        conversation = next((c for p, c in self.conversations.items() if p in text), None)
        move = Say()
        if conversation:
            conversation.requests.append(text)
            conversation.whole.append("\n".join(strings_in(request)))
            move = conversation.next_move()
        if isinstance(move, Refuse):
            return move
        return self.agent.respond(request, move, next(self._ids))

    @contextmanager
    def serving(self, listener):
        server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        server.socket.close()
        server.socket, server.model = listener, self
        Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield
        finally:
            server.shutdown()
            server.server_close()


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        models = {m.agent.endpoint: m for m in (self.server.model, *self.server.model.others)}
        if not (model := models.get(self.path.partition("?")[0])):
            self.send_error(404)
            return
        answer, status = model.answer(json.loads(body)), 200
        if isinstance(answer, Refuse):
            status, error = answer.status, {"code": answer.status, "message": "Scripted refusal"}
            answer = {"type": "error", "error": error}
        is_stream = isinstance(answer, list)
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write(
            ("".join(map(_sent, answer)) if is_stream else json.dumps(answer)).encode()
        )

    def log_message(self, format, *args):
        pass
