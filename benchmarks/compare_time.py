"""How long Compare takes on Boston with its default settings. The target is 30 s."""

import time

from benchmarks.common import load_folded, options, print_table, timed
from ppr.data import Roles
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.selection import Plan
from ppr.workflows.compare import compare
from ppr.workflows.warmup import warm_up


def main() -> None:
    frame, registry = load_folded(options(__doc__).parse_args().shared, "boston")[0], default_registry()
    recipe = Recipe(Roles(tuple(frame.columns[-1:]), tuple(frame.columns[:-1])))
    warm_up(registry)
    cpu = time.process_time()
    seconds, result = timed(lambda: compare(frame, recipe, None, Plan(), registry))
    each = ", ".join(f"{row.name} {row.seconds:.1f}" for row in result.rows)
    columns = ["Seconds", "CPU seconds", "Thread seconds by learner, best first"]
    print_table(columns, [[seconds, time.process_time() - cpu, each]])


if __name__ == "__main__":
    main()
