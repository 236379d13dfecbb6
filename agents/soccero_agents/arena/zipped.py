"""A stock MaskablePPO `.zip` as a manager. It holds pickles, so loading it runs code."""

import pickle
import re
from pathlib import Path

from soccero_gym import InputError, Rules
from soccero_gym.errors import require_extra
from soccero_gym.managers import ModelManager
from soccero_gym.managers.models import MissingStatisticsError


def statistics_file(path: Path) -> Path | None:
    """What `VecNormalize` saved for this model. A file whose name is not tied to it could be another model's."""
    as_checkpoint = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", path.stem)  # as `CheckpointCallback` names it
    names = [f"{path.stem}_vecnormalize.pkl", f"{path.stem}/vecnormalize.pkl"]  # the second is the RL Zoo's
    names += [f"{as_checkpoint}.pkl"] if as_checkpoint != path.stem else []
    return next((path.parent / name for name in names if (path.parent / name).is_file()), None)


def load_zip(path: Path, rules: Rules) -> ModelManager:
    require_extra("train", "sb3_contrib")
    import torch
    from sb3_contrib import MaskablePPO

    torch.set_num_threads(1)
    file = statistics_file(path)
    statistics = None if file is None else pickle.loads(file.read_bytes())
    try:
        manager = ModelManager(MaskablePPO.load(path, device="cpu"), rules, statistics)
    except MissingStatisticsError:
        raise InputError(
            "it was trained on normalised observations, and is meaningless without their statistics; "
            f'save those of the VecNormalize that trained it with env.save("{path.with_suffix("")}_vecnormalize.pkl")'
        ) from None
    manager.name = path.name
    return manager
