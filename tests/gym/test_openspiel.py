import pickle

import numpy as np
import pytest

from soccero_gym import Game, IllegalActionError, InputError, Rules
from soccero_gym.observations.kinds import OBSERVATIONS, observe
from soccero_gym.states import stack

pytest.importorskip("pyspiel")

import pyspiel
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import evaluate_bots, mcts
from open_spiel.python.bots.uniform_random import UniformRandomBot

from soccero_gym.openspiel import SocceroGame

ONE, TWO, LEAVE, DONE = 513, 514, 518, 520


def load(**parameters):
    return pyspiel.load_game("python_soccero", parameters)


@pytest.fixture
def officials(tmp_path):
    path = tmp_path / "officials.toml"
    path.write_text('base = "extended"\ngoal_review = true\npenalty_chart = true\nshootout = true\n')
    return str(path)


def play_out(state, choose):
    """Returns the decisions and the faces."""
    decisions, faces = [], []
    while not state.is_terminal():
        action = int(choose(state))
        faces.append(action + 1) if state.is_chance_node() else decisions.append(action)
        state.apply_action(action)
    return decisions, faces


@pytest.mark.parametrize("parameters", [{}, {"rules": "extended"}, {"rules": "five_a_side", "observation": "grid"}])
def test_passes_random_sim_test_with_serialisation(parameters):
    pyspiel.random_sim_test(load(turns_per_half=2, **parameters), num_sims=2, serialize=True, verbose=False)


def test_passes_random_sim_test_with_a_shoot_out(officials):
    pyspiel.random_sim_test(load(rules=officials, turns_per_half=1), num_sims=3, serialize=True, verbose=False)


@pytest.mark.parametrize("seed", range(3))
def test_a_history_is_the_same_match_as_a_game_with_those_dice(officials, seed):
    spiel, rng = load(rules=officials), np.random.default_rng(seed)
    state = spiel.new_initial_state()
    decisions, faces = play_out(state, lambda state: rng.choice(state.legal_actions()))
    game = Game(spiel.rules, dice=faces)
    for action in decisions:
        game.step(action)
    assert game.over and game.state()["dice"] == []
    assert game.position() == state.to_game().position()
    assert state.returns()[game.winner] == 1 == -state.returns()[1 - game.winner]
    assert len(decisions) <= spiel.max_game_length()


def test_each_die_is_a_fair_chance_node_and_an_action_rolls_nothing():
    state = load().new_initial_state()
    before = state.to_game().position()
    state.apply_action(TWO)
    for outcome in (2, 5, 0):  # two dice and the kick die
        assert state.chance_outcomes() == [(face, 1 / 6) for face in range(6)]
        assert state.to_game().position() == before
        state.apply_action(outcome)
    assert (state.current_player(), state.to_game().position()["points"]) == (0, 9)


