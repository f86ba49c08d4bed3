"""What a run gives, and the questions that it can answer."""
