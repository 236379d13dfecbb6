"""A turn as one line, such as `h9-h12, l11 leave l13, done`. Each square or button in it is one action."""

import itertools
import re
from collections.abc import Iterable
from string import ascii_lowercase
from typing import NamedTuple

from soccero_gym.engine.names import BUTTONS
from soccero_gym.errors import InputError, shown, whole_number
from soccero_gym.game import Game
from soccero_gym.rules import Board

MAX_CHARACTERS = 200_000
MAY_BEND = 6  # a face of the kick die

_COLUMNS = [*ascii_lowercase, *(f"a{letter}" for letter in ascii_lowercase)]
_BUTTONS = {name.lower(): name.lower() for name in BUTTONS} | {"1": "one", "2": "two", "pass": "kick", "end": "done"}
_BUTTONS |= {"kicks": "kick", "passes": "kick", "leaves": "leave", "shoots": "shoot", "heads": "head"}
_LINKS = {"-", "to", "x"}  # between a player and where he goes
_BREAKS = {",", "then", "and"}
_FILLERS = {"roll", "die", "dice", "the", "ball", "it", "from", "at", "move", "moves", "turn"}
_VERBS = {  # each may stand before a square in these phases
    **dict.fromkeys(("run", "runs", "tackle", "tackles"), ("select", "run")),
    **dict.fromkeys(("aim", "throw"), ("aim",)),
    **{phase: (phase,) for phase in ("spot", "taker", "lift", "place")},
}
_TOKEN = re.compile(r"(?P<square>(?:[a-z] ?|a[a-z])[0-9]{1,3})(?![0-9])|[a-z]+|[0-9]+|\S")
_PUNCTUATION = (
    (re.compile(r"^[ \t]*(?:\d{1,2}[.)]|[-*])[ \t]+(?=\S)", re.M), ""),  # the marks of a list
    (re.compile(r"[-=]*>|[-\u2010-\u2015\u2192]+"), " - "),
    (re.compile(r"(?<=\d)x(?=[a-z]{1,2}\d)"), " x "),
    (re.compile(r"[;.!\n]"), ","),
    (re.compile(r"[`*_\"'\u2018\u2019\u201c\u201d\[\]():\ufeff]"), " "),
)
_LABEL = re.compile(r"^[ \t*#>`_]*(?:my |final )?(?:move|answer)[ \t*_]*:", re.M)
_FENCE = re.compile(r"```(?:(?:text|txt|plaintext|soccero)?[ \t]*\r?\n)?(.*?)```", re.S)


def square_name(board: Board, square: int) -> str:
    """A square of home's frame as its column's letter and its row's number, such as `j13`. Both sides use it."""
    x, y = board.coordinates(whole_number("square", square, 0, board.squares - 1))
    return f"{_COLUMNS[x]}{y}"


def _turned(game: Game, square: int) -> int:
    """From the frame of the side to move to home's, or back."""
    return game.rules.board.squares - 1 - square if game.to_move else square


def legal_squares(game: Game) -> list[int]:
    """In home's frame."""
    return sorted(_turned(game, each) for each in game.legal_actions() if each < game.rules.board.squares)


def legal_buttons(game: Game) -> list[str]:
    squares = game.rules.board.squares
    return [BUTTONS[each - squares].lower() for each in game.legal_actions() if each >= squares]


def button(game: Game, name: str) -> int:
    return game.rules.board.squares + BUTTONS.index(name.upper())


def after(game: Game, action: int, dice: list[int] | None = None) -> Game:
    """A copy that has played the action, on dice that are not the match's."""
    copy = game.clone(seed=0)
    copy.step(action, dice)
    return copy


def square_list(board: Board, squares: Iterable[int]) -> str:
    """Their names, where `c8..c12` stands for three or more in a straight line."""
    left, parts = {board.coordinates(square) for square in squares}, []
    directions = [(1, 0)] if len(left) > 100 else [(1, 0), (0, 1), (1, 1), (-1, 1)]  # an area reads best row by row
    while left:
        x, y = min(left, key=lambda place: place[::-1])
        rays = (zip(itertools.count(x, dx), itertools.count(y, dy)) for dx, dy in directions)
        line = max((list(itertools.takewhile(left.__contains__, ray)) for ray in rays), key=len)
        line = line if len(line) > 2 else line[:1]
        left -= set(line)
        ends = dict.fromkeys(square_name(board, board.square(*place)) for place in (line[0], line[-1]))
        parts.append("..".join(ends))
    return " ".join(parts) or "none"


