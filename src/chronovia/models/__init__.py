"""The models of how the sites' status spread, each with its equations and its words."""

from chronovia.models.cascade import Cascade
from chronovia.models.extended import Extended
from chronovia.models.protocol import Model

MODELS: dict[str, type[Model]] = {"cascade": Cascade, "extended": Extended}
"""Each value of the study's ``[model] kind``."""
