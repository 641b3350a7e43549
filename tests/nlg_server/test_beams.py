"""Beam search and its diverse kinds, on models that are tables."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlg_server.affect.lexicon import Lexicon, words
from nlg_server.decoding.beams import beam, hamming_beam, sentence_affective_beam, word_affective_beam
from nlg_server.decoding.likeness import sentence_affect, word_affect
from nlg_server.decoding.steps import Step
from nlg_server.probability import log_softmax

DIVERSE = [hamming_beam, word_affective_beam, sentence_affective_beam]
PIECES = ["<end>", " glad", " happy", " sad", "dle", " the", "!"]
END, GLAD, HAPPY, SAD, DLE, THE, BANG = range(len(PIECES))
# The mean is (5, 5, 5), so the centred vectors can be read off.
LEXICON = Lexicon({"glad": (8, 5, 5), "happy": (8, 9, 5), "sad": (1, 5, 5), "saddle": (3, 1, 5)})
RNG = np.random.default_rng(0)
quick = settings(derandomize=True, deadline=None, max_examples=25)


class Model:
    """Gives the logits that a function finds for each prefix."""

    end, lexicon = END, LEXICON

    def __init__(self, logits):
        self.logits, self.batches = logits, []

    def spell(self, tokens):
        return "".join(PIECES[token] for token in tokens)

    def start(self):
        return self._step([()])

    def advance(self, states, tokens):
        self.batches.append([(*state, token) for state, token in zip(states, tokens, strict=True)])
        return self._step(self.batches[-1])

    def score(self, path):
        return sum(self._step([path[:index]]).guided[0, token] for index, token in enumerate(path))

    def _step(self, states):
        rows = log_softmax(np.array([self.logits(state) for state in states], float))
        return Step(states, rows, rows)


def random_model(seed, size=None):
    return Model(lambda prefix: np.random.default_rng([seed, len(prefix), *prefix]).uniform(0, 2, size or len(PIECES)))


def one_word(logits):
    """Say one of some words, and stop."""
    return Model(lambda prefix: [({END: 0} if prefix else logits).get(token, -np.inf) for token in range(len(PIECES))])


def paths(hypotheses):
    return [each.tokens + (END,) * each.finished for each in hypotheses]


def cosine(one, other):
    lengths = np.linalg.norm([one, other], axis=1)
    return one @ other / lengths.prod() if lengths.min() > 1e-4 else float(lengths.max() <= 1e-4)


def plain_search(model, groups, width, max_tokens, likeness=None, strength=0):
    """The slide's equation, one hypothesis at a time, over the whole vocabulary."""
    beams = [[()] for _ in range(groups)]
    for _ in range(max_tokens):
        for index, group in enumerate(beams):
            done = [path for path in group if path[-1:] == (END,)]
            options = [(*path, token) for path in group if path not in done for token in range(len(PIECES))]
            rivals = [path for earlier in beams[:index] for path in earlier]
            scores = {
                path: model.score(path) - strength * sum(likeness(path, rival) for rival in rivals) for path in options
            }
            beams[index] = done + sorted(options, key=scores.get, reverse=True)[: width - len(done)]
    return {path for group in beams for path in group}


def affects(path):
    return LEXICON.centred.table(words("".join(PIECES[token] for token in path if token != END)))


def last_affect(path):
    return np.zeros(3) if path[-1] in (END, BANG) else affects(path)[-1]


PLAIN_LIKENESS = [
    lambda path, rival: len(path) == len(rival) and path[-1] == rival[-1],
    lambda path, rival: len(path) == len(rival) and cosine(last_affect(path), last_affect(rival)) + (path == rival),
    lambda path, rival: cosine(affects(path).sum(0), affects(rival).sum(0)) + (path == rival),
]


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_equals_exhaustive_search(seed):
    model = random_model(seed, size=3)
    every = [(*body, END) for length in range(4) for body in product((1, 2), repeat=length)]
    every += product((1, 2), repeat=4)
    every.sort(key=lambda path: -model.score(path) / len(path))
    assert paths(beam(model, 100, 4, RNG)) == every


@quick
@given(st.integers(0, 999), st.integers(1, 4))
def test_the_shortlist_loses_a_narrow_beam_nothing(seed, width):
    model = random_model(seed)
    assert set(paths(beam(model, width, 5, RNG))) == plain_search(model, 1, width, 5)


@quick
@given(st.integers(0, 999), st.sampled_from(DIVERSE), st.integers(1, 3), st.integers(1, 4))
def test_diverse_search_with_no_penalty_equals_beam_search(seed, decoder, groups, width):
    found = replace(decoder, strength=0, width=width)(random_model(seed), groups * width, 5, RNG)
    assert found == beam(random_model(seed), width, 5, RNG)


@pytest.mark.parametrize(("decoder", "likeness"), list(zip(DIVERSE, PLAIN_LIKENESS, strict=True)))
@pytest.mark.parametrize(("seed", "width"), [(0, 1), (1, 1), (2, 2), (3, 2)])
def test_diverse_search_follows_the_equation(decoder, likeness, seed, width):
    model = random_model(seed)
    found = replace(decoder, strength=0.7, width=width)(model, 3 * width, 8, RNG)
    assert set(paths(found)) == plain_search(model, 3, width, 8, likeness, 0.7)


@pytest.mark.parametrize(("decoder", "second"), list(zip(DIVERSE, [HAPPY, SAD, SAD], strict=True)))
def test_hamming_finds_another_word_and_the_affective_decoders_another_feeling(decoder, second):
    # After "glad", the cosines are 1 (and 1 for a twin), 0.6 and -1, which leave -2, -0.7 and -0.5.
    found = replace(decoder, strength=1)(one_word({GLAD: 0, HAPPY: -0.1, SAD: -1.5}), 2, 3, RNG)
    assert paths(found) == [(GLAD, END), (second, END)]


@pytest.mark.parametrize("decoder", DIVERSE)
def test_groups_part_even_where_no_word_has_affect(decoder):
    assert paths(decoder(one_word({THE: 0, BANG: -0.5}), 2, 3, RNG)) == [(THE, END), (BANG, END)]


def test_a_word_in_pieces_is_scored_whole():
    model = random_model(0)
    options = [(THE, THE, SAD), (THE, SAD, DLE), (THE, SAD, BANG), (THE, SAD, END)]
    saddle = -2 / np.hypot(2, 4)
    np.testing.assert_allclose(word_affect(model)(options, [(THE, THE, GLAD)]), [-1, saddle, 0, 0], atol=1e-6)
    np.testing.assert_allclose(sentence_affect(model)(options, [(GLAD, END)]), [-1, saddle, -1, -1], atol=1e-6)


@pytest.mark.parametrize("decoder", DIVERSE)
def test_all_groups_share_one_call_a_step_and_no_row_is_computed_twice(decoder):
    model = random_model(4)
    found = decoder(model, 6, 5, RNG)
    lengths = [{len(path) for path in batch} for batch in model.batches]
    assert lengths == [{length} for length in range(1, max(each.length for each in found))]
    assert all(len(set(batch)) == len(batch) for batch in model.batches)
    assert [each.likely for each in found] == pytest.approx([model.score(path) for path in paths(found)])


@pytest.mark.parametrize("decoder", [beam, *DIVERSE])
def test_a_token_that_guidance_ruled_out_is_never_chosen(decoder):
    assert paths(decoder(one_word({SAD: 0}), 4, 3, RNG)) == [(SAD, END)]
