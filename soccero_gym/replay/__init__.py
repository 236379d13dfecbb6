"""Records of matches, which play back exactly. docs/watching.md describes the file."""

from soccero_gym.replay.recording import record_replays
from soccero_gym.replay.replay import Replay

__all__ = ["Replay", "record_replays"]
