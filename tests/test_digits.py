"""Columns of numbers line up, but never at the price of a wrong figure."""

import numpy as np
import pytest

from ppr.digits import number_writer


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([13.37, 1.6, 0.0], ["13.37", "1.60", "0.00"]),
        ([0.15600001, 0.14771234, -0.0116], ["0.1560", "0.1477", "-0.0116"]),
        ([2512.34567891, 1834.1, 0.84781], ["2512", "1834", "0.8478"]),
        ([1998.0, 2024.0], ["1998", "2024"]),
        ([9500.0, 12000.0], ["9,500", "12,000"]),
        ([0.91234567, 0.8123456, 22626.21987654], ["0.9123", "0.8123", "22,626"]),
        ([1.23456789e-12, 3e-12], ["1.235e-12", "3e-12"]),
    ],
)
def test_a_column_shares_its_decimals_unless_they_would_distort_a_value(values, expected):
    assert list(map(number_writer(np.array(values), ","), values)) == expected
