"""Work in other processes: on this machine through loky, or on a cluster through Ray."""

from soccero_agents.workers.cluster import ray_workers
from soccero_agents.workers.parcels import Parcel
from soccero_agents.workers.pools import Needs, Workers, local_workers, worker_count

__all__ = ["Needs", "Parcel", "Workers", "local_workers", "ray_workers", "worker_count"]
