"""Until its users have `ManagerSpec`."""


def without_variant(name: str) -> str:
    plain, _, variant = name.rpartition("+")
    return plain if plain and variant in ("greedy", "search") else name
