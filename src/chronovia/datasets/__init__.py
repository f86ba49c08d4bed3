"""The synthetic demo and the published example."""
