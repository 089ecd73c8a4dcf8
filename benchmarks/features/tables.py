"""The timings as Markdown."""

from collections.abc import Callable

from benchmarks.common import Timing, print_table

Results = dict[str, dict[str, Timing | str]]  # by feature and input; text says why there is no timing
SMALL, LARGE = "50000", "500000"
TITLES = {"python": "Python", "cli": "Command line, from start to exit", "window": "Window"}


def print_surface(surface: str, results: Results, inputs: list[str]) -> None:
    print(f"**{TITLES[surface]}**: seconds{', and the longest stall in ms' * (surface == 'window')}\n")
    with_ratio = SMALL in inputs and LARGE in inputs
    heads = [f"{int(name):,} rows" if name.isdigit() else name.replace("-", " ") for name in inputs]
    rows = [
        [feature, *(cell_text(cells.get(name, "")) for name in inputs), *[_ratio(cells)] * with_ratio]
        for feature, cells in results.items()
    ]
    print_table(["Feature", *heads, *["500,000 / 50,000"] * with_ratio], rows)
    _print_worst("Slowest answer to Stop", results, lambda timing: timing.stop)
    _print_worst("Longest stall", results, lambda timing: timing.stall)
    _print_worst("Longest stall without other programs' time", results, lambda timing: timing.stall_cpu)
    print(flush=True)


def cell_text(timing: Timing | str) -> str:
    if isinstance(timing, str):
        return timing
    seconds = max(timing.seconds, 0.01)
    text = (
        f"{seconds:.{2 if seconds < 1 else 1}f}"
        if timing.stop is None
        else f">{round(2 * (seconds - timing.stop)) / 2:g}"
    )
    return text if timing.stall is None else f"{text} ({timing.stalls_ms[0]})"


def _ratio(cells: dict[str, Timing | str]) -> str:
    small, large = cells.get(SMALL), cells.get(LARGE)
    if isinstance(small, Timing) and isinstance(large, Timing) and small.stop is None:
        return f"{'>' * (large.stop is not None)}{large.seconds / small.seconds:.1f}"
    return ""


def _print_worst(title: str, results: Results, measure: Callable[[Timing], float | None]) -> None:
    found = [
        (seconds, feature, name)
        for feature, cells in results.items()
        for name, timing in cells.items()
        if isinstance(timing, Timing) and (seconds := measure(timing)) is not None
    ]
    if found:
        seconds, feature, name = max(found)
        print(f"{title}: {1000 * seconds:.0f} ms ({feature}, {name}).")
