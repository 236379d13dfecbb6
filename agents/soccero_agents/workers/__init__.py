"""Work in other processes: one kind of worker, on this machine or on a Ray cluster."""

from soccero_agents.workers.group import WorkerGroup, worker_count
from soccero_agents.workers.serializing import Serialized
from soccero_agents.workers.worker import Worker, WorkerLostError, end_descendants

__all__ = ["Serialized", "Worker", "WorkerGroup", "WorkerLostError", "end_descendants", "worker_count"]
