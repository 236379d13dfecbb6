"""A manager that remembers is handed its own seat's history, wherever it plays."""

import gymnasium
import numpy as np
import pytest

from soccero_gym import Games, IllegalActionError, InputError, Rules, load_manager
from soccero_gym.managers import Seated, manager_from, play, refuse_memory
from soccero_gym.tactics import TACTICS
from tests.historian import Historian

SHORT = Rules.load("five_a_side").replace(turns_per_half=6)


def moves(games, managers, seats=None, **options):
    streams = np.arange(len(games), dtype=np.uint64)
    return list(play(games, managers, seats, streams=streams, rng=np.random.default_rng(0), **options))


class Diarist:
    """Its state is the list of its own actions."""

    def initial_state(self, n):
        return np.fromiter(([] for _ in range(n)), object, n)

    def act(self, observations, masks, rng, state):
        actions = load_manager("random", SHORT).act(observations, masks, rng)
        return actions, [[*past, action] for past, action in zip(state, actions.tolist(), strict=True)]


def test_each_seat_of_each_match_has_its_own_history():
    games, seated = Games.new(SHORT, 5, seed=0), Seated(Diarist(), 5)
    played, movers = [[] for _ in range(10)], games.to_move
    for rows, actions in play(
        games, [seated, seated], streams=np.arange(5, dtype=np.uint64), rng=np.random.default_rng(0)
    ):
        for row, action in zip(rows, actions.tolist(), strict=True):
            played[2 * row + movers[row]].append(action)
        movers = games.to_move
    assert games.over.all()
    assert seated.state.tolist() == played
    seated.reset(np.array([1]))
    assert seated.state.tolist() == [*played[:2], [], [], *played[4:]]


def test_a_memory_lasts_from_one_play_out_to_the_next_and_not_into_a_new_match():
    games, historian = Games.new(SHORT, 3, seed=0), Historian()
    for _ in range(4):
        games.play_out(historian, historian, turns=2)
    games[1] = Games.new(SHORT, 1, seed=9)[0]
    games.play_out(historian, historian)
    assert games.over.all()
    assert historian.longest > 6


def test_play_stops_where_the_caller_is_to_move():
    games = Games.new(SHORT, 4, seed=0)
    seats = np.array([[0, -1], [-1, 0], [0, 0], [0, 0]])
    moves(games, [Seated(load_manager("easy", SHORT), 4)], seats, playing=np.array([True, True, True, False]))
    assert games.to_move.tolist() == [1, 0, -1, 0]


def test_an_illegal_action_raises_unless_the_referee_is_to_punish_it():
    games = Games.new(SHORT, 2, seed=0)
    wrong = Seated(manager_from(lambda observation, mask: int(mask.argmin()), SHORT), 2)
    with pytest.raises(IllegalActionError, match="home's action"):
        moves(games, [wrong, wrong])
    moves(games, [wrong, wrong], step=games.step_or_punish)
    assert games.over.all()


def test_a_predictor_is_passed_its_state_as_stable_baselines3_passes_it():
    class Counting:
        def predict(self, observation, state=None, episode_start=None, action_masks=None):
            assert episode_start.tolist() == [state is None]
            return action_masks.argmax(), (state or 0) + 1

    seated = Seated(manager_from(Counting(), SHORT), 2)
    asked = sum(len(rows) for rows, _ in moves(Games.new(SHORT, 2, seed=0), [seated, seated]))
    assert sum(kept for (kept,) in seated.state) == asked


@pytest.mark.parametrize(
    ("initial", "returned", "words"),
    [
        (lambda n: [0] * n, None, "must be an array with 4 rows"),
        (np.zeros, lambda actions, state: actions, r"must return \(actions, state\)"),
        (np.zeros, lambda actions, state: (actions, state[:1]), "shape"),
        (lambda n: np.zeros(n, int), lambda actions, state: (actions, state + 0.5), "float64"),
        (lambda n: np.full(n, "a"), lambda actions, state: (actions, np.char.add(state, "b")), "U2"),
    ],
    ids=["a list", "no state", "too few rows", "would be rounded", "would be cut"],
)
def test_a_state_that_cannot_be_kept_whole_is_refused(initial, returned, words):
    class Careless:
        initial_state = staticmethod(initial)

        def act(self, observations, masks, rng, state):
            return returned(masks.argmax(axis=1), state)

    with pytest.raises(InputError, match=words):
        Games.new(SHORT, 2, seed=0).play_out(Careless(), "random")


def test_a_place_without_memories_refuses_by_name():
    with pytest.raises(InputError, match="Historian remembers, and the league"):
        refuse_memory(Historian(), "the league")


@pytest.mark.parametrize("rules", [SHORT, Rules.extended(turns_per_half=6)], ids=["small", "extended"])
def test_a_manager_of_tactics_is_asked_where_the_environment_asks(rules):
    class Cycling:
        observation = "tactics"
        initial_state = staticmethod(lambda n: np.zeros(n, int))

        def act(self, observations, masks, rng, state):
            assert masks.shape == (1, len(TACTICS))
            shown.append(observations[0])
            return state % len(TACTICS), state + 1

    def first(observation, mask):
        return mask.argmax()

    first.observation, shown = "vector", []
    env = gymnasium.make("Soccero/BasicTactics-v0", rules=rules, side="home", opponent=first)
    steps, over = [env.reset(seed=3)[0]], False
    games = Games([env.unwrapped.game])
    while not over:
        observation, _, over, _, _ = env.step((len(steps) - 1) % len(TACTICS))
        steps.append(observation)
    games.play_out(Cycling(), first)
    assert np.array_equal(shown, steps[:-1])
    assert games[0].position() == env.unwrapped.game.position()
