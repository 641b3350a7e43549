"""Both engines, and the token tree on them, against transformers' own forward pass."""

import random

import numpy as np
import pytest
import torch

from nlg_server.emotion.labels import LABELS
from nlg_server.engines import cpu, device, tree
from nlg_server.engines.cuda import TorchEngine
from nlg_server.engines.encoder import Encoder
from nlg_server.engines.networks import load_model
from nlg_server.engines.tree import ROOT, Forest, TokenTree
from nlg_server.errors import SetupError
from nlg_server.weights.source import Base, Source

NEEDS_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cpu, "cache_folder", lambda: folder)
        yield folder


@pytest.fixture(scope="module", params=["openvino", "torch", pytest.param("cuda", marks=NEEDS_GPU)])
def engine(request):
    return cpu.CpuEngine() if request.param == "openvino" else TorchEngine(request.param.replace("torch", "cpu"))


@pytest.fixture(scope="module")
def new_sequence(engine, llama):
    return engine.decoder(Source("generate", llama))


@pytest.fixture(scope="module")
def check(llama):
    model = load_model(Source("generate", llama), torch.float32)

    def check(logits, tokens):
        expected = model(torch.tensor([tokens])).logits[0, -1].numpy()
        assert np.linalg.norm(logits - expected) < 0.08 * np.linalg.norm(expected)

    return check


@pytest.mark.parametrize("seed", range(3))
def test_any_branch_gives_the_logits_of_its_own_path_alone(new_sequence, check, seed, monkeypatch):
    monkeypatch.setattr(tree, "CHUNK", 7)
    rng, grown, paths = random.Random(seed), TokenTree(new_sequence()), {ROOT: []}
    for step in range(12):
        if step % 5 == 4:
            kept = rng.choice(list(paths.values()))
            grown.keep_only(kept)
            assert len(grown) == len(kept)
            paths = {ROOT: [], len(kept) - 1: kept}
        branches = [(rng.choice(list(paths)), rng.choices([5, 9, 40], k=rng.randint(1, 6))) for _ in range(3)]
        wanted = [paths[node] + tokens for node, tokens in branches]
        for node, logits, tokens in zip(*grown.grow(branches), wanted, strict=True):
            check(logits, tokens)
            paths[node] = tokens


def test_rows_hold_their_prompt_once_and_the_next_turn_reuses_it(new_sequence):
    grown, prompt = TokenTree(new_sequence()), list(range(10, 30))
    grown.grow([(ROOT, [*prompt, 1]), (ROOT, [*prompt, 2]), (ROOT, [*prompt, 2])])
    assert len(grown) == 22
    grown.grow([(ROOT, [*prompt, 2, 7, 8])])
    assert len(grown) == 24


def test_conversations_in_turn_never_see_each_other(new_sequence, check, monkeypatch):
    monkeypatch.setattr(tree, "MAX_STALE", 2)
    forest, prompts = Forest(new_sequence, 2), [[first, 8, 9] for first in (20, 21, 22)]
    for turn, which in enumerate([0, 1, 0, 2, 1, 1, 0]):
        prompts[which] += [30 + turn]
        grown = forest.tree_for(prompts[which])
        _, logits = grown.grow([(ROOT, prompts[which]), (ROOT, [*prompts[which], 3, 4, 5])])
        check(logits[0], prompts[which])
        assert len(grown) == len(prompts[which]) + 3


def test_two_channels_with_one_persona_each_keep_their_history(new_sequence):
    forest, prompts = Forest(new_sequence, 2), [[5, 6, 7, *[word] * 10] for word in (20, 21)]
    for prompt in prompts:
        forest.tree_for(prompt).grow([(ROOT, prompt)])
    trees = [forest.tree_for([*prompt, 9]) for prompt in prompts]
    assert [len(each.match(prompt)) for each, prompt in zip(trees, prompts, strict=True)] == [13, 13]
    assert trees[0] is not trees[1]


def test_pruning_keeps_the_prompt_and_drops_the_candidates(new_sequence, check, monkeypatch):
    monkeypatch.setattr(tree, "STALE_WHEN_IDLE", 2)
    forest, prompt = Forest(new_sequence, 2), [20, 8, 9]
    grown = forest.tree_for(prompt)
    grown.grow([(ROOT, [*prompt, 3, 4]), (ROOT, [*prompt, 5, 6])])
    forest.prune()
    assert len(grown) == 3
    check(grown.grow([(ROOT, [*prompt, 5])])[1][0], [*prompt, 5])


def test_a_failed_pass_leaves_the_tree_usable(new_sequence, check):
    sequence = new_sequence()
    grown = TokenTree(sequence)
    grown.grow([(ROOT, [5, 6])])
    sequence.forward = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError):
        grown.grow([(ROOT, [5, 6, 7])])
    del sequence.forward
    check(grown.grow([(ROOT, [5, 6, 7, 8])])[1][0], [5, 6, 7, 8])


def test_an_encoder_gives_each_text_its_own_row_whatever_the_batch(engine, bert):
    source = Source("classify", bert, labels=LABELS)
    texts = ["hi", "a much longer text than the others are", "", "goats [SEP] " * 100]
    alone = Encoder(TorchEngine("cpu"), source)
    np.testing.assert_allclose(Encoder(engine, source)(texts), [alone([text])[0] for text in texts], atol=0.1)


def test_a_failed_conversion_is_one_line_and_leaves_nothing(tmp_path, cache):
    with pytest.raises(SetupError, match=r"\ACan't convert .*free memory.*\Z"):
        cpu.CpuEngine().decoder(Source("generate", Base(name=str(tmp_path))))
    assert not [path for path in cache.glob(f"openvino/{tmp_path.name}*") if path.is_dir()]


@pytest.mark.parametrize(
    ("wanted", "free", "chosen"),
    [
        ("auto", [], "cpu"),
        ("auto", [2], "cpu"),
        ("auto", [2, 20], "cuda:1"),
        ("CPU", [20], "cpu"),
        ("cuda", [2], "cuda"),
    ],
)
def test_a_gpu_is_chosen_when_it_has_room_or_is_asked_for(monkeypatch, wanted, free, chosen):
    monkeypatch.setattr(device, "_free_gpu_bytes", lambda: [gigabytes * 2**30 for gigabytes in free])
    assert device.choose_device(wanted) == chosen


@pytest.mark.parametrize("wanted", ["tpu", "cuda:9"])
def test_a_device_that_is_not_there_is_named(wanted):
    with pytest.raises(SetupError, match=wanted):
        device.choose_device(wanted)
