"""The chance that each stretch had opened (or closed) by each year.

1. The clues give a first guess, F0(x, t) = Phi(level(x, t) - lateness(x)).
2. Known dates correct it by indicator kriging: F = F0 + K(x, j) K(j, j)^-1 (known(j) - F0(j)).
3. Bounds cut it: in each guess of the campaigns, a stretch obeys the bounds on its campaign.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array, triu
from scipy.special import ndtr

from chronovia.basics.arrays import Bools, Floats, Ints, evenly
from chronovia.models.dating.clues import Map
from chronovia.models.dating.items import Items
from chronovia.models.dating.prior import Prior

CAMPAIGN, DISTRICT, CLUE, NOISE = 0.84, 0.12, 0.04, 0.03
"""The parts of the variance between roads that kriging allows for."""
PRIOR_DATES = 5.0
"""How many dated roads the first guess at the share open by each year is worth."""
PRIOR_PAIRS = 5.0
"""How many pairs of dates the belief that a campaign has one year is worth."""
SILENCE = 1.0
"""How much later, in deviations, a district is taken to be if bounds halve all its chances."""
DOUBT = 0.01
"""The share of the first guess that stays, however much is known."""
MOST_KRIGED = 2_000
"""Further known dates count as bounds, whose cost grows no faster than their number."""


def mass(chances: Floats, first: Ints | int, last: Ints | int, row: Ints | None = None) -> Floats:
    """Give each row's chance of a year from its ``first`` column to its ``last``."""
    row = np.arange(len(chances)) if row is None else row
    return np.asarray(
        chances[row, last] - np.where(np.greater(first, 0), chances[row, first - 1], 0)
    )


def within(chances: Floats, first: Ints, last: Ints) -> Floats:
    """Give each row's chances once its year is known to lie from ``first`` to ``last``."""
    column = np.arange(chances.shape[1])
    return _weighted(chances, (first[:, None] <= column) & (column <= last[:, None]))


def _weighted(chances: Floats, likelihood: Floats | Bools) -> Floats:
    total = np.cumsum((np.diff(chances, axis=1, prepend=0) + 1e-12) * likelihood, axis=1)
    return np.asarray(total / total[:, -1:])


