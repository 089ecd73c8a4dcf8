"""What true monotone constraints cost in held-out error and in time."""

from benchmarks.boosting import cross_validate, ppr
from benchmarks.common import options, print_table

RISING = {
    "ames": ["Gr_Liv_Area", "Year_Built", "Total_Bsmt_SF", "Garage_Area", "Lot_Area"],
    "mortgage_denial": ["pirat", "lvrat", "chist", "mhist", "phist"],
}


def main() -> None:
    shared, rows = options(__doc__).parse_args().shared, []
    for name, columns in RISING.items():
        path = shared / "suite" / f"{name}.csv"
        runs = [cross_validate(path, ppr(monotone=signs)) for signs in (None, dict.fromkeys(columns, 1)) * 2]
        free, held = runs[2:]  # the first two load the kernels
        rows.append([name, free.error, held.error, held.error / free.error, held.seconds / free.seconds])
    print_table(["Table", "Free", "Constrained", "Ratio", "Ratio of times"], rows)


if __name__ == "__main__":
    main()
