"""The tables of the library's speed, from Rust and from C."""

import statistics

from measure import SLOWER_BACKENDS
from results import Row, Rows, as_rows, rows, saved
from tables import figure, pair, span, table

BOTH_WAYS = ("seal", "open")
GRID_SIZES = ("64", "1536", "16384")
# The modes paper's own modes have a table with that paper's method.
STANDARD_MODES = ("gcm", "ccm", "ocb3", "siv", "cmac", "cbc", "ctr")


# These differ from another algorithm only in constants or padding, so the tables leave them out.
VARIANTS = ("-paper", "-len64")


def peer_name(row: Row) -> str:
    return row.implementation.removesuffix("-avx2")


def strongest(measured: Rows) -> Row:
    """The fastest peer, through whichever of its calls is fastest."""
    row = measured.peers().fastest()
    assert row
    return row


def packets() -> str:
    measured, lines = rows("traffic"), []
    for flows in measured.each("flows"):
        for algorithm in measured.each("algorithm"):
            cell = measured.where(algorithm=algorithm, flows=flows)
            single, eight, full = (
                [cell.ours(mode=mode, operation=way).only().gbps for way in BOTH_WAYS]
                for mode in ("single", "burst-8", "burst-32")
            )
            peers = [strongest(cell.where(operation=way)) for way in BOTH_WAYS]
            lines.append(
                [
                    f"`{algorithm}`",
                    f"{flows:,}",
                    *map(pair, [single, eight, full, [peer.gbps for peer in peers]]),
                    " / ".join(dict.fromkeys(map(peer_name, peers))),
                    " / ".join(f"{a / b.gbps:.1f}" for a, b in zip(full, peers, strict=True)),
                ]
            )
    header = ["Gbit/s, seal / open", "flows", "single calls", "bursts of 8", "bursts of 32"]
    return table([*header, "strongest peer", "which is", "bursts of 32 over it"], lines, (0, 6))


def small_bursts() -> str:
    measured = rows("small-bursts")
    columns = [(size, burst) for burst in (2, 4) for size in measured.each("size")]

    def gains(algorithm: str, size: str, burst: int) -> str:
        cell = measured.where(algorithm=algorithm, size=size)
        calls = zip(cell.where(mode=f"burst-{burst}"), cell.where(mode="single"), strict=True)
        return " / ".join(f"{batch.gbps / single.gbps:.2f}" for batch, single in calls)

    lines = (
        [f"`{name}`", *(gains(name, *column) for column in columns)]
        for name in measured.each("algorithm")
    )
    header = [f"{burst} of `{size}`" for size, burst in columns]
    return table(["over single calls, seal / open", *header], lines)


def cold() -> str:
    measured, lines = rows("cold"), []
    for algorithm in measured.each("algorithm"):
        cells = [f"`{algorithm}`"]
        for size in measured.each("size"):
            cell = measured.where(algorithm=algorithm, size=size)
            cells += [pair(row.gbps for row in cell.ours()), figure(strongest(cell).gbps)]
        lines.append(cells)
    header = [title for size in measured.each("size") for title in (f"`{size}`", "peer")]
    return table(["Gbit/s, single / bursts of 32", *header], lines)


def spread() -> dict[str, str]:
    """How far two runs of the same rows differed, in their speeds and in their leads over peers."""
    runs = [rows("traffic").where(flows=1), rows("traffic-again")]

    def lead(row: Row, run: Rows) -> float:
        rivals = run.where(algorithm=row.algorithm, operation=row.operation)
        return row.gbps / strongest(rivals).gbps

    def moved(first: list[float], second: list[float]) -> str:
        gaps = [abs(a / b - 1) for a, b in zip(first, second, strict=True)]
        return f"{statistics.median(gaps):.0%}"

    return {
        "speed_spread": moved(*([row.gbps for row in run.ours()] for run in runs)),
        "ratio_spread": moved(*([lead(row, run) for row in run.ours()] for run in runs)),
    }


