"""Build the QGIS plugin's zip: its code, chronovia's wheel, the settings' help and the demo.

Run it where chronovia is installed: python scripts/build_plugin.py --out chronovia_qgis.zip
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import chronovia
from chronovia.study.reference import tables

ROOT = Path(__file__).resolve().parents[1]
NAME = "chronovia_qgis"


def fill(plugin: Path) -> None:
    """Make the plugin's folder, as QGIS will unpack it."""
    shutil.copytree(ROOT / "plugin" / NAME, plugin, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "LICENSE", plugin)
    build = ["wheel", "--quiet", "--no-deps", "--wheel-dir", str(plugin), str(ROOT)]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    version = next(plugin.glob("*.whl")).name.split("-")[1]
    with (plugin / "metadata.txt").open("a", encoding="utf-8") as metadata:
        metadata.write(f"version={version}\n")
    descriptions = {table.name: table.description for table in tables()} | {
        f"{table.name}.{key.name}": key.description for table in tables() for key in table.keys
    }
    (plugin / "descriptions.json").write_text(json.dumps(descriptions), encoding="utf-8")
    chronovia.write_demo(plugin / "demo")


def main() -> None:
    """Write the zip."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("dist") / f"{NAME}.zip", metavar="FILE")
    out = parser.parse_args().out
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder) / NAME)
        archive = shutil.make_archive(str(Path(folder) / NAME), "zip", folder, NAME)
        out.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(archive, out)
    print(f"Wrote {out}. In QGIS: Plugins > Manage and Install Plugins > Install from ZIP.")


if __name__ == "__main__":
    main()
