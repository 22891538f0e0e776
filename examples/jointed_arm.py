"""Swing an arm of three links from right to left, between two posts, with a roadmap."""

import numpy as np
import shapely

from gumption.solve import roadmap

LINKS = np.array([1.0, 0.8, 0.6])
POSTS = shapely.MultiPoint([(0.9, 1.5), (-0.9, 1.5)]).buffer(0.3)
JOINT_LIMITS = [(0, np.pi), (-2.6, 2.6), (-2.6, 2.6)]


def arm(angles):
    """Each angle is measured from the link before."""
    headings = np.cumsum(angles)
    steps = LINKS[:, None] * np.column_stack([np.cos(headings), np.sin(headings)])
    return shapely.LineString([(0, 0), *steps.cumsum(axis=0)])


def is_free(angles):
    pose = arm(angles)
    return pose.is_simple and pose.bounds[1] >= 0 and pose.distance(POSTS) > 0.05


if __name__ == "__main__":
    found = roadmap(is_free, (0.2, 0, 0), (np.pi - 0.2, 0, 0), JOINT_LIMITS)
    print(f"{found.status.capitalize()}.", found)
    print("Angles in degrees:", np.degrees(found.path).round(), sep="\n")
