"""Work in other processes: on this machine through loky, or on a cluster through Ray."""

from soccero_agents.workers.cluster import RayCrew, ray_workers
from soccero_agents.workers.crews import Crew, LocalCrew, WorkerLostError
from soccero_agents.workers.parcels import Parcel
from soccero_agents.workers.pools import Needs, Workers, local_workers, worker_count

__all__ = [
    "Crew",
    "LocalCrew",
    "Needs",
    "Parcel",
    "RayCrew",
    "WorkerLostError",
    "Workers",
    "local_workers",
    "ray_workers",
    "worker_count",
]
