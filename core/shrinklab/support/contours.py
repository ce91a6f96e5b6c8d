"""Contour lines on a rectangular grid."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from scipy import ndimage

from shrinklab.support.arrays import Floats

SHARES = (0.5, 0.8, 0.95)
_MOST_SHARE_MISSED = 0.01


def outlines(x: Floats, y: Floats, heights: Floats, levels: Floats) -> list[list[Floats]]:
    """For each level, its lines as rows of (x, y). `heights` has a row for each y, and NaN where there is none.

    For a slanted grid, `x` and `y` have the shape of `heights`.
    """
    across, up, height = np.empty((3, *heights.shape))
    across[:], up[:], height[:] = x, y.reshape(len(heights), -1), heights
    # contourpy's usual entry point takes longer to check its input than to trace these lines.
    tracer = SerialContourGenerator(
        across,
        up,
        height,
        np.isnan(height),
        corner_mask=True,
        line_type=LineType.Separate,
        fill_type=FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=ZInterp.Linear,
    )
    return [[np.asarray(line) for line in tracer.lines(level)] for level in levels]


def densest_regions(x: Floats, y: Floats, density: Floats, mass: Floats) -> dict[float, list[Floats]]:
    """The outlines of the densest regions that hold each of `SHARES`, as far as the grid holds that much mass."""
    logs = np.log(density + 1e-300)
    order = logs.argsort(axis=None)[::-1]
    masses = mass.take(order)
    enclosed = masses.cumsum() - masses / 2
    shares = [share for share in SHARES if share < enclosed[-1]]
    return dict(zip(shares, outlines(x, y, logs, np.interp(shares, enclosed, logs.take(order))), strict=True))


def around_draws(x: Floats, y: Floats, logs: Floats, places: Sequence[Floats]) -> dict[float, list[Floats]]:
    """As `densest_regions`, with each level set by the share of draws above it. `places` has their rows and columns.

    That stays right where the cells are too coarse for the density, even if it is infinite. A share is left out if
    no level holds it, because too many draws lie on one point or beyond the grid.
    """
    heights = np.sort(ndimage.map_coordinates(logs, places, order=1, cval=-1e4))
    levels = heights[[round((1 - share) * len(heights)) for share in SHARES]] - 1e-9
    shares_held = 1 - heights.searchsorted(levels) / len(heights)
    kept = shares_held < np.add(SHARES, _MOST_SHARE_MISSED)
    return dict(zip(compress(SHARES, kept), outlines(x, y, logs, levels[kept]), strict=True))


def in_view(regions: dict[float, list[Floats]], across: Floats, up: Floats) -> dict[float, list[Floats]]:
    """The regions whose outlines can be seen between these ends of two axes."""
    return {share: lines for share, lines in regions.items() if any(_enters(line, across, up) for line in lines)}


def caption(shares: Iterable[float]) -> str:
    """A sentence that names these shares, if there are any."""
    named = [f"{share:.0%}" for share in shares]
    if len(named) > 1:
        return f"Contours hold {', '.join(named[:-1])} and {named[-1]}."
    return f"The contour holds {named[0]}." if named else ""


def _enters(line: Floats, across: Floats, up: Floats) -> bool:
    x, y = line[0].tolist()
    if across[0] < x < across[1] and up[0] < y < up[1]:
        return True
    # A long segment can cross the chart with both its ends outside. These are how far along it each edge is met.
    with np.errstate(divide="ignore", invalid="ignore"):
        first, second = (np.array([across, up]).T[..., None] - line.T[:, :-1]) / (line.T[:, 1:] - line.T[:, :-1])
    enters, leaves = np.minimum(first, second).max(axis=0, initial=0), np.maximum(first, second).min(axis=0, initial=1)
    return bool((enters <= leaves).any())
