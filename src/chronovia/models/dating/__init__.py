"""When each road opened and closed: clues from the map, corrected by what is known.

docs/dating.md explains the model. In the order of the work:

- `groups` guesses many times which stretches were built in one campaign.
- `clues` measures what the map and the sites say about each stretch.
- `weights` holds the fitted numbers that turn clues into a first guess.
- `chances` corrects that guess by the known dates and bounds.
"""
