"""Each family of models, on each engine, against transformers' own logits."""

import logging

import pytest
import torch

from nlg_server.engines.cpu import OnnxEngine, OpenVinoEngine, converted
from nlg_server.engines.cpu.cache import PagedCache
from nlg_server.engines.cpu.convert import convert
from nlg_server.engines.cuda import EAGER, GRAPHS, TorchEngine
from nlg_server.errors import SetupError
from nlg_server.weights.config import ARCHITECTURES
from nlg_server.weights.source import Source
from tests.support.families import error_of, tiny_model
from tests.support.gpu import NEEDS_GPU

LENGTHS = (5, 45, 131)
QUICK = [("gemma3_text", "onnx"), ("gemma3_text", "openvino"), ("gemma2", "openvino")]


@pytest.fixture
def conversions(tmp_path, monkeypatch):
    """Convert in this process, which has imported torch already."""

    def convert_here(source, kind, folder):
        folder.mkdir()
        convert(source, kind, folder)
        logging.disable(logging.NOTSET)

    monkeypatch.setattr(converted, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(converted, "_convert_apart", convert_here)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_network_computes_what_transformers_does(architecture, tmp_path):
    source = tiny_model(tmp_path, architecture)
    assert error_of(TorchEngine("cpu", torch.float32).language_model(source, 1), source, LENGTHS) < 1e-4


@pytest.mark.parametrize("way", [pytest.param(way, marks=NEEDS_GPU) for way in (GRAPHS, EAGER)])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_so_does_a_gpu_without_fused_kernels(architecture, way, tmp_path):
    source = tiny_model(tmp_path, architecture)
    model = TorchEngine("cuda", torch.float16, ways=[way]).language_model(source, 1)
    assert model.on_gpu
    assert error_of(model, source, LENGTHS) < 0.01


@pytest.mark.parametrize(
    ("architecture", "kind"),
    [
        pytest.param(architecture, kind, marks=[pytest.mark.long] * ((architecture, kind) not in QUICK))
        for architecture in ARCHITECTURES
        for kind in ("onnx", "openvino")
    ],
)
@pytest.mark.usefixtures("conversions")
def test_so_does_a_conversion(architecture, kind, tmp_path):
    source = tiny_model(tmp_path / "model", architecture)
    for engine in [OnnxEngine(), OnnxEngine(avx2=False)] if kind == "onnx" else [OpenVinoEngine()]:
        assert error_of(engine.language_model(source, 1), source, LENGTHS) < 0.08
        assert converted.conversion_folder(source, engine.format_of(source)).exists()


def test_a_cache_holds_the_pages_that_are_asked_for(llama):
    assert TorchEngine("cpu").language_model(Source("generate", llama), 1, min_pages=200).pages == 200


def test_a_cache_past_the_machines_memory_is_refused():
    with pytest.raises(SetupError, match=r"cache needs .* Lower --context"):
        PagedCache(32, [8, 32, 128], None, min_pages=10**7)