@dataclass(frozen=True)
class Chances:
    """The first guess, corrected by items. Each stage can be asked for any stretches."""

    map: Map
    prior: Prior
    items: Items

    def at(self, stretch: Ints) -> Floats:
        """Give the chance by each of the prior's years."""
        return self.bounded(stretch, self.kriged(stretch))

    def first_guess(self, stretch: Ints) -> Floats:
        """Give F0, at the level that the items suggest."""
        return self.prior.chances(stretch, self.silence[stretch], self._sooner)

    def kriged(self, stretch: Ints) -> Floats:
        """Correct the first guess by the known dates."""
        guess = np.maximum.accumulate(self.first_guess(stretch), axis=1)
        if not len(self.dates):
            return np.asarray(guess)
        weights, per_district, per_clue = self._weights
        chances = guess + (1 - DOUBT) * (
            self.map.links(stretch, self.date_members) @ (self.cohesion * CAMPAIGN * weights)
            + self.map.districts.matrix[stretch] @ per_district
            + self.map.clues[stretch] @ per_clue
        )
        # Kriging may stray from 0 to 1, or fall with time. Mend it from both ends alike.
        chances = np.where(guess > 0, chances.clip(DOUBT * guess, 1 - DOUBT * (1 - guess)), 0)
        rising = np.maximum.accumulate(chances, axis=1)
        falling = np.minimum.accumulate(chances[:, ::-1], axis=1)[:, ::-1]
        return np.asarray((rising + falling) / 2)

    def bounded(self, stretch: Ints, chances: Floats) -> Floats:
        """Apply Bayes' rule for the bounds on each campaign, averaged over the guesses."""
        if not len(self.bounds):
            return chances
        steps = (self.map.campaigns.matrix[stretch] @ self._windows).toarray()[:, :-1]
        likelihood = 1 + np.cumsum(steps, axis=1) / self.map.campaigns.guesses
        return _weighted(chances, likelihood.clip(1e-9))

    @cached_property
    def _is_kriged(self) -> Bools:
        """Mark the dates, or an even sample of them."""
        rows = np.flatnonzero(self.items.is_date)
        return np.isin(np.arange(len(self.items)), evenly(rows, MOST_KRIGED))

    @cached_property
    def dates(self) -> Items:
        """The items that are kriged."""
        return self.items[self._is_kriged]

    @cached_property
    def bounds(self) -> Items:
        """The items that only cut the chances."""
        return self.items[~self._is_kriged]

    @cached_property
    def silence(self) -> Floats:
        """How much later each stretch is for having no bound, in a district where others have.

        A stone is only ever found on a road that was open. So stones can only pull dates earlier,
        and without this the more that were found, the earlier the whole district would come out.
        """
        bounds, km = self.bounds, self.map.stretches.km
        if not len(bounds):
            return np.zeros(len(km))
        guess = self.prior.chances(bounds.stretch)
        first, last = self.prior.window(bounds.first, bounds.last)
        too_early, too_late = 1 - mass(guess, first, -1), 1 - mass(guess, 0, last)
        pull = np.where(bounds.is_date, 0, too_late - too_early)

        campaigns, districts = self.map.campaigns, self.map.districts
        members = self.bound_members.T
        km_each = members @ (campaigns.totals(km) / members.sum(axis=0).clip(1)) / campaigns.guesses
        pulled_km = np.bincount(bounds.stretch, pull * km_each, len(km)).astype(float)
        district_km = districts.totals(km) + self.map.stretches.typical_km
        share = (districts.totals(pulled_km) / district_km).clip(-0.5, 0.5)
        return np.asarray(2 * SILENCE * districts.mean_over(share))

    @cached_property
    def date_members(self) -> csr_array:
        """A column for each date, with a 1 for each campaign that it is in."""
        return self.dates.members(self.map).T.tocsr()

    @cached_property
    def bound_members(self) -> csr_array:
        """The same for each bound."""
        return self.bounds.members(self.map).T.tocsr()

    @cached_property
    def _surprise(self) -> Floats:
        return self._known - self.first_guess(self.dates.stretch)

    @cached_property
    def cohesion(self) -> float:
        """How fully campaigns share a year in this study, from 0 to 1: 1 until its dates deny it.

        It is the slope of two dates' agreement on their chance of being one campaign.
        """
        links = triu(self.date_members.T @ self.date_members, 1).tocoo()
        pair = evenly(np.flatnonzero(links.data > 0.2 * self.map.campaigns.guesses), 5_000)
        link = links.data[pair] / self.map.campaigns.guesses
        a, b = self._surprise[links.row[pair]], self._surprise[links.col[pair]]
        step = np.diff(self.prior.years, append=self.prior.years[-1])
        variance = (self._surprise**2 @ step).sum() / max(len(self.dates), 1) + 1e-9
        agreement = 1 - (a - b) ** 2 @ step / (2 * variance)
        slope = (link @ agreement + PRIOR_PAIRS) / (link @ link + PRIOR_PAIRS)
        return float(np.clip((slope - DISTRICT - CLUE) / CAMPAIGN, 0, 1))

    def covariance(self, stretch: Ints, members: csr_array) -> Floats:
        """Give K between things that each lie on a stretch and are members of some campaigns."""
        campaigns, districts = self.map.campaigns, self.map.districts
        nearby = np.zeros((len(stretch), len(stretch)), np.uint8)
        for district in districts.labels[stretch].T.copy():
            nearby += (district[:, None] == district).view(np.uint8)
        clues, links = self.map.clues[stretch], (members @ members.T).tocoo()
        total = CLUE / clues.shape[1] * clues @ clues.T
        total += DISTRICT / districts.guesses * nearby
        total[links.coords] += self.cohesion * CAMPAIGN / campaigns.guesses * links.data
        total[np.diag_indices(len(total))] += NOISE + (1 - self.cohesion) * CAMPAIGN
        return np.asarray(total)

    @cached_property
    def _known(self) -> Floats:
        """For each date, whether it had come by each year: 0 before its range, and 1 after."""
        return within(
            self.prior.chances(self.dates.stretch),
            *self.prior.window(self.dates.first, self.dates.last),
        )

    @cached_property
    def _sooner(self) -> Floats | float:
        """Shift each year's level until the dated roads are as often open as they are known to be.

        The dates in one campaign count as one.
        """
        if not len(self.dates):
            return 0
        members, stretch = self.date_members, self.dates.stretch
        weight = self.map.campaigns.guesses / (members.T @ members.sum(axis=1))
        trust, later = weight.sum() / (weight.sum() + PRIOR_DATES), self.silence[stretch]
        blend = trust * self._smoothed(weight) + (1 - trust) * self.prior.chances(stretch, later)
        shifts, some = np.linspace(-3, 3, 13), evenly(np.arange(len(stretch)), 100)
        guesses = (self.prior.chances(stretch[some], later[some], shift) for shift in shifts)
        means = np.array([np.average(guess, axis=0, weights=weight[some]) for guess in guesses])
        pairs = zip(np.average(blend, axis=0, weights=weight), means.T, strict=True)
        return np.array([np.interp(share, mean, shifts) for share, mean in pairs])

    def _smoothed(self, weight: Floats) -> Floats:
        """Blur each date in time, except as far as other campaigns have the very same year.

        One road of 132 BC makes others likelier to be of about that time, but not of that year.
        """
        year, years = self.dates.middle, self.prior.years
        spread = np.sqrt(
            np.cov(year, aweights=weight, ddof=0) + np.ptp(years) ** 2 / 16 / weight.sum()
        )
        blurred = ndtr((years + 0.5 - year[:, None]) / (0.5 * spread * weight.sum() ** -0.2 + 1e-9))
        same = np.unique(year, return_inverse=True)[1]
        alone = 1 / np.bincount(same, weight)[same, None].clip(1)
        return np.asarray(alone * blurred + (1 - alone) * self._known)

    @cached_property
    def _weights(self) -> tuple[Floats, Floats, Floats]:
        """Solve the kriging equations, and add the solution up by district and by clue."""
        stretch, districts, clues = self.dates.stretch, self.map.districts, self.map.clues
        matrix = self.covariance(stretch, self.date_members.T)
        weights = cho_solve(cho_factor(matrix.T, overwrite_a=True), self._surprise)
        per_district = DISTRICT / districts.guesses * (districts.matrix[stretch].T @ weights)
        return weights, per_district, CLUE / clues.shape[1] * clues[stretch].T @ weights

    @cached_property
    def _windows(self) -> csr_array:
        """For each campaign with bounds, the steps that turn a likelihood of 1 into theirs."""
        bounds, count = self.bounds, self.map.campaigns.count
        guesses = self.map.campaigns.guesses
        # Dates that are not kriged count in as many of the guesses as campaigns here hold together.
        believed = np.where(bounds.is_date, self.cohesion * guesses, guesses)
        item, guess = np.nonzero(np.arange(guesses) < believed[:, None])
        campaign = self.map.campaigns.labels[bounds.guessed[item, guess], guess]
        first_of, last_of = self.prior.window(bounds.first, bounds.last)
        first, last = np.zeros(count, int), np.full(count, len(self.prior.years))
        np.maximum.at(first, campaign, first_of[item])
        np.minimum.at(last, campaign, last_of[item])
        # Bounds that contradict each other cannot be in one campaign, so that guess says nothing.
        agree = first[campaign] <= last[campaign]
        item, campaign = item[agree], campaign[agree]
        chance = mass(self.kriged(bounds.stretch), first[campaign], last[campaign], item)
        items = np.bincount(campaign, minlength=count)
        row = np.flatnonzero(items)
        height = 1 / (np.bincount(campaign, chance, count)[row] / items[row]).clip(1e-3)
        steps = np.concatenate([height, -height, -np.ones(len(row))])
        where = np.tile(row, 3), np.concatenate([first[row], last[row] + 1, np.zeros_like(row)])
        return csr_array((steps, where), shape=(count, len(self.prior.years) + 1))
