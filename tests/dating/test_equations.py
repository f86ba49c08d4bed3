"""The kernels of the dating model against plain versions, and exact answers on tiny networks."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from chronovia.engine.growth import Roads, Rules
from chronovia.models.dating import chances as equations
from chronovia.models.dating.chances import Chances
from chronovia.models.dating.clues import CLUES, Map
from chronovia.models.dating.estimate import Curves
from chronovia.models.dating.groups import CAMPAIGN_RADII, Groups, Turns
from chronovia.models.dating.items import Items
from chronovia.models.dating.prior import Prior, Weights
from chronovia.network.stretches import Stretches
from chronovia.results.questions import joining_year

YEARS = np.arange(1.0, 6)


def straight_road(count):
    """Give stretches of 10 km in a row."""
    ends = np.column_stack([np.arange(count), np.arange(count) + 1])
    places = np.outer(np.arange(count + 1), [10.0, 0, 0])
    heading = np.tile([[1.0, 0, 0], [-1, 0, 0]], (count, 1, 1))
    km = np.full(count, 10.0)
    return Stretches(places, ends, heading, km, km, np.arange(count), np.empty(0, int))


def tiny(campaigns, clues=None):
    """Give a map on which these are all the guesses at the campaigns, and its first guess."""
    count = len(campaigns[0])
    clues = np.zeros((count, len(CLUES))) if clues is None else clues
    districts = Groups.of([np.zeros(count, int), np.arange(count) // 2])
    roads = Map(straight_road(count), clues, Groups.of(campaigns), districts, campaigns[0])
    return roads, Prior.of_opening(roads, np.full(count, 1.0), 5, YEARS, Weights.shipped())


def items(roads, stretch, first, last, is_date):
    stretch = np.array(stretch)
    guessed = np.repeat(stretch[:, None], roads.campaigns.guesses, 1)
    flags = np.full(len(stretch), is_date), np.zeros(len(stretch), bool)
    return Items(stretch, guessed, np.array(first, float), np.array(last, float), *flags, stretch)


ALL_CUTS = [np.cumsum([0, *cuts]) for cuts in product((0, 1), repeat=3)]


@pytest.mark.parametrize(("first", "last"), [(-np.inf, 2), (4, np.inf), (2, 3)])
def test_a_bound_gives_the_posterior_of_counting_every_history(first, last, monkeypatch):
    monkeypatch.setattr(equations, "SILENCE", 0)
    roads, prior = tiny(ALL_CUTS)
    chance = np.diff(prior.chances(np.array([0]))[0], prepend=0)
    exact = np.zeros((4, 5))
    for campaign in ALL_CUTS:
        for years in map(np.array, product(range(5), repeat=campaign.max() + 1)):
            if first <= YEARS[years[campaign[1]]] <= last:
                exact[np.arange(4), years[campaign]] += chance[years].prod()
    found = Chances(roads, prior, items(roads, [1], [first], [last], False)).at(np.arange(4))
    np.testing.assert_allclose(found, exact.cumsum(1) / exact.sum(1, keepdims=True), atol=1e-7)


def test_kriging_is_the_plain_linear_estimate(monkeypatch):
    monkeypatch.setattr(equations, "DOUBT", 0)
    clues = np.random.default_rng(0).normal(0, 0.3, (4, len(CLUES)))
    roads, prior = tiny(ALL_CUTS, clues)
    known, years, everywhere = [0, 3], np.array([2, 4]), np.arange(4)
    model = Chances(roads, prior, items(roads, known, years, years, True))

    def together(guesses):
        return np.mean([np.equal.outer(guess, guess) for guess in guesses], axis=0)

    matrix = equations.CAMPAIGN * together(ALL_CUTS) + equations.CLUE * clues @ clues.T / len(CLUES)
    matrix += equations.DISTRICT * together(roads.districts.labels.T)
    guess = model.first_guess(everywhere)
    weights = matrix[:, known] @ np.linalg.inv(
        matrix[np.ix_(known, known)] + equations.NOISE * np.eye(2)
    )
    plain = (guess + weights @ ((years[:, None] <= YEARS) - guess[known])).clip(0, 1)
    assert (np.diff(plain[1:3]) >= 0).all()  # so that nothing is mended between the two dates
    np.testing.assert_allclose(model.at(everywhere)[1:3], plain[1:3], atol=1e-6)


def test_campaigns_on_a_straight_road_stop_at_the_stated_rate():
    road = straight_road(6)
    turns = Turns.of(road, csr_array((6, 1)))
    labels = turns.campaigns(2000, np.random.default_rng(0), lambda done, total: None).labels
    expected = np.exp(-10 * np.arange(6) / (CAMPAIGN_RADII * road.radius_km))
    np.testing.assert_allclose((labels == labels[0]).mean(axis=1), expected, atol=0.03)


def random_graph(rng, size=30):
    ends = np.unique(np.sort(rng.integers(size, size=(3 * size, 2))), axis=0)
    return ends[ends[:, 0] != ends[:, 1]], int(ends.max()) + 1


@pytest.mark.parametrize("seed", range(4))
def test_growth_is_the_plain_sum_over_routes(seed):
    rng = np.random.default_rng(seed)
    ends, size = random_graph(rng)
    km, rules = rng.uniform(1, 5, len(ends)), Rules(0.25, 0.2, 3.0)
    sites, admitted = rng.permutation(ends.max())[:12], np.array([3, 5, 8, 12])
    edge = {tuple(pair): number for number, pair in enumerate(ends.tolist())}
    cost, waiting, traffic = km, 0, np.zeros(len(km))
    for start, count in zip(sites[:4], admitted, strict=True):
        away, before = dijkstra(csr_array((cost, ends.T), (size, size)), False, start, True)
        pull = {site: 1 / (away[site] + 3) for site in sites[:count] if site != start}
        for site, weight in pull.items():
            while before[site] >= 0:
                traffic[edge[tuple(sorted((site, before[site])))]] += weight / sum(pull.values())
                site = before[site]
        waiting += 0.2 / (0.2 + traffic) / 4
        cost = km * (0.25 + 0.75 * 0.2 / (0.2 + traffic))
    found = Roads.of(ends).grow(km, sites, sites[:4], admitted, rules)
    np.testing.assert_allclose(found, [waiting, traffic], atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_the_joining_year_is_the_first_in_which_a_way_is_open(seed):
    rng = np.random.default_rng(seed)
    ends, size = random_graph(rng)
    year, (a, b) = rng.integers(-5, 9, len(ends)), ends[[0, -1], [0, 1]]

    def is_joined(by):
        graph = csr_array((np.ones((year <= by).sum()), ends[year <= by].T), (size, size))
        return np.isfinite(dijkstra(graph, False, a)[b])

    assert joining_year(ends, year, a, b) == next(filter(is_joined, range(-5, 9)))


def test_years_and_chances_are_inverse_between_the_kept_years():
    chances = np.array([[0.1, 0.3, 1], [0, 1, 1]])
    curves = Curves(np.array([10.0, 20, 40]), chances, np.array([10.0, 14]), np.array([40.0, 17]))
    np.testing.assert_allclose(
        curves.by(np.array([9, 10, 15, 30])), [[0, 0.1, 0.2, 0.65], [0, 0, 0.5, 1]]
    )
    np.testing.assert_array_equal(
        curves.year_at(np.array([0.05, 0.2, 0.65])), [[10, 15, 30], [14, 14, 16]]
    )
