"""A `.zip` of Stable-Baselines3 as a manager. It holds pickles, so loading it runs code."""

import hashlib
import pickle
import re
import sys
from pathlib import Path

from soccero_gym.errors import InputError, require_extra
from soccero_gym.managers.models import MissingStatisticsError, ModelManager
from soccero_gym.rules import Rules


def zip_files(path: Path) -> tuple[Path, ...]:
    """The model, and what `VecNormalize` saved for it. A file whose name is not tied to it could be another model's."""
    as_checkpoint = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", path.stem)  # as `CheckpointCallback` names it
    names = [f"{path.stem}_vecnormalize.pkl", f"{path.stem}/vecnormalize.pkl"]  # the second is the RL Zoo's
    names += [f"{as_checkpoint}.pkl"] if as_checkpoint != path.stem else []
    return path, *[path.parent / name for name in names if (path.parent / name).is_file()][:1]


def checksum(files: tuple[Path, ...]) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def load_zip(path: Path, rules: Rules) -> ModelManager:
    """A model of any algorithm with discrete actions. Only its policy is built, so no generator is reseeded."""
    require_extra("train", "sb3_contrib")
    from stable_baselines3.common.save_util import load_from_zip_file

    try:
        data, parameters, _ = load_from_zip_file(path, device="cpu")
    except ValueError as error:
        raise InputError(f"{path}: not a model of Stable-Baselines3 ({error})") from None
    if not data or "policy_class" not in data or "policy" not in parameters:
        raise InputError(f"{path}: not a model of Stable-Baselines3")
    with sys.modules["torch"].random.fork_rng(devices=[]):
        keywords = {key: each for key, each in data["policy_kwargs"].items() if key != "device"}
        policy = data["policy_class"](data["observation_space"], data["action_space"], lambda _: 0.0, **keywords)
    policy.load_state_dict(parameters["policy"])
    statistics = [pickle.loads(file.read_bytes()) for file in zip_files(path)[1:]]
    try:
        return ModelManager(_Stored(policy, data), rules, *statistics)
    except MissingStatisticsError:
        raise InputError(
            "it was trained on normalised observations, and is meaningless without their statistics; "
            f'save those of the VecNormalize that trained it with env.save("{path.with_suffix("")}_vecnormalize.pkl")'
        ) from None


class _Stored:
    """What a saved algorithm knows of its training, around its policy."""

    def __init__(self, policy: object, data: dict[str, object]) -> None:
        vars(self).update(data, policy=policy, predict=policy.predict)  # type: ignore[attr-defined]
        if "buffer_size" in data:
            self.replay_buffer = None
