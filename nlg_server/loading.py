"""Putting the models together."""

from pathlib import Path

from nlg_server.affect.lexicon import Lexicon, load_lexicon
from nlg_server.cache import remove_unused_conversions
from nlg_server.emotion.classifier import Classifier, second_adapter
from nlg_server.engines.cpu import CpuEngine
from nlg_server.engines.device import open_engine
from nlg_server.engines.encoder import Encoder
from nlg_server.engines.interface import Engine
from nlg_server.generators.absent import NoGenerator
from nlg_server.generators.interface import Generator
from nlg_server.generators.local import LocalGenerator
from nlg_server.generators.remote.generator import RemoteGenerator
from nlg_server.generators.remote.options import RemoteOptions, is_remote
from nlg_server.memory.keys import KeyMaker
from nlg_server.memory.recall import Recaller
from nlg_server.memory.relevance import Relevance
from nlg_server.needs import check_room, gpu_room, sources_for
from nlg_server.pipeline import Pipeline
from nlg_server.prompts.facts import Retriever
from nlg_server.ranking.features import Features
from nlg_server.ranking.filters import ConsistencyFilter
from nlg_server.ranking.ranker import Ranker
from nlg_server.safety.content import ContentFilter
from nlg_server.safety.guard import Guard
from nlg_server.safety.triage import Triage
from nlg_server.semantics import Embedder, NliModel
from nlg_server.settings import DEFAULTS, ReplySettings
from nlg_server.weights.pretrained import RERANKER
from nlg_server.weights.source import Source, is_seq2seq, model_folder
from personas.library import Library


def load_pipeline(
    model: str = "default",
    device: str = "auto",
    *,
    classifier: str = "classifier",
    lexicon: Path | None = None,
    cache_bytes: int | None = None,
    context: int | None = None,
    threads: int | None = None,
    personas: Path | None = None,
    crisis_contacts: str | None = None,
    remote: RemoteOptions | None = None,
    settings: ReplySettings = DEFAULTS,
) -> Pipeline:
    """Load every model, downloading and converting those that this machine hasn't seen."""
    sources = sources_for(model, classifier)
    engine = open_engine(device, threads, gpu_room(sources))
    check_room(sources, converting=isinstance(engine, CpuEngine))
    # The generator goes first: its conversion takes the most memory, and its name is the likeliest to be wrong.
    generator = open_generator(engine, model, remote, load_lexicon(lexicon), cache_bytes, context)
    if isinstance(generator, LocalGenerator | RemoteGenerator):
        settings = generator.fitted(settings)
    reader = Source.trained(classifier, "classify")
    emotions = Classifier(engine, reader, second_adapter(reader))
    embedder = Embedder(engine)
    retriever = Retriever(embedder, settings)
    guard = Guard(engine, Source.trained("guard", "classify"))
    pipeline = Pipeline(
        Library(personas),
        Triage(guard, settings, crisis_contacts),
        emotions,
        retriever,
        generator,
        Ranker(Features(retriever), emotions, model_folder(model) if isinstance(generator, LocalGenerator) else None),
        ConsistencyFilter(embedder, NliModel(engine), settings),
        ContentFilter(engine, Source.trained("filter", "classify"), settings),
        settings,
        Recaller(KeyMaker(engine, embedder), Relevance(Encoder(engine, RERANKER), embedder, settings), guard, settings),
    )
    remove_unused_conversions()  # Only now are this server's own marked as used.
    return pipeline


def open_generator(
    engine: Engine,
    model: str,
    remote: RemoteOptions | None = None,
    lexicon: Lexicon | None = None,
    cache_bytes: int | None = None,
    context: int | None = None,
) -> Generator:
    """Open what `--model` names."""
    if model == NoGenerator.name:
        return NoGenerator()
    if is_remote(model):
        return RemoteGenerator(model, remote or RemoteOptions())
    if is_seq2seq(folder := model_folder(model)):
        from nlg_server.seq2seq.generator import Seq2SeqGenerator  # It loads torch.

        return Seq2SeqGenerator(folder, lexicon)
    return LocalGenerator(engine, Source.generator(model), lexicon, cache_bytes, context)
