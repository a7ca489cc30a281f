"""Run `foldwise evaluate` with its defaults on every file in the manifest of FOLDWISE_REAL_FILES."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def main() -> int:
    if not (folder := os.environ.get("FOLDWISE_REAL_FILES")):
        sys.exit("Set FOLDWISE_REAL_FILES to a folder of tables with a manifest.json.")
    failures = 0
    for entry in json.loads(Path(folder, "manifest.json").read_text()):
        arguments = ["evaluate", str(Path(folder, entry["name"])), "--target", str(entry["target"]), "--json"]
        if entry["name"] == "AirQualityUCI.csv":  # Foldwise asks whether the −200 in its target is a code
            arguments.append("--missing=-200")
        began = time.monotonic()
        done = subprocess.run([sys.executable, "-m", "core.cli", *arguments], capture_output=True, text=True)
        if done.returncode:
            found, passed = done.stderr.strip(), False
        else:
            result = json.loads(done.stdout)
            best = result["recommended"]
            passed = best["low"] is not None and all(each["score"] is not None for each in result["estimates"])
            found = f"{len(result['estimates'])} methods, {result['metric']} {best['score']}"
        print(f"{entry['name']}: {time.monotonic() - began:.0f} s, {found}{'' if passed else ', FAILED'}", flush=True)
        failures += not passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
