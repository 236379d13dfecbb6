"""Record A's side of its matches against B as a Minari data set, in MINARI_DATASETS_PATH or ~/.minari/datasets."""

import argparse

from soccero_agents.cli.options import MANAGER_HELP, add_rules, add_trust_zip, progress_bar
from soccero_gym.observations.kinds import OBSERVATIONS
from soccero_gym.rewards import REWARDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("manager", metavar="A", help=f"whose decisions are recorded: {MANAGER_HELP}")
    add("opponent", metavar="B", help="its opponent")
    add("--id", required=True, help="the new data set's id, such as soccero/hard-v0")
    add_rules(parser)
    add("--games", type=int, default=100, metavar="N", help="default: 100")
    add("--seed", type=int, default=0, metavar="S", help="of the first match (default: 0)")
    add("--observation", choices=OBSERVATIONS, default="vector", help="default: vector")
    add("--reward", choices=REWARDS, default="goals", help="default: goals")
    add_trust_zip(parser)


def run(arguments: argparse.Namespace) -> None:
    from soccero_agents.offline.dataset import record_dataset  # here, so that --help works without the extra

    keys = ("manager", "opponent", "rules", "games", "seed", "observation", "reward", "trust_zip")
    with progress_bar("Recording") as update:
        dataset = record_dataset(arguments.id, progress=update, **{key: getattr(arguments, key) for key in keys})
    megabytes = dataset.storage.metadata["dataset_size"]
    size = f"{dataset.total_episodes:,} matches, {dataset.total_steps:,} decisions, {megabytes} MB"
    print(f"{dataset.id}: {size}, in {dataset.storage.data_path.parent}")
