"""The attention paper's score for one direction: a Gaussian on the plane of the screen."""

import math

VIEW_DEGREES = 120  # reproduces the paper's scenario
SIGMA_SHARE = 0.2  # of the view's width and height
SIGMA = SIGMA_SHARE * 2 * math.tan(math.radians(VIEW_DEGREES / 2))


def direction_score(across: float, up: float) -> float:
    """For degrees from the centre of the screen."""
    if abs(across) >= 90 or abs(up) >= 90:  # the line of sight no longer meets the screen's plane
        return 0
    distance = math.tan(math.radians(across)) ** 2 + math.tan(math.radians(up)) ** 2
    return 100 * math.exp(-distance / (2 * SIGMA**2))