def choices(game: Game) -> str:
    """What the side to move may write next."""
    board, buttons = game.rules.board, legal_buttons(game)
    squares, options = legal_squares(game), []
    listed = " ".join(square_name(board, each) for each in squares)
    if squares:
        options.append(
            {
                "select": f"FROM-TO to run, where FROM is one of {listed}",
                "run": f"the runner's destination, one of {square_list(board, squares)}",
                "aim": f"to TARGET, one of {square_list(board, squares)}",
                "spot": f"spot SQUARE, one of {square_list(board, squares)}",
                "taker": f"taker SQUARE, one of {listed}",
                "lift": f"FROM-TO for a free move, where FROM is one of {listed}",
                "place": f"place SQUARE, one of {square_list(board, squares)}",
            }[game.phase]
        )
    return "; ".join([*options, *buttons])


def spell(game: Game, actions: Iterable[int]) -> str:
    """Some actions in the notation. The game is not changed.

    Args:
        game: The position before the first of them. Actions after a roll follow its own dice.
        actions: Each is legal after those before it.

    Example:
        >>> spell(Game("basic", seed=0), [514])
        'two'
    """
    board, text, previous = game.rules.board, "", None
    for before, action in _played(game, list(actions)):
        is_square = action < board.squares
        word = square_name(board, _turned(before, action)) if is_square else BUTTONS[action - board.squares].lower()
        phase = before.phase
        if phase == "aim":
            text += f" to {word}" if previous else f"to {word}"
        elif phase == "run" and previous:
            text += f"-{word}" if is_square and previous == "select" else f" {word}"
        elif phase == "place" and previous == "lift" and not text.endswith("done"):
            text += f"-{word}"
        else:
            text += (", " if previous else "") + (f"{phase} {word}" if phase in ("spot", "taker", "place") else word)
        previous = phase
    return text


def _played(game: Game, actions: list[int]) -> Iterable[tuple[Game, int]]:
    game = game.clone()
    for number, action in enumerate(actions, 1):
        after(game, action)  # raises if it is illegal
        yield game, int(action)
        if number < len(actions):
            game.step(action)


class _Word(NamedTuple):
    text: str  # a square's name, or a button's
    is_square: bool
    is_linked: bool  # a dash or "to" comes before it
    is_first: bool  # of its clause
    verb: str | None


def parse(game: Game, text: str, *, one_answer: bool = False) -> list[int]:
    """The actions that some text in the notation means. The game is not changed.

    Letter case, spaces and punctuation are free. Other words may surround a code fence, or a line that begins `Move:`.

    Args:
        game: The position. Actions after a roll follow its own dice.
        text: Such as `h9-h12, done`.
        one_answer: Take only what a player can decide now, and use none of the game's dice: the text must end at the
            next roll, or when the other side is to move. Only `kick to TARGET` may look past its die.

    Raises:
        InputError: It cannot be read, has two readings or is illegal. The message says how to put it right.

    Example:
        >>> parse(Game("basic", seed=0), "Two dice.")
        [514]
    """
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        raise InputError(f"a move is text of at most {MAX_CHARACTERS:,} characters, not {shown(text)}")
    words = _words_of_move(text)
    now = game.clone(seed=0) if one_answer else game.clone()
    actions: list[int] = []
    ended, last = "", None  # why this answer can go no further; the last square that was named
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else None
        if word.text == "done" and not following and ended and (one_answer or "done" not in legal_buttons(now)):
            break  # the turn was over already
        try:
            if now.over or (ended and one_answer):
                raise InputError(f"{ended or 'the match is over'}, so end your answer before `{word.text}`")
            meant = _meaning(now, word, following, last)
        except InputError as error:
            said = f"after `{_written(words[:index][-12:])}`, " if index else ""
            raise InputError(f"{said}{error}") from None
        for action in meant:
            actions.append(action)
            if following or action != meant[-1]:
                mover, looks_ahead = now.to_move, one_answer and action == button(now, "kick")
                phase = now.phase
                now.step(action, [MAY_BEND] if looks_ahead else None)
                ended = _why_ended(now, mover, phase, looks_ahead)
        last = word.text if word.is_square else None
    if not actions:
        raise InputError(f"that names no move. You may write: {choices(game)}")
    return actions


def _written(words: list[_Word]) -> str:
    return "".join((", " if each.is_first else "-" if each.is_linked else " ") + each.text for each in words).lstrip(
        ", -"
    )


def _why_ended(game: Game, mover: int | None, phase: str, looks_ahead: bool) -> str:
    if "turn_end" in game.last_events:
        return "the turn is over"
    if game.to_move != mover:
        return "your free moves are over" if phase in ("lift", "place") else "the other side is to move"
    return "the dice are rolled and you will be asked again" if game.last_dice and not looks_ahead else ""


