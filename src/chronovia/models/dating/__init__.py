"""When each road opened and closed: clues from the map, corrected by what is known.

docs/dating.md explains the model. In the order of the work:

- `groups` guesses many times which stretches were built in one campaign.
- `clues` measures what the map and the sites say about each stretch, partly by `simulation`.
- `prior` turns the clues into a first guess, with the fitted numbers in weights.json.
- `chances` corrects that guess by the known dates and bounds, which are `items`.
- `estimate` sets contradictions aside, and holds each stretch to its own items.
- `reasons` says what moved a year, and `histories` draws all the years together.
"""