def keys() -> str:
    measured, lines = rows("keys"), []
    for algorithm in measured.each("algorithm"):
        cell = measured.where(algorithm=algorithm)
        peer = strongest(cell.where(operation="rekey")).implementation
        rust, c, theirs = (
            figure(cell.where(implementation=name, operation="rekey").only().nanos)
            for name in ("sealane", "sealane-c", peer)
        )
        prepared = figure(cell.ours(operation="seal").only().nanos)
        lines.append([f"`{algorithm}`", prepared, rust, c, theirs, peer])
    header = ["ns", "prepared key", "new key", "new key, from C", "new key, strongest peer"]
    return table([*header, "which is"], lines, (0, 5))


def through_c() -> str:
    measured = rows("c")
    calls = {"single": "single calls", "burst-32": "bursts of 32"}
    columns = [(size, mode) for mode in calls for size in measured.each("size")]

    def share(cell: Rows) -> str:
        return f"{cell.where(implementation='sealane-c').only().gbps / cell.ours().only().gbps:.2f}"

    lines = (
        [f"`{name}`", *(share(measured.where(algorithm=name, size=s, mode=m)) for s, m in columns)]
        for name in measured.each("algorithm")
    )
    return table(["C over Rust", *(f"{calls[mode]}, {size} B" for size, mode in columns)], lines)


def aligned(operation: str) -> str:
    measured, lines = rows("grid").where(operation=operation), []
    for algorithm in measured.each("algorithm"):
        is_mode = algorithm.startswith("aes-")
        if algorithm.endswith(VARIANTS) or (is_mode and not algorithm.endswith(STANDARD_MODES)):
            continue
        cells, peers = [f"`{algorithm}`"], []
        for size in GRID_SIZES:
            cell = measured.where(algorithm=algorithm, size=size)
            peer = cell.peers().fastest()
            cells += [pair(row.gbps for row in cell.ours()), figure(peer.gbps) if peer else ""]
            peers += [peer_name(peer)] if peer else []
        lines.append([*cells, ", ".join(dict.fromkeys(peers))])
    header = [title for size in GRID_SIZES for title in (f"{size} B", "peer")]
    return table(["Gbit/s, single / batch", *header, "strongest peers"], lines, (0, 7))


def areion() -> str:
    measured, lines = rows("areion"), []
    sizes = measured.each("size")
    for algorithm in sorted(
        name for name in measured.each("algorithm") if not name.endswith(VARIANTS)
    ):
        for operation in measured.where(algorithm=algorithm).each("operation"):
            cells = measured.where(algorithm=algorithm, operation=operation)
            name = f"`{algorithm}`" + ("" if operation == "hash" else f", {operation}")
            if cells.peers():
                peer = strongest(cells).implementation
                name, cells = f"{name} ({peer})", cells.where(implementation=peer)
            lines.append([name, *(pair(row.gbps for row in cells.where(size=s)) for s in sizes)])
    return table(["Gbit/s, single / batch", *(f"{size} B" for size in sizes)], lines)


def backends() -> str:
    columns = [rows(f"backend-{backend}") for backend in SLOWER_BACKENDS]
    lines = (
        [f"`{name}`", *(pair(row.gbps for row in run.ours(algorithm=name)) for run in columns)]
        for name in columns[0].each("algorithm")
    )
    header = [f"`{backend}`" for backend in SLOWER_BACKENDS]
    return table(["Gbit/s, single / bursts of 32", *header], lines)


def two_cores() -> str:
    runs = zip(*map(as_rows, saved("two-cores")), strict=True)
    gains = [(first.gbps + second.gbps) / alone.gbps for alone, first, second in runs]
    return span(gains)


def packet_sections() -> dict[str, str]:
    return {"packets": packets(), "small_bursts": small_bursts(), "cold": cold()}


def sections() -> dict[str, str]:
    return {
        **packet_sections(),
        "keys": keys(),
        "c": through_c(),
        "aligned_seal": aligned("seal"),
        "aligned_open": aligned("open"),
        "areion": areion(),
        "backends": backends(),
        "two_cores": two_cores(),
        **spread(),
    }
