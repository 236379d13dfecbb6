"""Graphs that are written by hand, as another framework would write them."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import TensorProto, helper, numpy_helper

from soccero_agents.arena import match
from soccero_agents.managers.onnx_file import trial_games
from soccero_gym import Games, InputError, Rules, load_manager
from soccero_gym.engine.names import PHASES
from soccero_gym.errors import MissingExtraError
from soccero_gym.managers import Seated, remembers
from soccero_gym.observations import WithRules
from soccero_gym.tactics import TACTICS
from tests.places import FIXTURES

RULES = Rules.basic(turns_per_half=3)
GAMES = Games.new(RULES, 5, seed=0)
SIZE, ACTIONS = GAMES.observations().shape[1], RULES.board.actions


def graph(batch="n", size=SIZE, actions=ACTIONS, names=("observation", "logits"), mask=None, bias=None):
    """Its logits rise with the action's number."""
    inputs = [helper.make_tensor_value_info(names[0], TensorProto.FLOAT, [batch, size])]
    inputs += [helper.make_tensor_value_info(*mask, [batch, actions])] if mask else []
    bias = 50 * np.arange(actions) if bias is None else np.full(actions, bias)
    weights = {"w": np.zeros((size, actions), np.float32), "b": bias.astype(np.float32)}
    body = helper.make_graph(
        [helper.make_node("Gemm", [names[0], "w", "b"], [names[1]])],
        "policy",
        inputs,
        [helper.make_tensor_value_info(names[1], TensorProto.FLOAT, [batch, actions])],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def loaded(model, folder, **options):
    onnx.save(model, folder / "policy.onnx", **options)
    return load_manager(folder / "policy.onnx", RULES)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch": 1},
        {"batch": 3},
        {"mask": ("action_mask", TensorProto.BOOL)},
        {"mask": ("action_mask", TensorProto.FLOAT)},
    ],
)
def test_a_file_is_a_manager(tmp_path, options):
    manager = pickle.loads(pickle.dumps(loaded(graph(**options), tmp_path)))
    actions = manager.act(GAMES, GAMES.action_masks(), np.random.default_rng(0))
    assert actions.tolist() == [game.legal_actions()[-1] for game in GAMES]


def test_it_plays_in_the_arena_and_has_the_variants(tmp_path):
    loaded(graph(bias=0), tmp_path)
    names = [f"{tmp_path / 'policy.onnx'}+{variant}" for variant in ("greedy", "search")]
    assert match(*names, RULES, 2, workers=1)["games"] == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"names": ("obs", "logits")}, "inputs must be observation.*not obs"),
        ({"mask": ("state", TensorProto.FLOAT)}, "needs both the input state and"),
        ({"names": ("observation", "action")}, "needs an output named logits, and has action"),
        ({"size": SIZE - 1}, "another board or observation"),
        ({"actions": 9}, r"logits has shape \(32, 9\)"),
        ({"actions": 9, "mask": ("action_mask", TensorProto.BOOL)}, "another board: action_mask"),
        ({"bias": np.nan}, "NaN"),
    ],
)
def test_a_graph_that_does_not_fit_is_refused_by_name(tmp_path, options, words):
    with pytest.raises(InputError, match=rf"policy\.onnx: .*{words}"):
        loaded(graph(**options), tmp_path)


@pytest.mark.parametrize("as_constant", [False, True])
def test_weights_in_another_file_are_never_read(tmp_path, monkeypatch, as_constant):
    monkeypatch.chdir(tmp_path)
    model = graph()
    if as_constant:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], value=model.graph.initializer.pop(0)))
    with pytest.raises(InputError, match="weights w are outside it"):
        loaded(model, tmp_path, save_as_external_data=True, convert_attribute=True, size_threshold=10_000)


@pytest.mark.parametrize("length", [0, 1, 50, 5000])
def test_a_file_that_is_cut_short_is_refused(tmp_path, length):
    (tmp_path / "policy.onnx").write_bytes(graph().SerializeToString()[:length])
    with pytest.raises(InputError, match=r"policy\.onnx"):
        load_manager(tmp_path / "policy.onnx", RULES)


