"""Plots of speed against message size."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib import pyplot, rc_context
from measure import Speeds

# A line's label, and its row with the operation and the mode left open.
Lines = Mapping[str, str]


def plot(path: Path, speeds: Speeds, panels: Mapping[str, Lines]) -> None:
    """Batches are solid, sealane's single calls dashed and peers dotted, in their algorithm's colour."""
    colours: dict[str, str] = {}
    # Text stays text, and fixed ids keep the file's changes to those of its figures.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "sealane", "font.size": 9}):
        figure, all_axes = pyplot.subplots(
            1, len(panels), figsize=(9, 3.6), sharey=True, layout="constrained", squeeze=False
        )
        for axes, (title, lines) in zip(all_axes[0], panels.items(), strict=True):
            for label, row in lines.items():
                cells = (cell for cell in speeds if cell[0] == row and cell[1].isdigit())
                sizes = sorted(int(size) for _, size in cells)
                colour = colours.setdefault(row.split("/")[1], f"C{len(colours)}")
                style = ":" if not row.startswith("sealane") else "-" if "batch" in row else "--"
                gbps = [speeds[row, str(size)] for size in sizes]
                axes.plot(sizes, gbps, style, color=colour, marker=".", label=label)
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:.0f}")
            axes.set(title=title, xlabel="bytes per message")
            axes.grid(alpha=0.3)
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False, loc="upper left")
        all_axes[0][0].set(ylabel="Gbit/s on one core", ylim=(0, None))
        figure.savefig(path, metadata={"Date": None})
