"""Which cells are timed, and for how long."""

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
    "error, and the tables to standard output. Without a screen, set QT_QPA_PLATFORM=offscreen."
)
INPUTS = ["500", "50000", "500000", *ODD_TABLES]
GLANCE = 1.5  # seconds of a slow job in the window: enough to see its stalls, and how it answers Stop
ECONOMIES = (
    "To keep the run short, the command line fits only the default model past the first table (-), the window stops "
    "every other fit after {glance:g} s, and Python stops validate, tune and compare after {third:.0f} s on the tables "
    "of an odd shape. `--all` runs these in full."
)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=DESCRIPTION)
    parser.add_argument("--inputs", nargs="+", default=INPUTS, help=f"numbers of rows, or {', '.join(ODD_TABLES)}")
    parser.add_argument("--features", nargs="+", help="words of their names, such as: smoother mars report")
    parser.add_argument("--surfaces", nargs="+", choices=list(SURFACES), default=list(SURFACES))
    parser.add_argument("--limit", type=float, default=30, help="seconds after which a cell is stopped")
    parser.add_argument("--all", action="store_true", help="leave no cell out, and cut none short of the limit")
    parser.add_argument("--seed", type=int, default=0, help="draws other tables")
    return parser.parse_args()


def allowance(surface: str, feature: Feature, name: str, arguments: argparse.Namespace) -> float:
    """The seconds that a cell gets. Zero leaves it out."""
    if arguments.all or feature.fits in ("none", "default"):
        return arguments.limit
    if surface == "cli":
        return arguments.limit if name == arguments.inputs[0] else 0
    if surface == "window":
        return min(arguments.limit, GLANCE)
    return arguments.limit / 3 if feature.fits == "many" and name in ODD_TABLES else arguments.limit


def measure(surface: str, feature: Feature, data: Input, limit: float) -> Timing | str:
    if not limit:
        return "-"
    try:
        return SURFACES[surface](feature, data, limit) or "in fit"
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
            if not arguments.features or {feature.name, *feature.name.split()} & set(arguments.features):
                timing = measure(surface, feature, data, allowance(surface, feature, name, arguments))
                results.setdefault(feature.name, {})[name] = timing
                print(f"{surface}, {name}, {feature.name}: {cell_text(timing)}", file=sys.stderr)
    return results


def main() -> None:
    arguments = parse()
    economies = "" if arguments.all else ECONOMIES.format(glance=GLANCE, third=arguments.limit / 3)
    print("Times under 0.01 s show as 0.01. A cell marked > was stopped at that time. The ratio should be at most 11.")
    print(economies + "\n")
    with scratch() as folder:
        for surface in arguments.surfaces:
            # The window changes how its process collects garbage and switches threads.
            print_surface(surface, apart(run, surface, folder, arguments), arguments.inputs)
