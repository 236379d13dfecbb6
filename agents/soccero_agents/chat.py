"""A language model as a manager. It reads the position in words, and answers in the notation."""

import functools
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np

from soccero_gym import Game, Games, InputError, Rules
from soccero_gym.compiling import Array, Masks
from soccero_gym.errors import describe_error, require_extra, shown, whole_number
from soccero_gym.files import AnyPath
from soccero_gym.managers import UnavailableError
from soccero_gym.text import describe, explain_rules, parse

__all__ = ["ChatManager", "OpenAIChat", "Reply"]

TRIES = 3  # answers to one question, before the sandglass runs out
KEPT_CHARACTERS = 20_000  # of the end of an answer, in the transcript
QUOTED_CHARACTERS = 2_000  # of the end of a refused answer, when the model is asked again
AT_ONCE = 8

Message = dict[str, str]


class Reply(NamedTuple):
    """An answer with its cost. An `ask` may return one in place of plain text."""

    text: str
    tokens: int


class _Seat(NamedTuple):
    """What one seat remembers. It is replaced, never changed, so a copy of the state is a snapshot."""

    planned: tuple[int, ...] = ()
    turn: tuple[int, int] = (0, 0)  # the half and the turn that those actions were meant for
    calls: tuple[dict[str, Any], ...] = ()


class ChatManager:
    """Asks before each roll and after it, for all the actions up to the next, and never when there is no choice.

    Each question holds the rules and the position, and no earlier turn. After an answer that cannot be played it says
    why and asks again, twice; then the sandglass runs out. If `ask` raises, play stops with `UnavailableError`.

    Args:
        rules: A name, a path or a `Rules`.
        ask: From a list of messages, each a dict of "role" and "content", to the model's answer. Threads call it.
        at_once: The most matches that are asked side by side.
        name: What results call it.

    Example:
        >>> you = ChatManager("five_a_side", lambda messages: input(messages[-1]["content"] + "\\n> "), at_once=1)
    """

    observation = "game"
    slow = True  # the arena plays it in its own process, without a deadline, and keeps each game as it ends

    def __init__(
        self,
        rules: Rules | AnyPath,
        ask: Callable[[list[Message]], str | Reply],
        *,
        at_once: int = AT_ONCE,
        name: str = "chat",
    ) -> None:
        if not callable(ask):
            raise InputError(f"ask must be a function from messages to an answer, not {shown(ask)}")
        self.rules = Rules.load(rules)
        self.at_once = whole_number("at_once", at_once, 1, 1024)
        self.name = name
        self.fingerprint: str | None = None
        self.instructions = explain_rules(self.rules)
        self._ask = ask

    def initial_state(self, n: int) -> Array:
        """An empty record for each of `n` seats."""
        return np.fromiter((_Seat() for _ in range(n)), object, n)

    def act(self, games: Iterable[Game], masks: Masks, rng: np.random.Generator, state: Array) -> tuple[Array, Array]:
        """Each match's next action and its seat's new record. Up to `at_once` matches are asked side by side."""
        with ThreadPoolExecutor(self.at_once) as threads:
            try:
                decided = list(threads.map(self._decide, games, state))
            finally:
                threads.shutdown(cancel_futures=True)
        actions = np.array([action for action, _ in decided], np.int64)
        return actions, np.fromiter((seat for _, seat in decided), object, len(decided))

    def record(self, seat: _Seat) -> dict[str, Any]:
        """The counts and the transcript of one seat's game, from its state."""
        counts = Counter({"calls": len(seat.calls), "refused": sum("refused" in call for call in seat.calls)})
        for call in seat.calls:
            counts.update({"tokens": call["tokens"]} if "tokens" in call else {})
        return {"counts": dict(counts), "transcript": [{"instructions": self.instructions}, *seat.calls]}

    def _decide(self, game: Game, seat: _Seat) -> tuple[int, _Seat]:
        if game.rules != self.rules:
            raise InputError(f"{self.name} was made for the rules {self.rules}, not {game.rules}")
        legal, turn = game.legal_actions(), (int(game.record["half"]), int(game.record["turn"]))
        planned = list(seat.planned) if seat.turn == turn else []
        calls: list[dict[str, Any]] = []
        if not planned or planned[0] not in legal:  # such as a target that the kick die did not allow
            planned, calls = (legal, []) if len(legal) == 1 else self._converse(game)
        return planned[0], _Seat(tuple(planned[1:]), turn, (*seat.calls, *calls))

    def _converse(self, game: Game) -> tuple[list[int], list[dict[str, Any]]]:
        """The actions, and a record of each call."""
        messages, question = [{"role": "system", "content": self.instructions}], describe(game)
        calls: list[dict[str, Any]] = []
        for _ in range(TRIES):
            messages.append({"role": "user", "content": question})
            try:
                reply = self._ask([dict(each) for each in messages])
            except UnavailableError:
                raise
            except Exception as error:
                raise UnavailableError(f"{self.name} could not be asked: {describe_error(error)}") from error
            text, cost = (reply.text, {"tokens": reply.tokens}) if isinstance(reply, Reply) else (reply, {})
            if not isinstance(text, str | None):
                raise UnavailableError(f"the ask of {self.name} must return text, not {shown(text)}")
            text = (text or "").encode(errors="replace").decode()  # half a surrogate pair could not be sent or stored
            calls.append({"question": question, "answer": text[-KEPT_CHARACTERS:], **cost})
            try:
                return parse(game, text, one_answer=True), calls
            except InputError as error:
                calls[-1]["refused"] = str(error)
                messages.append({"role": "assistant", "content": text[-QUOTED_CHARACTERS:] or "(nothing)"})
                question = f"That cannot be played: {error}\nNothing has moved. Give your whole answer again."
        return [Games.SANDGLASS], calls


