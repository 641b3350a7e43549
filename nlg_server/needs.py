"""What a server's first run downloads and converts, and whether the machine has room for that."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from nlg_server.cache import cache_folder
from nlg_server.emotion.classifier import second_adapter
from nlg_server.engines.cpu import CpuEngine
from nlg_server.engines.cpu.converted import conversion_folder
from nlg_server.engines.device import SERVING_BYTES
from nlg_server.errors import SetupError
from nlg_server.generators.absent import NoGenerator
from nlg_server.generators.remote.options import is_remote
from nlg_server.room import gigabytes, require_disk, total_memory
from nlg_server.weights.download import Download, hub_folder
from nlg_server.weights.pretrained import EMBEDDER, NLI, RERANKER, SEARCHER, SMOLLM
from nlg_server.weights.source import Source, is_seq2seq, model_folder

BESIDE_GENERATOR = 3 * 10**9  # On a GPU, for the encoders and the smallest cache.
PEAK = 2  # The memory that a conversion takes, for each byte of the weights as they are loaded.

log = logging.getLogger(__name__)


class _Needs(NamedTuple):
    disk: int
    memory: int


def sources_for(model: str, classifier: str) -> list[Source]:
    """List the pretrained networks that a server loads. A remote generator adds none."""
    small = [Source.trained(name, "classify") for name in (classifier, "guard", "filter")]
    small += [*filter(None, [second_adapter(small[0])]), EMBEDDER, NLI, SEARCHER, RERANKER]
    if model == NoGenerator.name or is_remote(model) or is_seq2seq(model_folder(model)):
        return small
    return [Source.generator(model), *small]


def gpu_room(sources: Sequence[Source]) -> int:
    """Give the memory that `--device auto` asks of a GPU, which is more for a generator larger than ours."""
    others = (source.base for source in sources if source.task == "generate" and source.base != SMOLLM)
    return max([SERVING_BYTES, *(2 * base.parameters() + BESIDE_GENERATOR for base in others)])


def check_room(sources: Sequence[Source], converting: bool) -> None:
    """Raise if the downloads and conversions that are still to come can't fit, before any of them starts."""
    bases = dict.fromkeys(source.base for source in sources)
    fetched = sum(Download(base.name, base.revision).remaining for base in bases if not base.cached())
    sizes = {source: _conversion(source) for source in sources if converting and not _is_converted(source)}
    written = sum(each.disk for each in sizes.values())
    require_disk({hub_folder(): fetched, cache_folder() / CpuEngine.FORMAT: written}, "Setting up the models")
    if sizes:
        largest = max(sizes, key=lambda source: sizes[source].memory)
        _check_memory(largest.base.name, sizes[largest].memory)


def _is_converted(source: Source) -> bool:
    return conversion_folder(source, CpuEngine.format_of(source)).exists()


def _conversion(source: Source) -> _Needs:
    """A weight becomes one byte. It is loaded as two in a generator, and as four in an encoder."""
    if source.task != "generate":
        size = source.base.size()
        return _Needs(size // 4 * 11 // 10, PEAK * size)
    config, weights = source.base.config(), source.base.parameters()
    twice = config.vocab_size * config.hidden_size * config.tie_word_embeddings  # As the first layer and the last.
    return _Needs((weights + twice) * 21 // 20, PEAK * 2 * weights)


def _check_memory(name: str, needed: int) -> None:
    need = f"Converting {name} takes about {gigabytes(needed)} of memory"
    if needed > (total := total_memory() + psutil.swap_memory().total):
        raise SetupError(
            f"{need}, and this machine has {gigabytes(total)} with its swap. "
            "Add some, or give --model the address of a model server, or seq2seq."
        )
    if needed > (free := psutil.virtual_memory().available):
        log.warning("%s, and %s is free. Close other programs if it stalls or is killed.", need, gigabytes(free))
