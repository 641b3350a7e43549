"""Every engine, with the page cache and batching on it, against transformers' own forward pass."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from nlg_server.emotion.classifier import LABELS
from nlg_server.engines import batching, cpu
from nlg_server.engines.batching import Batcher
from nlg_server.engines.cpu import OnnxEngine, OpenVinoEngine, converted
from nlg_server.engines.cuda import EAGER, FUSED, GRAPHS, TorchEngine
from nlg_server.engines.encoder import Encoder
from nlg_server.engines.interface import MIN_PAGES, PAGE, SHORTLIST, Branch
from nlg_server.engines.networks import load_model
from nlg_server.errors import SetupError, Unavailable
from nlg_server.weights.source import Base, Source
from tests.support.gpu import NEEDS_GPU

ENGINES = {
    "openvino": OpenVinoEngine,
    "onnx": OnnxEngine,
    "onnx without AVX2": lambda: OnnxEngine(avx2=False),
    "torch": lambda: TorchEngine("cpu", ways=[GRAPHS]),
    "cuda": lambda: TorchEngine("cuda", ways=[FUSED]),
    "cuda without Triton, in fp16": lambda: TorchEngine("cuda", torch.float16, ways=[GRAPHS]),
    "cuda without graphs": lambda: TorchEngine("cuda", ways=[EAGER]),
}


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(converted, "cache_folder", lambda: folder)
        yield folder


@pytest.fixture(scope="module", params=[pytest.param(name, marks=NEEDS_GPU * ("cuda" in name)) for name in ENGINES])
def engine(request):
    return ENGINES[request.param]()


@pytest.fixture(scope="module")
def loaded(engine, llama):
    return engine.language_model(Source("generate", llama), cache_bytes=1)


class Watched:
    """A decoder that notes the runs of each pass."""

    def __init__(self, decoder):
        self._decoder, self.pages, self.copy, self.passes = decoder, decoder.pages, decoder.copy, []

    def forward(self, runs):
        self.passes.append(runs)
        return self._decoder.forward(runs)

    def tokens_computed(self):
        passes, self.passes = self.passes, []
        return sum(len(run.branch.tokens) for runs in passes for run in runs)


@pytest.fixture
def decoder(loaded):
    return Watched(loaded)


@pytest.fixture
def batcher(decoder):
    return Batcher(decoder)


@pytest.fixture(scope="module")
def reference(llama):
    model = load_model(Source("generate", llama), torch.float32)
    return lambda tokens: model(torch.tensor([tokens])).logits[0].log_softmax(-1).numpy()


@pytest.fixture(scope="module")
def check(reference, engine):
    error = 0.1 if isinstance(engine, OnnxEngine) else 0.06  # Its weights have a bit less.

    def check(scores, row, tokens):
        expected = reference(tokens)[-1]
        assert np.abs(scores.logprobs[row] - expected[scores.tokens[row]]).mean() < error

    return check


def words(seed, count):
    return random.Random(seed).choices(range(3, 250), k=count)


def read(batcher, prompt, repeatable=False):
    with batcher.session(len(prompt) // PAGE + 2, repeatable) as session:
        return session.start([prompt])[1]


def wander(batcher, check, seed, steps=25):
    """Grow, fork and drop rows at random, and check each against its own tokens alone."""
    rng = random.Random(seed)
    prompt = [*words(0, rng.randint(0, 70)), *words(seed + 1, rng.randint(1, 70))]
    with batcher.session(24) as session:
        rows = [(session.start([prompt])[0][0], prompt)]
        for _ in range(steps):
            chosen = [(*rng.choice(rows), rng.choices([5, 9, 40], k=rng.choice([1, 1, 3]))) for _ in range(3)]
            places, scores = session.extend([(place, Branch(new)) for place, _, new in chosen])
            rows = [(place, path + new) for place, (_, path, new) in zip(places, chosen, strict=True)]
            for row, (_, path) in enumerate(rows):
                check(scores, row, path)


def test_the_check_tells_one_prefix_from_another(batcher, check):
    scores = read(batcher, [*words(1, 40), 7])
    check(scores, 0, [*words(1, 40), 7])
    with pytest.raises(AssertionError):
        check(scores, 0, [*words(2, 20), *words(1, 40)[20:], 7])


def test_any_row_gives_the_scores_of_its_own_tokens_alone_while_pages_are_reused(batcher, check, monkeypatch):
    monkeypatch.setattr(batching, "CHUNK", 24)
    assert batcher.pages == MIN_PAGES
    for seed in (0, 1, 2, 0, 3, 1):
        wander(batcher, check, seed)


def test_more_requests_than_fit_share_passes_and_never_see_each_other(batcher, decoder, check):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda seed: wander(batcher, check, seed, 10), range(8)))
    assert 3 < max(map(len, decoder.passes)) <= 3 * MIN_PAGES // 24


def test_the_shortlist_is_the_likeliest_and_a_follower_takes_its_leaders(batcher, reference, check):
    prompts = [[*words(1, 40), 5, 6, 7], [*words(1, 40), 8]]
    with batcher.session(8) as session:
        _, scores = session.start(prompts)
    assert scores.tokens.shape == (2, SHORTLIST)
    assert scores.tokens[0].tolist() == scores.tokens[1].tolist()
    assert {*np.argsort(-reference(prompts[0])[-1])[: SHORTLIST // 2]} < {*scores.tokens[0]}
    for row, prompt in enumerate(prompts):
        check(scores, row, prompt)


def test_asked_tokens_are_scored(batcher, reference):
    tokens = words(3, 45)
    with batcher.session(4) as session:
        (place,), _ = session.start([tokens[:1]])
        _, scores = session.extend([(place, Branch(tokens[1:-1], asked=tokens[-20:]))])
    assert np.abs(scores.asked[:, 0] - reference(tokens[:-1])[range(-20, 0), tokens[-20:]]).mean() < 0.06


def test_each_row_has_the_hidden_state_after_half_of_the_layers(batcher, llama):
    prompts = [[*words(1, 40), 5, 6, 7], [*words(1, 40), 8]]
    with batcher.session(8) as session:
        _, scores = session.start(prompts)
    model = load_model(Source("generate", llama), torch.float32)
    for row, prompt in zip(scores.hidden, prompts, strict=True):
        layers = model(torch.tensor([prompt]), output_hidden_states=True).hidden_states
        expected = layers[model.config.num_hidden_layers // 2][0, -1].numpy()
        assert np.linalg.norm(row - expected) < 0.1 * np.linalg.norm(expected)


def test_the_next_turn_reuses_the_prompt_and_the_chosen_reply(batcher, decoder, check):
    prompt = words(1, 50)
    with batcher.session(8) as session:
        (place,), _ = session.start([prompt])
        session.extend([(place, Branch(words(2, 20))), (place, Branch(words(3, 20)))])
    assert decoder.tokens_computed() == 90
    turn = [*prompt, *words(3, 20), 1, 2]
    check(read(batcher, turn), 0, turn)
    assert decoder.tokens_computed() == 2


def test_other_replies_candidates_do_not_push_a_history_out(batcher, decoder):
    read(batcher, words(1, 200))
    for seed in range(30):
        with batcher.session(12) as session:
            (place,), _ = session.start([words(2, PAGE)])
            session.extend([(place, Branch(words(10 * seed + row, 40))) for row in range(4)])
    decoder.tokens_computed()
    read(batcher, words(1, 201))
    assert decoder.tokens_computed() == 1


def test_a_repeatable_session_gives_the_very_same_scores_whatever_is_cached_or_running(batcher, decoder, check):
    prompt = words(1, 110)
    first = read(Batcher(decoder), prompt, repeatable=True)
    read(batcher, prompt[:90])
    read(batcher, prompt[:75], repeatable=True)
    decoder.tokens_computed()
    np.testing.assert_array_equal(read(batcher, prompt, repeatable=True).logprobs, first.logprobs)
    assert decoder.tokens_computed() == 110 - 2 * PAGE
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(wander, batcher, check, 4)
        while not other.done():
            np.testing.assert_array_equal(read(batcher, prompt, repeatable=True).logprobs, first.logprobs)
        other.result()


def test_a_failed_pass_leaves_no_wrong_page_behind(batcher, decoder, check):
    read(batcher, [5, 6])
    decoder.forward = lambda _: 1 / 0
    with pytest.raises(ZeroDivisionError):
        read(batcher, [5, 6, *words(1, 40)])
    del decoder.forward
    check(read(batcher, [5, 6, *words(1, 41)]), 0, [5, 6, *words(1, 41)])


def test_an_abandoned_request_stops_within_its_prompt_and_frees_its_room(batcher, decoder):
    def check_wanted():
        if decoder.passes:
            raise Unavailable("gone")

    with pytest.raises(Unavailable), batcher.session(batcher.pages, check_wanted=check_wanted) as session:
        session.start([words(1, 3 * batching.CHUNK)])
    assert decoder.tokens_computed() == batching.CHUNK
    read(batcher, [5])
    assert decoder.tokens_computed() == 1


def test_an_encoder_gives_each_text_its_own_row_whatever_the_batch(engine, bert):
    source = Source("classify", bert, labels=LABELS)
    texts = ["hi", "a much longer text than the others are", "", "goats [SEP] " * 100]
    alone = Encoder(TorchEngine("cpu"), source)
    np.testing.assert_allclose(Encoder(engine, source)(texts), [alone([text])[0] for text in texts], atol=0.1)


def test_a_failed_conversion_is_one_line_and_leaves_nothing(tmp_path, cache):
    (tmp_path / "config.json").write_text('{"model_type": "llama"}')
    with pytest.raises(SetupError, match=r"\ACan't convert .*free memory.*\Z"):
        cpu.CpuEngine().language_model(Source("generate", Base(name=str(tmp_path))))
    assert not [path for path in cache.glob(f"*/{tmp_path.name}*") if path.is_dir()]


def test_what_is_read_ahead_is_not_read_again_and_gives_way_within_a_page(batcher, decoder, check):
    prompt = words(1, 100)
    with batcher.session(5) as session:
        session.read_ahead(prompt[:90])
    assert max(len(run.branch.tokens) for runs in decoder.passes for run in runs) == PAGE
    assert decoder.tokens_computed() == 90
    check(read(batcher, prompt), 0, prompt)
    assert decoder.tokens_computed() == 10