def parsed(body, size=SIZE, actions=ACTIONS, inputs="", outputs="", observation=None, **about):
    """A graph in ONNX's own notation. `plain` is a linear function of the observation."""
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]>
        policy ({observation or f"float[n, {size}]"} observation{inputs}) => (float[n, {actions}] logits{outputs}) {{
            seen = Cast <to = 1> (observation)
            plain = MatMul(seen, w)
            {body}
        }}"""
    )
    weights = np.random.default_rng(0).normal(size=(size, actions)).astype(np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    helper.set_model_props(model, about)
    return model


PLAIN = "logits = Identity(plain)"
COUNTING = "one = Constant <value = float {1}> () next_state = Add(state, one) logits = Mul(plain, next_state)"


def chances(model, folder):
    return loaded(model, folder).assess(trial_games(RULES)).probabilities


def test_a_trial_has_every_phase_both_halves_and_wide_leads():
    states = trial_games(Rules.extended()).states
    assert {PHASES[each] for each in states["phase"]} == set(PHASES) - {"over"}
    assert len(set(states["half"])) == 2
    assert np.ptp(states["score"][:, 0] - states["score"][:, 1]) > 6


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (parsed("logits = Softmax(plain)"), "are probabilities"),
        (parsed("logits = LogSoftmax <axis = 0> (plain)"), "other matches in its batch"),
        (parsed("zero = Constant <value = int64 {0}> () logits = CumSum(plain, zero)"), "other matches in its batch"),
        (parsed("noise = RandomNormalLike(plain) logits = Add(plain, noise)"), "asked twice"),
        (parsed("logits = Transpose(plain)"), "shape"),
        (parsed(PLAIN, observation=f"int8[n, {SIZE}]"), "int8, which cannot hold vector"),
        (parsed(PLAIN, observation=f"string[n, {SIZE}]"), "plain numbers"),
        (parsed(PLAIN, sharpness="nan"), "sharpness"),
        (parsed(PLAIN, greedy="maybe"), "greedy in its metadata"),
        (parsed(COUNTING, inputs=", float[1, n] state", outputs=", float[1, n] next_state"), "a row a match"),
        (parsed(COUNTING, inputs=", float[n, m] state", outputs=", float[n, m] next_state"), "fixed sizes"),
        (
            parsed(
                f"next_state = Identity(state) {PLAIN}",
                inputs=", float[n, 99999999] state",
                outputs=", float[n, 99999999] next_state",
            ),
            "the limit is",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_graph_that_would_play_falsely_is_refused(tmp_path, model, words):
    with pytest.raises(InputError, match=words):
        loaded(model, tmp_path)


@pytest.mark.parametrize(
    "model",
    [
        parsed("logits = Squeeze(plain)"),
        parsed("logits = LogSoftmax(plain)"),
        parsed(PLAIN, observation=f"float[0, {SIZE}]"),
        parsed(PLAIN, observation=f"float[-1, {SIZE}]"),
        parsed(PLAIN, observation=f"double[n, {SIZE}]"),
        parsed("half = Constant <value = float {0.5}> () logits = Mul(plain, half)", sharpness="2"),
    ],
    ids=["squeezes", "log-probabilities", "free as 0", "free as -1", "float64", "sharpness"],
)
def test_other_ways_to_write_a_policy_play_alike(tmp_path, model):
    assert chances(model, tmp_path) == pytest.approx(chances(parsed(PLAIN), tmp_path), abs=1e-4)


def test_a_graph_may_rule_an_action_out_or_always_play_its_best(tmp_path):
    best = np.eye(ACTIONS)[chances(parsed(PLAIN), tmp_path).argmax(axis=1)]
    assert chances(parsed(PLAIN, greedy="True"), tmp_path) == pytest.approx(best)
    body = """never = Constant <value = float {-1e30}> () legal = Where(action_mask, plain, never)
        one = Hardmax(legal) logits = Log(one)"""
    assert chances(parsed(body, inputs=f", bool[n, {ACTIONS}] action_mask"), tmp_path) == pytest.approx(best)


def test_a_quantised_graph_rounds_each_match_on_its_own(tmp_path):
    manager = loaded(parsed("q, s, z = DynamicQuantizeLinear(plain) logits = DequantizeLinear(q, s, z)"), tmp_path)
    games = trial_games(RULES)
    assert np.array_equal(manager.evaluate(games)[0][:2], manager.evaluate(games[:2])[0])


def test_a_graph_with_a_state_remembers_each_seat(tmp_path):
    manager = loaded(parsed(COUNTING, inputs=", float[n, 1] state", outputs=", float[n, 1] next_state"), tmp_path)
    seated = pickle.loads(pickle.dumps(Seated(manager, 5)))
    for rows in ([0, 1, 2], [2], [2, 4]):
        seated.ask(GAMES[rows], np.array(rows), np.random.default_rng(0))
    assert remembers(manager)
    assert seated.state.reshape(5, 2).sum(axis=1).tolist() == [1, 1, 3, 0, 1]


@pytest.mark.parametrize("with_rules", [False, True])
def test_a_graph_with_the_spaces_of_the_tactics_plays_tactics(tmp_path, with_rules):
    size = WithRules(RULES, "tactics").space.shape[0] if with_rules else GAMES.observations("tactics").shape[1]
    manager = loaded(parsed(PLAIN, size, len(TACTICS)), tmp_path)
    assert manager.chooser.observation == "tactics"
    results = match(tmp_path / "policy.onnx", "random", RULES, 2, workers=1)
    assert results["managers"][0]["counts"]["illegal"] == 0


@pytest.mark.parametrize("fixture", ["manager-v2-sharp", "manager-v3"])
def test_a_stored_graph_plays_as_it_did(fixture):
    rules = Rules.load(FIXTURES / fixture / "manager.json")
    games = Games.new(rules, 8, seed=0)
    games.play_out(f"{FIXTURES / fixture}+greedy", "random", turns=6)
    stored = json.loads((FIXTURES / f"{fixture}-play.json").read_text())
    assert games.states["square"].tolist() == stored["squares"]
    manager = load_manager(FIXTURES / fixture, rules)
    assert manager.fingerprint == stored["fingerprint"]
    if "played" in stored:
        assert manager.assess(games).probabilities.max(axis=1) == pytest.approx(stored["played"], abs=1e-6)
        assert np.exp(manager.evaluate(games)[0]).max(axis=1) == pytest.approx(stored["learnt"], abs=1e-5)


def test_the_runtimes_telemetry_is_off_before_it_is_imported(tmp_path):
    """A stand-in is imported, so the real one never starts."""
    onnx.save(graph(), tmp_path / "policy.onnx")
    (tmp_path / "onnxruntime.py").write_text(
        "import os\nprint(os.environ['ORT_DISABLE_TELEMETRY'], flush=True)\nos._exit(0)"
    )
    program = "import soccero_gym; soccero_gym.load_manager('policy.onnx', 'basic')"
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"1"


def test_without_the_runtime_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MissingExtraError, match=r"onnxruntime.*\[onnx\]"):
        loaded(graph(), tmp_path)