def test_the_bound_holds_for_managers_who_waste_decisions():
    def dawdle(state):
        legal, game = state.legal_actions(), state.to_game(0)
        if state.is_chance_node():
            return 5
        if game.phase == "run" and LEAVE not in legal:  # the shortest run
            start = game.position()["players"][game.to_move][game.memory()["runner"]]
            x, y = game.rules.board.coordinates(512 - start if game.to_move else start)
            return min(legal, key=lambda square: max(abs(square % 19 - x), abs(square // 19 - y)))
        return TWO if TWO in legal else LEAVE if LEAVE in legal else legal[0]

    spiel = load(turns_per_half=10)
    decisions, faces = play_out(spiel.new_initial_state(), dawdle)
    assert spiel.max_game_length() / 4 < len(decisions) <= spiel.max_game_length()
    assert len(faces) <= spiel.max_chance_nodes_in_history()


def test_the_bound_on_dice_holds_in_the_longest_shoot_out(officials):
    spiel = load(rules=officials, turns_per_half=1)
    state = spiel.new_initial_state()
    _, faces = play_out(state, lambda state: state.legal_actions()[0])
    assert 120 < len(faces) <= spiel.max_chance_nodes_in_history()
    assert state.returns() == [0, 0]


def test_openspiels_mcts_bot_plays_a_match():
    spiel, rng = load(rules="five_a_side", turns_per_half=2), np.random.RandomState(0)
    bot = mcts.MCTSBot(spiel, 2.0, 8, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    state = spiel.new_initial_state()
    returns = evaluate_bots.evaluate_bots(state, [bot, UniformRandomBot(1, rng)], rng)
    assert state.to_game().over and sum(returns) == 0


def test_each_player_observes_in_its_own_frame():
    env = rl_environment.Environment(load(rules="extended"))
    env.seed(0)
    env.reset()
    views = env.step([ONE]).observations["info_state"]
    states = stack([env.get_state.to_game()] * 2)
    assert np.array_equal(views, observe(Rules.extended(), states, sides=np.array([0, 1])))


def test_a_pickled_state_keeps_the_dice_rolled_so_far():
    state = load(rules="extended", turns_per_half=7).new_initial_state().child(TWO).child(3)
    twin = pickle.loads(pickle.dumps(state))
    assert twin.history() == [TWO, 3]
    assert twin.child(0).child(0).to_game(0).state() == state.child(0).child(0).to_game(0).state()
    assert pickle.loads(pickle.dumps(state.get_game())).new_initial_state().to_game().rules.turns_per_half == 7


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_the_quick_methods_answer_as_openspiels_own_do(kind):
    state, rng = (
        load(rules="five_a_side", turns_per_half=2, observation=kind).new_initial_state(),
        np.random.default_rng(0),
    )
    while True:
        assert state.is_chance_node() == pyspiel.State.is_chance_node(state)
        for player in [(), (0,), (1,)]:
            assert state.legal_actions(*player) == pyspiel.State.legal_actions(state, *player)
            if player or state.current_player() >= 0:
                seen = state.to_game().observation(kind, *player).ravel().tolist()
                assert state.observation_tensor(*player) == pyspiel.State.observation_tensor(state, *player) == seen
        if state.is_terminal():
            break
        state.apply_action(rng.choice(state.legal_actions()))
    for player in [(), (2,)]:
        with pytest.raises(pyspiel.SpielError, match="players 0 and 1"):
            state.observation_tensor(*player)


def test_rules_may_be_a_path_or_an_object_and_survive_serialisation(tmp_path):
    rules = Rules.extended(referee="strict", turns_per_half=3)
    (tmp_path / "mine.toml").write_text('base = "extended"\nreferee = "strict"\nturns_per_half = 3')
    for source in (rules, tmp_path / "mine.toml"):
        spiel = SocceroGame({"rules": source})
        assert spiel.rules == pyspiel.load_game(str(spiel)).rules == pickle.loads(pickle.dumps(spiel)).rules == rules


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"rule": "extended"}, "did you mean 'rules'"),
        ({"turns_per_half": -1}, "turns_per_half"),
        ({"turns_per_half": None}, "turns_per_half"),
        ({"observation": "pixels"}, "unknown observation"),
        ({"rules": "rules:7B"}, "damaged"),
    ],
)
def test_a_parameter_is_obeyed_or_refused(parameters, words):
    with pytest.raises(InputError, match=words):
        SocceroGame(parameters)


def test_nothing_is_set_on_a_game_or_its_observers_in_vain():
    spiel = load()
    with pytest.raises(AttributeError):
        spiel.rules = Rules.extended()
    for recall in (False, True):
        with pytest.raises(InputError, match="no parameters"):
            spiel.make_py_observer(pyspiel.IIGObservationType(perfect_recall=recall), {"kind": "grid"})


def test_bad_input_is_refused_and_changes_nothing():
    state = load().new_initial_state()
    with pytest.raises(IllegalActionError, match="not legal in phase declare"):
        state.apply_action(DONE)
    for action in (-2, 521, 10**6):
        with pytest.raises(IllegalActionError):
            state.apply_action(action)
    state.apply_action(ONE)
    with pytest.raises(IllegalActionError, match="0 to 5"):
        state.apply_action(6)
    assert state.history() == [ONE]
    with pytest.raises(InputError, match="did you mean 'extended'"):
        load(rules="extendd")
