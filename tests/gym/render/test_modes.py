import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from soccero_gym import Game, InputError, Rules
from soccero_gym.render import Renderer, window

ID, SHORT = "Soccero/Extended-v0", Rules.extended(turns_per_half=4)


@pytest.fixture(autouse=True)
def windows_without_a_screen(monkeypatch):
    """The pictures that a real window was given, with no wait between them."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown, show = [], window.Window.show

    def note(self, picture):
        self.fps = 0
        shown.append(picture)
        show(self, picture)

    monkeypatch.setattr(window.Window, "show", note)
    return shown


def finish(env, after_step=lambda: None):
    observation, info = env.reset(seed=5)
    env.action_space.seed(5)
    seen, over = [observation], False
    while not over:
        observation, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
        seen.append(observation)
        after_step()
    return np.array(seen)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array", "human"])
def test_rendering_does_not_change_the_match(mode):
    env = gymnasium.make(ID, rules=SHORT, render_mode=mode)
    assert np.array_equal(finish(env, env.render), finish(gymnasium.make(ID, rules=SHORT)))
    assert isinstance(env.render(), {"ansi": str, "rgb_array": np.ndarray, "human": type(None)}[mode])
    env.close()


def test_gymnasiums_checker_builds_every_mode():
    with pytest.warns(UserWarning, match="illegal action"):
        check_env(gymnasium.make(ID, render_mode="rgb_array").unwrapped)


def test_an_unknown_mode_names_the_choices():
    with pytest.raises(InputError, match="did you mean 'rgb_array'"):
        Renderer("rgbarray")


def test_the_window_shows_the_opponents_moves_too_until_it_is_closed(windows_without_a_screen):
    import pygame

    env = gymnasium.make(ID, rules=SHORT, render_mode="human")
    steps = len(finish(env))
    assert len(windows_without_a_screen) > steps + 5
    on_screen = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert np.array_equal(on_screen, windows_without_a_screen[-1])
    windows_without_a_screen.clear()
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert len(finish(env)) == steps
    assert len(windows_without_a_screen) == 1


def test_frames_carry_commentary_on_the_opponent():
    env, frames = gymnasium.make(ID, rules=SHORT, render_mode="ansi", side="home"), []
    finish(env, lambda: frames.append(env.render()))
    assert any(frame.splitlines()[-2].startswith("Away") for frame in frames)
    assert "Full time: " in frames[-1]


def test_a_renderer_works_out_the_move_between_two_positions():
    game, renderer = Game(Rules.basic(), dice=[2, 2, 1]), Renderer("ansi")
    for action in (514, 260):
        renderer.render(game)
        game.step(action)
    assert "Home 10 plays it into space" in renderer.render(game)
    assert "plays it" not in renderer.render(Game(Rules.load("five_a_side"), seed=0))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_rendered_environment_can_be_copied(duplicate):
    env = gymnasium.make(ID, rules=SHORT, render_mode="human").unwrapped
    env.reset(seed=1)
    twin = duplicate(env)
    assert np.array_equal(finish(twin), finish(env))
    env.close()


def test_a_vector_environment_gives_a_frame_for_each_match():
    envs = gymnasium.make_vec(ID, num_envs=18, render_mode="ansi", rules=SHORT)
    plain = gymnasium.make_vec(ID, num_envs=18, rules=SHORT)
    plain.reset(seed=0)
    _, info = envs.reset(seed=0)
    for step in range(40):
        if step == 20:
            envs.set_opponent("random")
        frames, actions = envs.render(), info["action_mask"].argmax(axis=1)
        observations, _, _, _, info = envs.step(actions)
        assert np.array_equal(observations, plain.step(actions)[0])
    assert len(set(frames)) == 18


def test_record_video(tmp_path):
    pytest.importorskip("moviepy")
    env = gymnasium.wrappers.RecordVideo(gymnasium.make(ID, rules=SHORT, render_mode="rgb_array"), tmp_path / "v")
    finish(env)
    env.close()
    (video,) = (tmp_path / "v").glob("*.mp4")
    assert video.stat().st_size > 20_000
