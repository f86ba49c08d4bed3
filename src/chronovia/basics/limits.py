"""The largest inputs that chronovia accepts. Past them it refuses before it starts work."""

PIXELS = 400_000_000
ROAD_PIXELS = 5_000_000
VERTICES = 50_000_000
SEGMENTS = 10_000_000
CROSSINGS = 2_000_000
NEAR_PAIRS = 20_000_000
GAP_PAIRS = 4_000_000
EVIDENCE_PAIRS = 200_000_000
ROUTE_STEPS = 10_000_000_000
"""The sites and steps on the routes from all children to their possible parents."""
WATERWAY_LINKS = 2_000_000
SITES = 500_000
PERIODS = 1_000
DRAWS = 1_000_000
UNPACKED_BYTES = 4 * 2**30
TABLE_BYTES = 2**29
TABLE_ROWS = 2_000_000
SHEET_CELLS = 50_000_000
YEAR = 100_000
"""No date lies further than this from year 0."""

SITES_WITH_OWN_INFLUENCE = 5_000
PARENT_PAIRS = 5_000_000
