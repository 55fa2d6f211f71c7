"""A difference between two coefficients: its t test, its verdict, and Holm's correction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from agreement.estimate import Estimate, Result
from agreement.ratings import Floats
from agreement.shares import divide

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Side(Result):
    """One side on the items in common. Its estimate's interval is over items only."""

    estimate: Estimate
    n_raters: int
    n_labels: int
    prevalence: list[float]  # each of `Comparison.categories`' share of the labels


@dataclass(frozen=True)
class Comparison(Result):
    """`difference` is first − second. `reason` says what is missing, and why.

    `general` is true where the interval covers the choice of people as well as of items. Two
    groups for which it can't have no `p` and no verdict: `p_these_raters` and the interval then
    hold for these people only. `verdict` is "higher" or "lower" (the first side is), "unclear" or
    None. After `holm`, the verdict follows `p_adjusted`, and the interval has its `confidence`.
    """

    first: Side
    second: Side
    categories: list[Any]
    n_items: int
    n_tasks: int
    n_raters_on_both_sides: int
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    se: float | None = None
    df: float | None = None
    se_items: float | None = None
    se_raters: float | None = None
    general: bool = False
    p_these_raters: float | None = None
    p_adjusted: float | None = None
    confidence: float = 1 - SIGNIFICANCE
    verdict: str | None = None
    reason: str | None = None

    def sentence(self, first: str, second: str) -> str:
        """The result in words that claim no more than the data allow, given the sides' names."""
        if self.difference is None:
            return f"“{first}” and “{second}” can't be compared. {self.reason}"
        figures = f"difference in {self.first.estimate.name} {self.difference:+z.3f}"
        if self.low is not None:
            level = f"{100 * self.confidence:.4g}%"
            figures += f", {level} interval {self.low:+z.3f} to {self.high:+z.3f}"
        if self.verdict is None:
            return f"No general verdict on “{first}” against “{second}” ({figures}). {self.reason}"
        p = self.p if self.p_adjusted is None else self.p_adjusted
        figures += ", p < 0.001" if (p or 0) < 0.001 else f", p = {p:.3f}"
        figures += "" if self.p_adjusted is None else " after Holm's correction"
        claim = f"Agreement is {self.verdict} for “{first}” than for “{second}”"
        if self.verdict == "unclear":
            claim = f"These data don't show whether agreement is higher for “{first}” or “{second}”"
        return f"{claim} ({figures}). {self.reason or ''}".rstrip()

    def at(self, significance: float) -> "Comparison":
        """With the interval and the verdict of a two-sided test at this level."""
        if self.difference is None or self.se is None or self.df is None:
            return self
        reach = float(stdtrit(self.df, 1 - significance / 2)) * self.se
        low, high = self.difference - reach, self.difference + reach
        verdict = "higher" if low > 0 else "lower" if high < 0 else "unclear"
        return replace(
            self,
            low=low,
            high=high,
            confidence=1 - significance,
            verdict=None if self.p is None else verdict,
        )


def deviations(left_out: Floats) -> Floats:
    """Leave-one-out values, along the last axis, as terms whose squares sum to their variance."""
    n = left_out.shape[-1]
    return np.asarray((left_out - left_out.mean(axis=-1, keepdims=True)) * np.sqrt((n - 1) / n))


def t_test(difference: Any, terms: Sequence[tuple[Any, float]]) -> tuple[Any, Any, Any]:
    """The standard error, Satterthwaite's degrees of freedom and the two-sided p, from variances
    that each come with their degrees of freedom. It takes numbers or arrays.
    """
    variance = sum(part for part, _ in terms)
    df = divide(variance**2, sum(part**2 / freedom for part, freedom in terms))
    df = np.maximum(df, 1)
    se = np.sqrt(variance)
    return se, df, 2 * stdtr(df, -np.abs(divide(difference, se)))


def holm(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The comparisons, in the same order, corrected for their number by Holm's method.

    Each interval is widened to the level at which its step is tested, so that it leaves out 0
    exactly when `p_adjusted` is under 0.05. One comparison needs no correction.
    """
    raw = [each.p_these_raters if each.p is None else each.p for each in comparisons]
    steps = sorted((p, index) for index, p in enumerate(raw) if p is not None)
    corrected, adjusted, divisor = list(comparisons), 0.0, 1
    if len(steps) < 2:
        return corrected
    for step, (p, index) in enumerate(steps):
        if adjusted < SIGNIFICANCE:  # testing stops at the first step that finds nothing
            divisor = len(steps) - step
        adjusted = min(max(adjusted, p * (len(steps) - step)), 1.0)
        widened = comparisons[index].at(SIGNIFICANCE / divisor)
        corrected[index] = replace(widened, p_adjusted=None if widened.p is None else adjusted)
    return corrected
