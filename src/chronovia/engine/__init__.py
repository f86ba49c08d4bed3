"""Compiled searches and flows over the roads, and the threads or cluster that run them.

Arrays go in and arrays come out. Only this package knows how routes are laid out in memory.
"""

from chronovia.engine.routing import LANES, Routing

__all__ = ["LANES", "Routing"]
