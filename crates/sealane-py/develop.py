"""Installs the package into the running Python, with a module that Cargo has already built.

`maturin develop` would compile the library a second time. Usage: develop.py BUILT_MODULE
"""

import shutil
import sys
import sysconfig
import tomllib
from pathlib import Path

root = Path(__file__).parents[2]
settings = tomllib.loads((root / "pyproject.toml").read_text())
site = Path(sysconfig.get_path("platlib"))

for earlier in [*site.glob("sealane"), *site.glob("sealane-*.dist-info")]:
    shutil.rmtree(earlier)
shutil.copytree(root / settings["tool"]["maturin"]["python-source"] / "sealane", site / "sealane")
shutil.copy(sys.argv[1], site / "sealane" / "_native.abi3.so")

metadata = site / "sealane-0.dist-info"
metadata.mkdir()
(metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: sealane\nVersion: 0\n")
with (metadata / "entry_points.txt").open("w") as file:
    for group, entries in settings["project"]["entry-points"].items():
        print(
            f"[{group}]", *(f"{name} = {to}" for name, to in entries.items()), sep="\n", file=file
        )

# With this list, pip can replace the package.
files = [path for path in site.glob("sealane*/*") if path.is_file()] + [metadata / "RECORD"]
(metadata / "RECORD").write_text("".join(f"{path.relative_to(site)},,\n" for path in files))
