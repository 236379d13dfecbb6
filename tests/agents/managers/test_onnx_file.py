"""Graphs that are written by hand, as another framework would write them."""

import pickle

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from soccero_agents.arena import match
from soccero_gym import Games, InputError, Rules, load_manager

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
