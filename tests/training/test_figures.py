"""Figures and tables."""

import numpy as np
import pytest

from training.errors import DataError
from training.evaluation.figures import bootstrapped, distinct_bigrams, rate, with_table
from training.evaluation.report import choose_suites, table


def test_wilsons_interval_for_8_of_10():
    assert rate("", [True] * 8 + [False] * 2).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_a_bootstrap_of_a_mean_is_about_two_standard_errors_wide():
    low, high = bootstrapped("", np.array([0, 1] * 200), np.mean).interval
    assert (low, high) == pytest.approx((0.451, 0.549), abs=0.015)


def test_distinct_bigrams_do_not_span_replies():
    assert distinct_bigrams("", ["A b c.", "a b"]).value == 2 / 3


def test_a_table_replaces_its_own_section_only():
    page = "Text\n<!-- a -->\nold\n<!-- end -->\n<!-- b -->\nkept\n<!-- end -->\n"
    text = table([rate("Hits", [True, False])])
    assert "| Hits | 0.500 | 0.095 to 0.905 | 2 |" in text
    assert with_table(page, "a", text) == page.replace("old\n", text)
    assert with_table(page.replace("old\n", ""), "a", text) == page.replace("old\n", text)


def test_an_unknown_suite_is_named():
    with pytest.raises(DataError, match="'nope'"):
        choose_suites(["guards", "nope"])
