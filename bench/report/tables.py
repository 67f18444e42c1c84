"""Markdown tables of speeds."""

from collections.abc import Iterable, Sequence

from measure import Speeds

# Hashes have no peer with the same algorithm, so these stand in.
RIVALS = {"sha-256": "areion512-md", "blake3": "areion512-md"}
# A smaller gap is within the noise of one run.
LOSS = 0.95


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.{0 if value >= 20 else 1 if value >= 2 else 2}f}"


def label(name: str) -> str:
    implementation, algorithm, operation, mode = name.split("/")
    words = [f"`{algorithm}`", *([] if operation in ("seal", "hash") else [operation])]
    words += [] if implementation == "sealane" else [f"({implementation})"]
    return " ".join(words) + ("" if mode == "single" else f", {mode}")


def sizes_of(speeds: Speeds) -> list[str]:
    return list(dict.fromkeys(size for _, size in speeds))


def grid(speeds: Speeds, corner: str = "Gbit/s", operation: str = "") -> str:
    """A line for each row and a column for each size. An algorithm's rows stand together."""
    names = list(dict.fromkeys(name for name, _ in speeds if f"/{operation}" in name))
    algorithms = [name.split("/")[1] for name in names]
    names.sort(key=lambda name: algorithms.index(name.split("/")[1]))
    sizes = sizes_of(speeds)
    rows = ([label(name), *(figure(speeds.get((name, size))) for size in sizes)] for name in names)
    return table([corner, *sizes], rows)


def gains(speeds: Speeds, algorithm: str) -> list[float]:
    """The speed of a batch over that of single calls, at each size."""
    row = f"sealane/{algorithm}/seal"
    return [
        speeds[f"{row}/batch", size] / speeds[f"{row}/single", size] for size in sizes_of(speeds)
    ]


def losses(measurements: Iterable[Speeds]) -> str:
    """Every row in which a peer beats the same kind of call in sealane."""
    lost: dict[str, dict[str, float]] = {}
    for speeds in measurements:
        for (name, size), theirs in speeds.items():
            implementation, algorithm, call = name.split("/", 2)
            ours = speeds.get((f"sealane/{RIVALS.get(algorithm, algorithm)}/{call}", size))
            if implementation != "limit" and ours and ours < LOSS * theirs:
                lost.setdefault(label(name), {})[size] = ours / theirs
    rows = (
        [peer, ", ".join(f"{ratio:.2f} at {size}" for size, ratio in ratios.items())]
        for peer, ratios in lost.items()
    )
    return table(["peer", "sealane's speed over the peer's, by size"], rows)
