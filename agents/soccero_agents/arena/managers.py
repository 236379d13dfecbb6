"""The managers of a plan, as one process holds them: ours in it, and each user's in a process of its own."""

import contextlib
from dataclasses import replace
from pathlib import Path

from soccero_agents.arena.answers import Answerer, Checked, Ours
from soccero_agents.arena.entrants import Entrant
from soccero_agents.arena.host import Hosted
from soccero_agents.arena.plan import Plan
from soccero_agents.arena.programs import Command
from soccero_agents.arena.traces import no_trace, trace_of
from soccero_agents.workers import Parcel

MOST_HOSTS = 8  # kept alive at once


class ManagerProcesses:
    """Each entrant is loaded when it is first asked for, by its index in the plan."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._loaded: dict[int, Answerer] = {}  # the least recently used first

    def __getitem__(self, index: int) -> Answerer:
        self._loaded[index] = self._loaded.pop(index) if index in self._loaded else self._load(index)
        hosts = [key for key, each in self._loaded.items() if isinstance(each, Hosted)]
        for key in hosts[:-MOST_HOSTS]:
            self._loaded.pop(key).close()
        return self._loaded[index]

    def _load(self, index: int) -> Answerer:
        plan = self.plan
        entrant = plan.entrants[index]
        if entrant.is_ours:
            return Ours(entrant.source)
        if plan.isolate or isinstance(entrant.source, Command):
            return Hosted(entrant.name, entrant.load, plan.rules, plan.forfeit_after)
        return Checked(entrant.load_here(plan.rules), plan.rules)

    def trace(self, index: int) -> str | None:
        """None for an entrant that the plan says all about."""
        entrant = self.plan.entrants[index]
        answerer = self[index]
        if entrant.is_known:
            return None
        if isinstance(answerer, Hosted):
            return answerer.trace
        if entrant.is_ours:
            with contextlib.suppress(Exception):
                return trace_of(Parcel(entrant).with_code)
        return no_trace()

    def packed(self) -> Plan:
        """The plan for other machines: an entrant that is read from files here travels as it was loaded."""
        return replace(self.plan, entrants=tuple(map(self._packed, range(len(self.plan.entrants)))))

    def _packed(self, index: int) -> Entrant:
        entrant = self.plan.entrants[index]
        if not isinstance(entrant.source, str | Path):
            return entrant
        with contextlib.closing(Hosted(entrant.name, entrant.load, self.plan.rules, self.plan.forfeit_after)) as host:
            return replace(entrant, source=host.packed() or entrant.source)

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()
