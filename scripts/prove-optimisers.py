#!/usr/bin/env python3
"""Passes levels through gltfpack and glTF-Transform. Each must run as its source does, or `check` must say why not."""
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build").resolve()
TOOLS = BUILD / "optimisers"
GLTFPACK = "gltfpack -kn -ke -km -kv -i IN -o OUT"
SAFE = [GLTFPACK + " -vpf", GLTFPACK + " -vpf -cc", "gltf-transform copy IN OUT", "gltf-transform draco IN OUT"]
QUANTISING = [GLTFPACK, GLTFPACK + " -cc", "gltf-transform meshopt IN OUT"]


def optimise(command: str, source: Path, result: Path) -> None:
    tool, *words = [{"IN": str(source), "OUT": str(result)}.get(word, word) for word in command.split()]
    subprocess.run([TOOLS / "node_modules/.bin" / tool, *words], check=True, capture_output=True)


def epiphyte(*arguments: Any) -> Any:
    return json.loads(subprocess.check_output([BUILD / "epiphyte", *arguments, "--json"], stderr=subprocess.DEVNULL))


def outcome(level: Path, script: Path) -> tuple[dict[str, list[float]], list[tuple[str, str]]]:
    """Where each body is once the script has begun to act, and what each named decor rides."""
    state = epiphyte("sim", level, "--script", script, "--steps", "40")
    names = {body["id"]: body["name"] for body in state["bodies"]}
    return ({body["name"]: body["center"] for body in state["bodies"]},
            sorted((decor["name"], names.get(decor["body"], "")) for decor in state["decor"] if decor["name"]))


def flatness(level: Path) -> float:
    """How much more a plant of cover is scaled across than upwards."""
    matrix = epiphyte("sim", level, "--steps", "0", "--cover=-3,0,12,1")["cover"][0]["matrix"]
    return math.hypot(*matrix[0:3]) / math.hypot(*matrix[4:7])


def main() -> int:
    subprocess.run(["npm", "install", "--prefix", TOOLS, "--no-save", "--no-audit", "--no-fund", "--ignore-scripts",
                    "--silent", "gltfpack@1.3.0", "@gltf-transform/cli@4.5.1"], check=True)
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        source, result = Path(scratch, "source.glb"), Path(scratch, "result.glb")
        script = ROOT / "tests/levels/yard.json"
        epiphyte("convert", script.with_suffix(".gltf"), "-o", source)
        centers, links = outcome(source, script)
        for command in SAFE + QUANTISING:
            optimise(command, source, result)
            new_centers, new_links = outcome(result, script)
            moved = [name for name in centers if math.dist(centers[name], new_centers.get(name, [math.inf] * 3)) > 0.01]
            warnings = epiphyte("check", result)["warnings"]
            if moved or len(new_centers) != len(centers) or new_links != links or warnings:
                faults.append(f"{command}: moved {moved}; links {new_links}; warnings {warnings}")

        def expect_warning(command: str, words: str) -> None:
            optimise(command, source, result)
            if words not in str(epiphyte("check", result)["warnings"]):
                faults.append(f"{command}: no warning says that it {words}")

        epiphyte("scatter", source, "--model", ROOT / "tests/levels/plank.gltf", "--on", "Crate", "--count", "5",
                 "-o", source)
        expect_warning(SAFE[0], "takes instances")
        epiphyte("demo", "-o", source, "--decor", "100")
        for command in SAFE[0], SAFE[2]:
            expect_warning(command, "drops physics extensions")

        epiphyte("convert", ROOT / "tests/levels/meadow.gltf", "-o", source)
        for command in *SAFE, GLTFPACK:
            optimise(command, source, result)
            if not math.isclose(flatness(result), flatness(source), rel_tol=0.01):
                faults.append(f"{command}: the plants of cover have another shape")
    print("\n".join(faults) or "Optimised levels run as their sources do")
    return len(faults) > 0


if __name__ == "__main__":
    sys.exit(main())
