"""Stand-ins for a language model: readers of the text, and a server on loopback with OpenAI's chat protocol."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from soccero_agents.chat import ChatManager
from soccero_gym import Games, load_manager
from soccero_gym.text import spell


def reader(messages):
    """Plays legally from the text alone: the first square that is offered, or else the last button."""
    options = re.findall(r"You may write: (.*)", messages[-1]["content"])[-1].split("; ")
    square = re.search(r"one of ([a-z]+\d+)", options[0])
    return f"Move: {square[1] if square else options[-1]}"


class Speaker(ChatManager):
    """A scripted manager that plays through the notation: it is shown the game as well, and answers in text."""

    def __init__(self, name, rules):
        super().__init__(rules, self._answer, at_once=1, name=f"{name} in words")
        self._manager = load_manager(name, rules)

    def _converse(self, game):
        self._game = game
        return super()._converse(game)

    def _answer(self, messages):
        game, actions = self._game.clone(), []
        while not actions or not (
            game.last_dice or "turn_end" in game.last_events or game.to_move != self._game.to_move
        ):
            actions.append(int(self.choose(game)))
            game.step(actions[-1])
        return f"Move: {spell(self._game, actions)}"

    def choose(self, game):
        """With dice that follow from the position, so that its choices do too."""
        return self._manager.decide(Games([game.clone(seed=0)]).states)[0]


@contextlib.contextmanager
def chat_server(script):
    """`script(number, messages)` gives a call's text, an HTTP status, bytes for a body, or None to hang up."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            answer = script(len(calls), calls[-1]["messages"])
            if answer is None:
                return
            status, body = 200, answer
            if isinstance(answer, int):
                status, body = answer, {"error": {"message": f"no luck with {self.headers['Authorization']}"}}
            elif isinstance(answer, str):
                body = {
                    "choices": [{"message": {"role": "assistant", "content": answer}}],
                    "usage": {"total_tokens": 7},
                }
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                "retry-after-ms": 1,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", calls
        finally:
            server.shutdown()