class OpenAIChat:
    """An `ask` for the server at `OPENAI_BASE_URL`, with any key in `OPENAI_API_KEY`. There is no default server.

    Args:
        model: Its name on that server.
        **settings: For each completion, such as `temperature=0` or `max_tokens=500`.
    """

    def __init__(self, model: str, **settings: Any) -> None:
        require_extra("chat", "openai")
        self._url = os.environ.get("OPENAI_BASE_URL", "")
        address = urlsplit(self._url)
        if not model.strip() or address.scheme not in ("http", "https") or not address.hostname:
            raise InputError("chat=MODEL needs a model's name, and OPENAI_BASE_URL, such as http://127.0.0.1:8080/v1")
        self.model, self.settings = model, settings
        self.server = address.netloc.rpartition("@")[2]

    def __getstate__(self) -> dict[str, Any]:
        """The client holds the key."""
        return {name: each for name, each in vars(self).items() if name != "_client"}

    @functools.cached_property
    def _client(self) -> Any:
        import openai

        return openai.OpenAI(base_url=self._url, api_key=os.environ.get("OPENAI_API_KEY") or "none", max_retries=4)

    def __call__(self, messages: list[Message]) -> Reply:
        import openai

        cause = ""
        for _ in range(TRIES):
            try:
                answer = self._client.chat.completions.create(model=self.model, messages=messages, **self.settings)
                text, tokens = answer.choices[0].message.content, getattr(answer.usage, "total_tokens", None)
                return Reply(_without_key(text) if isinstance(text, str) else "", max(0, int(tokens or 0)))
            except openai.OpenAIError as error:  # the library has tried again already, where that could help
                cause = f"{type(error).__name__}: {error}"
                break
            except (AttributeError, LookupError, TypeError, ValueError):
                cause = "its answers are not chat completions"
        cause = " ".join(_without_key(cause).split())[:300]
        raise UnavailableError(f"{self.model} at {self.server} did not answer ({cause})")


def _without_key(text: str) -> str:
    """A server may repeat the key. A word such as "none", which stands in for one, is no secret."""
    key = os.environ.get("OPENAI_API_KEY", "")
    return text.replace(key, "[key]") if len(key) >= 8 else text


def load_chat(model: str, rules: Rules) -> ChatManager:
    """The form `chat=MODEL`. `SOCCERO_CHAT_AT_ONCE` limits the matches that are asked side by side."""
    at_once = os.environ.get("SOCCERO_CHAT_AT_ONCE", str(AT_ONCE))
    limit = whole_number("SOCCERO_CHAT_AT_ONCE", int(at_once) if at_once.isdecimal() else at_once, 1, 1024)
    ask = OpenAIChat(model)
    manager = ChatManager(rules, ask, at_once=limit, name=f"chat={model}")
    manager.fingerprint = hashlib.sha256(f"{model}\n{manager.instructions}".encode(errors="replace")).hexdigest()
    return manager
