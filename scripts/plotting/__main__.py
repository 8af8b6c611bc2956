"""The command line of scripts/plot."""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

from plotting.gnuplot import script_for
from plotting.sweep import PlotError, chart_of, read_rows


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/plot",
        description="Draws a sweep, with a series for each combination of its other swept fields.",
    )
    parser.add_argument("--x", metavar="NAME", help="default: the swept number with most values")
    parser.add_argument("--y", metavar="NAME", help="default: the command's result, with its error")
    parser.add_argument("sweep", help="the output of `rngcount --format csv`, or - for a pipe")
    parser.add_argument("picture", type=Path, help="a .png or .svg file to write")
    options = parser.parse_args()
    if options.picture.suffix not in (".png", ".svg"):
        parser.error("the picture's name must end in .png or .svg")
    try:
        data = sys.stdin.buffer.read() if options.sweep == "-" else Path(options.sweep).read_bytes()
        chart = chart_of(read_rows(data.decode(errors="replace")), options.x, options.y)
        script = script_for(chart, options.picture.suffix).encode()
        drawn = subprocess.run(["gnuplot"], input=script, stdout=subprocess.PIPE, check=True)
        options.picture.write_bytes(drawn.stdout)
    except (PlotError, csv.Error, OSError, subprocess.CalledProcessError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    return 0


sys.exit(main())
