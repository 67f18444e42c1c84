"""Runs the cocotb tests in Icarus Verilog. Usage: simulate.py TOP DIRECTORY SOURCE..."""

import sys

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def main(top: str, directory: str, *sources: str) -> None:
    runner = get_runner("icarus")
    runner.build(
        sources=sources,
        hdl_toplevel=top,
        build_dir=directory,
        timescale=("1ns", "1ns"),
        always=True,
    )
    tests, failures = get_results(runner.test("test_cores", hdl_toplevel=top, seed=0))
    if failures or not tests:
        sys.exit(f"{top}: {failures} of {tests} tests failed")


if __name__ == "__main__":
    main(*sys.argv[1:])
