"""Contour lines on a rectangular grid."""

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from shrinklab.support.arrays import Floats

SHARES = (0.5, 0.8, 0.95)


def outlines(x: Floats, y: Floats, heights: Floats, levels: Floats) -> list[list[Floats]]:
    """For each level, its lines as rows of (x, y). `heights` has a row for each y, and NaN where there is none."""
    across, up, height = (np.asarray(array, dtype=np.float64) for array in (*np.meshgrid(x, y), heights))
    # contourpy's usual entry point takes longer to check its input than to trace these lines.
    tracer = SerialContourGenerator(
        across,
        up,
        height,
        np.isnan(heights),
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
    order = np.argsort(-logs, axis=None)
    enclosed = np.cumsum(mass.ravel()[order]) - mass.ravel()[order] / 2
    shares = [share for share in SHARES if share < enclosed[-1]]
    return dict(zip(shares, outlines(x, y, logs, np.interp(shares, enclosed, logs.ravel()[order])), strict=True))
