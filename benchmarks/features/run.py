"""Which cells are timed."""

import argparse
import sys
from pathlib import Path

from benchmarks.common import Timing, apart, scratch
from benchmarks.features.catalogue import Feature, features
from benchmarks.features.inputs import ODD_TABLES, Input
from benchmarks.features.surfaces import SURFACES, settle
from benchmarks.features.tables import Results, cell_text, print_surface
from ppr.errors import PPRError
from ppr.plugin.registry import default_registry
from ppr.workflows.warmup import warm_up

DESCRIPTION = (
    "Time every feature through Python, the command line and the window, on fresh tables. Progress goes to standard "
    "error, and the tables to standard output. Every cell runs to its end, so the whole takes hours: choose a part "
    "with --inputs, --features, --skip and --surfaces. Without a screen, set QT_QPA_PLATFORM=offscreen."
)
INPUTS = ["500", "50000", "500000", *ODD_TABLES]
NO_LIMIT = 86_400.0  # seconds; timers need a number


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=DESCRIPTION)
    parser.add_argument("--inputs", nargs="+", default=INPUTS, help=f"numbers of rows, or {', '.join(ODD_TABLES)}")
    parser.add_argument("--features", nargs="+", help="words of their names, such as: smoother mars report")
    parser.add_argument("--surfaces", nargs="+", choices=list(SURFACES), default=list(SURFACES))
    parser.add_argument("--skip", nargs="+", default=[], help="features to leave out, named in the same way")
    parser.add_argument("--limit", type=float, default=NO_LIMIT, help="press Stop after so many seconds, and time that")
    parser.add_argument("--seed", type=int, default=0, help="draws other tables")
    return parser.parse_args()


def is_wanted(feature: Feature, arguments: argparse.Namespace) -> bool:
    names = {feature.name, *feature.name.split()}
    return (not arguments.features or not names.isdisjoint(arguments.features)) and names.isdisjoint(arguments.skip)


def measure(surface: str, feature: Feature, data: Input, limit: float) -> Timing | str:
    try:
        return SURFACES[surface](feature, data, limit) or "-"
    except (PPRError, RuntimeError) as error:
        print(error, file=sys.stderr)
        return "failed"
    finally:
        settle()


def run(surface: str, folder: Path, arguments: argparse.Namespace) -> Results:
    registry, results = default_registry(), Results()
    warm_up(registry)
    for name in arguments.inputs:
        data = Input(name, arguments.seed, folder / name, registry)
        for feature in features(data):
            if is_wanted(feature, arguments):
                timing = measure(surface, feature, data, arguments.limit)
                results.setdefault(feature.name, {})[name] = timing
                print(f"{surface}, {name}, {feature.name}: {cell_text(timing)}", file=sys.stderr)
    return results


def main() -> None:
    arguments = parse()
    stopped = " A cell marked > was stopped at that time." if arguments.limit < NO_LIMIT else ""
    print(f"Times under 0.01 s show as 0.01, and - means that the surface has no such step.{stopped}")
    print("The ratio of 500,000 rows to 50,000 should be at most 11.\n")
    with scratch() as folder:
        for surface in arguments.surfaces:
            # The window changes how its process collects garbage and switches threads.
            print_surface(surface, apart(run, surface, folder, arguments), arguments.inputs)
