"""A network for the "squares" observation that also sees where every player stands."""

from typing import Any

import torch
from torch import Tensor, nn

from soccero_agents.policies.squares import BUTTONS, SCALE, legal_rows, start_with_preferences
from soccero_gym import InputError, Rules
from soccero_gym.observations.squares import CONTEXT, FEATURES
from soccero_gym.observations.squares.layout import FULL, PER_STEP, SIDE
from soccero_gym.toolkit import MAX_TEAM

REACH = 12  # the most that the dice give; whatever is further from the ball counts as this far
SPAN = 2 * REACH + 1
SLOTS = 2 * MAX_TEAM
PLACE_WEIGHT = 0.3  # a position sums some forty embeddings, so each must learn more slowly than a layer
PLAYER, OPEN_LINE, BALL_DX, BALL_DY = map(FEATURES.index, ("player", "open_line", "ball_dx", "ball_dy"))
BALL_Y, BALL_WIDE, ATTACKS, CARRIES = map(CONTEXT.index, ("ball_y", "ball_wide", "own_last_side", "active_carries"))


class PitchNet(nn.Module):
    """A larger `SquareNet` that learns an embedding for each place where a player can stand, as NNUE does in chess.

    Places count from the ball and from the goal, as the side in possession sees them, with the ball always on one wing.
    Its value also reads the actions that it likes. It suits long runs, and one board.

    Args:
        observation_space: Of "squares".
        action_space: The whole one.
        width: Of the first layer over the position. The second has half as many units.
        units: Of the layer that scores each legal action.
        columns: Of the board, with its border. Only a board of your own needs it.
    """

    observation = "squares"
    sharpness = 10.0
    around: Tensor

    def __init__(
        self, observation_space: Any, action_space: Any, width: int = 256, units: int = 96, columns: int | None = None
    ) -> None:
        super().__init__()
        if len(observation_space.shape) != 2:
            raise InputError(f'PitchNet needs observation="squares", not one of shape {observation_space.shape}')
        self.squares = int(action_space.n) - BUTTONS
        self.columns = _columns_of(int(action_space.n)) if columns is None else columns
        if self.columns < 1 or self.squares % self.columns:
            raise InputError(f"a board of {self.squares} squares cannot have {columns} columns")
        self.rows = self.squares // self.columns
        self.context_rows, upper = observation_space.shape[0] - int(action_space.n), width // 2
        self.context = nn.Linear(self.context_rows * len(FEATURES), width)
        self.places = nn.Parameter(torch.zeros(1 + 2 * (SPAN**2 + self.squares), width))  # the first is for nobody
        self.position = nn.Linear(width, upper)
        self.action = nn.Linear(len(FEATURES), units, bias=False)
        self.targets = nn.Parameter(torch.zeros(3 * SPAN**2, units))  # in defence, in attack, and with the ball
        self.shift = nn.Linear(upper, units)
        self.weigh = nn.Linear(upper, units)
        self.direct = nn.Linear(len(FEATURES), 1, bias=False)
        self.buttons = nn.Linear(upper, BUTTONS)
        self.value = nn.Sequential(nn.Linear(upper + units, 64), nn.ReLU(), nn.Linear(64, 1))
        self.side_head = nn.Linear(upper, 2 * len(SIDE))
        start_with_preferences(self)
        around = [dy * self.columns + dx for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
        self.register_buffer("around", torch.tensor(around), persistent=False)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Logits, of which only the legal actions' are worked out, and values."""
        return self._outputs(observations, masks)[:2]

    def with_side_outputs(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Also its guesses at the side targets, for a search to teach."""
        logits, values, position = self._outputs(observations, masks)
        return logits, values, self.side_head(position)

    def _outputs(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        context = observations[:, -self.context_rows :].flatten(1).float()
        players = _summed(self.places, self._places(observations, context))
        position = self.position((self.context(context / SCALE) + PLACE_WEIGHT * players).relu_()).relu_()

        legal, matches, features = legal_rows(observations, masks, self.context_rows)
        role = (context[:, ATTACKS] > 0).long() + (context[:, CARRIES] > 0).long()
        dx, dy = (features[:, BALL_DX : BALL_DY + 1] / PER_STEP).long().unbind(1)
        targets = self.targets.index_select(0, _from_ball(role.index_select(0, matches), dx, dy))
        features = features / SCALE
        units = self.action(features).add_(targets).add_(self.shift(position).index_select(0, matches)).relu_()
        scores = (units * self.weigh(position).index_select(0, matches)).sum(1) + self.direct(features)[:, 0]
        scores = scores + nn.functional.pad(self.buttons(position), (self.squares, 0)).flatten().index_select(0, legal)
        logits = scores.new_full(masks.shape, -1e4).flatten().scatter(0, legal, scores).view_as(masks)

        chances = logits.detach().softmax(1).flatten().index_select(0, legal)
        liked = units.new_zeros(masks.shape[0], units.shape[1])
        liked = liked.scatter_add(0, matches[:, None].expand_as(units), units * chances[:, None])
        return logits, self.value(torch.cat([position, liked], 1))[:, 0], position

    def ball(self, observations: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Its column and its row. The context does not tell its wing, but open lines set out from all around it."""
        y = ((context[:, BALL_Y] / FULL + 1) * (self.rows - 1) / 2).round().long()
        right = ((context[:, BALL_WIDE] / FULL + 1) * (self.columns - 1) / 2).round().long()
        wings = torch.stack([right, self.columns - 1 - right], 1)
        near = ((y[:, None] * self.columns + wings)[:, :, None] + self.around).clamp(0, self.squares - 1)
        lines = observations.flatten(1).gather(1, near.flatten(1) * len(FEATURES) + OPEN_LINE).float()
        is_right = lines[:, :8].sum(1) >= lines[:, 8:].sum(1)
        return torch.where(is_right, right, wings[:, 1]), y

    def _places(self, observations: Tensor, context: Tensor) -> Tensor:
        """By match, two rows of `places` for each player, and zeros for the rest of two full teams."""
        squares, marks = self._players(observations)
        ball_x, ball_y = (each[:, None] for each in self.ball(observations, context))
        attacks = context[:, ATTACKS, None] > 0
        y = squares.div(self.columns, rounding_mode="trunc")
        x = squares - y * self.columns
        x, ball_x = (torch.where(2 * ball_x >= self.columns - 1, each, self.columns - 1 - each) for each in (x, ball_x))
        y, ball_y = (torch.where(attacks, each, self.rows - 1 - each) for each in (y, ball_y))
        team = ((marks > 0) == attacks).long()
        places = _from_ball(team, x - ball_x, y - ball_y), 2 * SPAN**2 + team * self.squares + y * self.columns + x
        return torch.cat([(1 + each) * (marks != 0) for each in places], 1)

    def _players(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """By match, each player's square and mark, and then zeros."""
        marks = observations[:, : self.squares, PLAYER].float().flatten()
        found = marks.nonzero()[:, 0]
        matches, ones = found.div(self.squares, rounding_mode="trunc"), torch.ones_like(found)
        counts = found.new_zeros(observations.shape[0]).scatter_add(0, matches, ones)
        slots = SLOTS * matches + ones.cumsum(0) - 1 - (counts.cumsum(0) - counts).index_select(0, matches)
        squares, marks = (
            each.new_zeros(observations.shape[0] * SLOTS).scatter(0, slots, each).view(-1, SLOTS)
            for each in (found - matches * self.squares, marks.index_select(0, found))
        )
        return squares, marks


def _from_ball(group: Tensor, dx: Tensor, dy: Tensor) -> Tensor:
    return (group * SPAN + dy.clamp(-REACH, REACH) + REACH) * SPAN + dx.clamp(-REACH, REACH) + REACH


def _summed(embeddings: Tensor, rows: Tensor) -> Tensor:
    """A bag is five times as quick in torch, but ONNX would run it as a loop."""
    if torch.onnx.is_in_onnx_export():
        return nn.functional.embedding(rows, embeddings).sum(1)
    return nn.functional.embedding_bag(rows, embeddings, mode="sum")


def _columns_of(actions: int) -> int:
    for board in (Rules.load(name).board for name in ("basic", "five_a_side")):
        if board.actions == actions:
            return board.width
    raise InputError("PitchNet must be told the width of this board, as in functools.partial(PitchNet, columns=15)")
