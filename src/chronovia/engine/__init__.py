"""Influence, routes, activation and cascades: arrays in, arrays out."""

from chronovia.engine.model import LANES, Model

__all__ = ["ACTIVE", "INFORMED", "LANES", "Model"]

ACTIVE = 0.5
"""The alpha from which a segment counts as active."""
INFORMED = 1e-6
"""Below this final alpha, the sites say nothing about a segment."""
