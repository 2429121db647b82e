"""Run every benchmark, one after another: python -m benchmarks [--full] [--scribbles FOLDER]"""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--full", action="store_true", help="add the slowest peers")
parser.add_argument("--scribbles", metavar="FOLDER", help="see benchmarks/scribbles.py")
parser.add_argument("--nuclei", metavar="FOLDER", help="see benchmarks/objects.py")
options = parser.parse_args()
full = ["--full"] * options.full
folder = [options.scribbles] if options.scribbles else []

for name, *arguments in [
    ["color", *folder],
    ["color_browser"],
    ["walker", *full, *(f"--scribbles={each}" for each in folder)],
    ["walker_browser"],
    ["explore_browser"],
    ["snakes", *full],
    ["polygons"],
    ["real_snakes", *([f"{options.nuclei}/fluorescent-*"] if options.nuclei else [])],
    ["snake_constants"],
    ["cutout"],
    *([["cutout", *folder]] if folder else []),
    *([["graph_cuts", *folder]] if folder else []),
    ["cutout_browser"],
    ["objects", *([options.nuclei] if options.nuclei else [])],
    ["classifier", *([options.nuclei] if options.nuclei else [])],
    ["functions"],
    ["cold"],
    ["lessons"],
]:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
