"""The CUDA engine's graphs, kernels, self-tests and fallbacks. What needs no GPU also runs without one."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from nlg_server.emotion.classifier import LABELS
from nlg_server.engines import cuda
from nlg_server.engines.cuda import EAGER, FUSED, GRAPHS, TorchEngine
from nlg_server.engines.gpu import cards, fused
from nlg_server.engines.gpu.decoding import CachedModel, MaskedPass
from nlg_server.engines.gpu.encoding import MergingEncoder
from nlg_server.engines.gpu.graphs import Graphed
from nlg_server.engines.interface import SHORTLIST, Branch, Run
from nlg_server.engines.networks import CausalNetwork, EncoderNetwork, load_model
from nlg_server.errors import DeviceError
from nlg_server.weights.source import Source
from tests.support.families import error_of, tiny_model
from tests.support.gpu import NEEDS_GPU

on_both = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
on_gpu = pytest.mark.parametrize("device", [pytest.param("cuda", marks=NEEDS_GPU)])


@pytest.fixture
def generator(llama):
    return Source("generate", llama)


@pytest.fixture
def classifier(bert):
    return Source("classify", bert, labels=LABELS)


def texts_of(seed):
    rng = np.random.default_rng(seed)
    ids = rng.integers(3, 250, (rng.integers(1, 40), rng.integers(2, 70)))
    present = np.arange(ids.shape[1]) < rng.integers(1, ids.shape[1] + 1, (len(ids), 1))
    return np.stack([ids, present, np.zeros_like(ids)])


@on_both
def test_a_call_is_padded_with_zeros_to_the_first_shape_that_holds_it(device):
    examples = [[np.zeros(size, np.int64)] for size in (4, 8)]
    graphed = Graphed(lambda values: [values + 1], torch.device(device), examples)
    results = [graphed(np.full(size, 5))[0].tolist() for size in (4, 2, 5, 9)]
    assert results == [[6] * 4, [6, 6, 1, 1], [6] * 5 + [1] * 3, [6] * 9]


def test_what_a_graph_records_never_reads_a_value_back(generator, classifier):
    """Tensors on the meta device have no values, so a branch on one raises, as it would spoil a capture."""
    network = CausalNetwork(load_model(generator, torch.bfloat16)).to("meta")
    step = MaskedPass(network, network.head.weight.new_zeros(2 * network.layers, 4, *network.page_shape))
    inputs = step.inputs([Run(Branch([5, 6]), 40, [0, 1])])
    assert step(*(torch.tensor(each, device="meta") for each in inputs))[0].shape == (1, SHORTLIST)
    encoder = EncoderNetwork(load_model(classifier, torch.float32)).to("meta")
    assert encoder(*torch.zeros(3, 4, 32, dtype=torch.long, device="meta")).shape == (4, len(LABELS))


def test_a_prompt_does_not_go_through_the_output_layer(generator):
    network, rows = CausalNetwork(load_model(generator, torch.float32)), []
    model = CachedModel(network, 8, MaskedPass, graphs=True)
    network.head.register_forward_hook(lambda _, inputs, __: rows.append(len(inputs[0])))
    model.forward([Run(Branch([5] * 256), 0, list(range(8)))])
    assert rows == [16]


def check_fused(device, architecture, folder):
    source = tiny_model(folder, architecture)
    dtype, tolerance = (torch.float32, 1e-4) if device == "cpu" else (torch.float16, 0.01)
    fused.join_projections(model := load_model(source, dtype), torch.device(device))
    assert fused.can_fuse(model)
    served = CachedModel(CausalNetwork(model.to(device)), 40, fused.FusedPass, graphs=device != "cpu")
    # The last are too many tokens for any graph.
    for lengths in [(4, 19, 131)] if device == "cpu" else [(4,), (4, 19, 131), (17, 600, 34)]:
        assert error_of(served, source, lengths) < tolerance


@on_gpu
@pytest.mark.parametrize("architecture", fused.ARCHITECTURES)
def test_the_fused_kernels_compute_what_transformers_does(device, architecture, tmp_path):
    check_fused(device, architecture, tmp_path)


@pytest.mark.long
def test_the_fused_kernels_do_so_in_tritons_interpreter(tmp_path):
    pytest.importorskip("triton")
    calls = "; ".join(f"check_fused('cpu', {each!r}, {str(tmp_path / each)!r})" for each in fused.ARCHITECTURES)
    command = [sys.executable, "-c", f"from tests.nlg_server.test_cuda import check_fused; {calls}"]
    assert subprocess.run(command, env={**os.environ, "TRITON_INTERPRET": "1"}).returncode == 0


@on_both
def test_each_of_many_threads_gets_its_own_rows_from_an_encoder(device, classifier):
    reference = EncoderNetwork(load_model(classifier, torch.float32))
    encoders = [TorchEngine(device, ways=[GRAPHS]).encoder(classifier) for _ in range(2)]
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda seed: encoders[seed % 2](*texts_of(seed)), range(120)))
    for seed, rows in enumerate(results):
        np.testing.assert_allclose(rows, reference(*torch.tensor(texts_of(seed))), atol=0.03)


def test_calls_that_wait_share_a_pass_and_its_failure_alone(classifier):
    network, passes, go = EncoderNetwork(load_model(classifier, torch.float32)), [], threading.Event()
    encoder, text = MergingEncoder(network, graphs=False), np.ones((3, 1, 5), np.int64)

    def held_and_then_failing(_, inputs):
        passes.append(len(inputs[0]))
        go.wait()
        assert len(passes) != 2

    network.register_forward_pre_hook(held_and_then_failing)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(encoder, *text)
        while not passes:
            go.wait(0.001)
        others = [pool.submit(encoder, *text) for _ in range(3)]
        while len(encoder._waiting) < 3:
            go.wait(0.001)
        go.set()
    assert [type(each.exception()) for each in others] == [AssertionError] * 3
    np.testing.assert_array_equal(encoder(*text), first.result())
    assert passes == [1, 3, 1]


@on_gpu
def test_one_network_serves_while_another_is_captured(device, generator, classifier):
    encoder = TorchEngine(device).encoder(classifier)
    expected = [encoder(*texts_of(seed)) for seed in range(8)]
    with ThreadPoolExecutor(2) as pool:
        loading = [pool.submit(TorchEngine(device, ways=[GRAPHS]).language_model, generator, 1) for _ in range(2)]
        while not all(each.done() for each in loading):
            for seed, rows in enumerate(expected):
                np.testing.assert_array_equal(encoder(*texts_of(seed)), rows)
    assert all(error_of(each.result(), generator) < 0.06 for each in loading)


@on_gpu
def test_graphs_take_their_memory_once_and_at_load(device):
    def reserved_for(sizes):
        before = torch.cuda.memory_reserved()
        examples = [[np.zeros(size, np.float32)] for size in sizes]
        graphed = Graphed(lambda values: [values.repeat(2**20).sum(0, True)], torch.device(device), examples)
        torch.cuda.empty_cache()
        loaded = torch.cuda.memory_reserved()
        assert [graphed(np.ones(size, np.float32))[0][0] for size in (1, 7)] == [2**20, 7 * 2**20]
        assert torch.cuda.memory_reserved() == loaded
        return graphed, loaded - before

    torch.cuda.empty_cache()
    (_one, largest), (_many, together) = reserved_for([32]), reserved_for(range(1, 33))
    assert together < 1.5 * largest


@on_both
def test_without_triton_plain_graphs_run_and_a_line_says_why(device, generator, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "triton", None)
    monkeypatch.delitem(sys.modules, "nlg_server.engines.gpu.kernels", raising=False)
    monkeypatch.delattr("nlg_server.engines.gpu.kernels", raising=False)
    model = TorchEngine(device, ways=[FUSED, GRAPHS]).language_model(generator, 1)
    assert error_of(model, generator) < 0.06
    (line,) = caplog.messages
    assert FUSED in line and "triton" in line


@on_both
def test_graphs_that_give_stale_results_are_dropped(device, generator, classifier, monkeypatch, caplog):
    capture = Graphed._capture
    monkeypatch.setattr(Graphed, "_capture", lambda *given: capture(*given)._replace(replay=lambda: None))
    engine = TorchEngine(device, ways=[GRAPHS, EAGER])
    assert error_of(engine.language_model(generator, 1), generator) < 0.06
    expected = TorchEngine("cpu").encoder(classifier)(*texts_of(0))
    np.testing.assert_allclose(engine.encoder(classifier)(*texts_of(0)), expected, atol=0.03)
    assert [EAGER in line and "self-test" in line for line in caplog.messages] == [True, True]


class Spare:
    def language_model(self, source, cache_bytes, min_pages):
        return f"{source.name} on the CPU"


@on_both
def test_a_model_that_is_wrong_in_every_way_goes_to_the_spare_engine_or_is_refused(
    device, generator, monkeypatch, caplog
):
    monkeypatch.setattr(CachedModel, "copy", lambda *_: None)
    assert TorchEngine(device, spare=Spare).language_model(generator, 1) == f"{generator.name} on the CPU"
    assert caplog.messages[-1].endswith("in a self-test. It runs on the CPU instead.")
    with pytest.raises(DeviceError, match=r"\A.*self-test.*--device cpu.*\Z"):
        TorchEngine(device).language_model(generator, 1)


def test_a_model_too_big_for_the_card_is_refused_with_its_size_before_it_is_read(generator, monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (9, 0))
    monkeypatch.setattr(cards, "free_bytes", lambda _: 10**8)
    monkeypatch.setattr(cuda, "load_model", None)
    with pytest.raises(DeviceError, match="It needs 269 MB, and the card has 100 MB free"):
        TorchEngine("cuda").language_model(generator)


@on_gpu
def test_a_cache_too_big_for_the_card_is_refused_with_its_size(device, generator):
    with pytest.raises(DeviceError, match=r"It needs 9000\.\d GB.*MIEN_CACHE_GIB"):
        TorchEngine(device).language_model(generator, 9 * 10**12)


@on_gpu
def test_a_network_that_cannot_be_captured_runs_eagerly(device, classifier, generator, monkeypatch, caplog):
    forward = EncoderNetwork.forward
    monkeypatch.setattr(EncoderNetwork, "forward", lambda *inputs: forward(*inputs) + 0 * inputs[1].sum().item())
    expected = TorchEngine("cpu").encoder(classifier)(*texts_of(0))
    np.testing.assert_allclose(TorchEngine(device).encoder(classifier)(*texts_of(0)), expected, atol=0.03)
    assert error_of(TorchEngine(device).language_model(generator, 1), generator) < 0.06
    (line,) = caplog.messages
    assert EAGER in line
