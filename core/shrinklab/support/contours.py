"""Contour lines on a rectangular grid."""

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from shrinklab.support.arrays import Floats

SHARES = (0.5, 0.8, 0.95)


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
