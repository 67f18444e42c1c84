"""Writes the page for the CPU whose results measure.py has saved."""

import sys
from collections.abc import Iterable
from pathlib import Path

import library
import papers
import scripts
from losses import Case, against_peers, all_cases, losses
from measure import SHORT_PAGE_BACKEND, SHORT_PAGE_PARTS
from plots import draw
from results import ROOT, saved


def write(page: str, template: str, sections: dict[str, str], cases: Iterable[Case]) -> int:
    """Returns the exit status, which is 1 if a loss has no cause."""
    table_of_losses, unexplained = losses(cases)
    text = Path(__file__).with_name(template).read_text()
    (ROOT / "docs" / page).write_text(text.format(losses=table_of_losses, **sections))
    for case in unexplained:
        print(f"no cause in causes.toml: {case.name} ({case.ratio:.2f})", file=sys.stderr)
    return 1 if unexplained else 0


def main() -> int:
    machine = saved("machine")
    if machine["backend"] == SHORT_PAGE_BACKEND:
        sections = machine | library.packet_sections()
        cases = (case for part in SHORT_PAGE_PARTS for case in against_peers(part))
        return write("performance-vaes256.md", "template-vaes256.md", sections, cases)
    draw(ROOT / "docs/plots")
    sections = machine | library.sections() | papers.sections() | scripts.sections()
    return write("performance.md", "template.md", sections, all_cases())


if __name__ == "__main__":
    sys.exit(main())