def _meaning(game: Game, word: _Word, following: _Word | None, last: str | None) -> list[int]:
    """The actions for one word: none if it only repeats what is known, and two if a player runs on."""
    phase, board = game.phase, game.rules.board
    if not word.is_square:
        if phase == "aim" and word.text in ("kick", "shoot", "head") and following and following.is_square:
            return []
        if word.text not in legal_buttons(game):
            raise InputError(f"`{word.text}` is not allowed now. You may write: {choices(game)}")
        return [button(game, word.text)]
    square = _square(board, word.text)
    leads_on = following is not None and following.is_square and following.is_linked and not following.is_first
    if word.verb and phase not in _VERBS[word.verb]:
        raise InputError(f"`{word.verb}` is not allowed now. You may write: {choices(game)}")
    if phase == "aim" and leads_on and square == game.record["ball"]:
        return []
    if phase in ("select", "lift") and word.is_linked:
        if last is None or word.is_first:
            raise InputError(f"say who goes to {word.text}. You may write: {choices(game)}")
        again = _legal(game, _square(board, last), last)
        return [again, _legal(after(game, again), square, word.text)]
    if phase in ("run", "place") and word.is_first and not word.is_linked and leads_on and last is not None:
        raise InputError(f"the player from {last} has no destination; write FROM-TO")
    return [_legal(game, square, word.text)]


def _legal(game: Game, square: int, name: str) -> int:
    if square in legal_squares(game):
        return _turned(game, square)
    points = f"with {game.record['points']} points left"
    if game.phase == "run" and legal_buttons(game) == ["leave"] and not legal_squares(game):
        raise InputError("the holder may not carry the ball any further; write FROM leave TO to run without it")
    why = {
        "select": f"you have no player on {name} who can run",
        "run": f"he cannot run to {name} {points}",
        "aim": f"the ball cannot be played to {name} on {game.record['points']} points",
        "lift": f"you have no player on {name} who may still be moved",
        "place": f"he may not stand on {name}",
    }.get(game.phase, f"{name} is not allowed now")
    raise InputError(f"{why}. You may write: {choices(game)}")


def _square(board: Board, name: str) -> int:
    letters = name.rstrip("0123456789")
    x, y = _COLUMNS.index(letters), int(name[len(letters) :])
    if x >= board.width or y >= board.height:
        raise InputError(f"{name} is off the board, which runs from a0 to {square_name(board, board.squares - 1)}")
    return board.square(x, y)


def _words_of_move(text: str) -> list[_Word]:
    """Those of the one move in the text: in a fence, after a label, or else the whole of it."""
    text = text.lower().rpartition("</think>")[2]
    readings = [_readable(_LABEL.sub("", fenced)) for fenced in _FENCE.findall(text)]
    for labelled in _LABEL.split(_FENCE.sub(r"\n\1\n", text))[1:]:
        first, *others = labelled.lstrip("*_ \t\r\n").splitlines() or [""]
        readings.append(_words("\n".join([first, *itertools.takewhile(_readable, others)])))
    distinct = {tuple(word.text for word in words): words for words in readings if words}
    if len(distinct) > 1:
        one, other, *_ = (" ".join(each)[:60] for each in distinct)
        raise InputError(
            f"that gives two different moves, `{one}` and `{other}`; give one, on a line that begins Move:"
        )
    return next(iter(distinct.values())) if distinct else _words(_FENCE.sub(r"\n\1\n", text))


def _readable(text: str) -> list[_Word]:
    try:
        return _words(text)
    except InputError:
        return []


def _words(text: str) -> list[_Word]:
    for pattern, replacement in _PUNCTUATION:
        text = pattern.sub(replacement, text)
    words: list[_Word] = []
    is_linked, is_first, verb = False, True, None
    for match in _TOKEN.finditer(text):
        token = match[0].replace(" ", "")
        if match["square"] or token in _BUTTONS:
            words.append(_Word(_BUTTONS.get(token, token), bool(match["square"]), is_linked, is_first, verb))
            is_linked, is_first, verb = False, False, None
        elif token in _LINKS:
            is_linked = True
        elif token in _BREAKS:
            is_first = True
        elif token in _VERBS:
            verb = token
        elif token not in _FILLERS:
            raise InputError(
                f"cannot read {shown(token[:30])}: a move has only squares such as j13 and the words "
                f"{', '.join(BUTTONS).lower()}. Write it on a line of its own that begins Move:"
            )
    return words
