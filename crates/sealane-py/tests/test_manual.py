"""The examples of docs/python.md, and the docstrings."""

import doctest
import re
from pathlib import Path

import sealane

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_examples_run():
    examples, names = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL), {}
    assert examples
    for example in examples:
        exec(example, names)  # noqa: S102


def test_the_package_s_example_runs():
    failed, attempted = doctest.testmod(sealane)
    assert attempted and not failed
