"""The thresholds that the analyses and the outputs must agree on."""

ACTIVE = 0.5
"""The alpha from which a segment counts as active."""
INFORMED = 1e-6
"""Below this final alpha, the sites say nothing about a segment."""

LIKELIHOOD_DROP = 1.920729410347062
"""How far the log-likelihood falls at the ends of a 95% interval: half of chi-squared's 3.84."""
