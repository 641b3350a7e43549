"""Training a seq2seq model."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch

from nlg_server.affect.lexicon import load_lexicon
from nlg_server.seq2seq.description import Seq2SeqDescription
from nlg_server.seq2seq.inputs import EncodedPrompt, Sentence
from nlg_server.seq2seq.model import Model
from nlg_server.seq2seq.words import Vocabulary
from personas.emotion import Emotion
from training.affect.losses import LOSSES
from training.errors import DataError
from training.fitting.loop import digest, optimise
from training.seq2seq import losses
from training.seq2seq.examples import Conversation, encoded
from training.seq2seq.recipes import Hyperparameters
from training.seq2seq.start import continued, embed_affect, fresh

MAX_NORM = 5.0
# How often a reply is shown with no emotion, if it is neutral and if it isn't. The server asks for `neutral` too.
AS_NEUTRAL = {True: 0.25, False: 0.03}
SURE = 0.35  # The contrastive loss would teach the classifier's guesses too, so a less likely label counts as neutral.


@dataclass(frozen=True)
class Files:
    """What a run may read besides its data: a model to go on from, word vectors, and a VAD lexicon."""

    start: Path | None = None
    glove: Path | None = None
    lexicon: Path | None = None


def train_seq2seq(
    data: dict[str, list[Conversation]], recipe: Hyperparameters, files: Files, folder: Path, device: str
) -> None:
    """Train with AMSGrad, and write the model's folder."""
    conversations = [conversation for source in data.values() for conversation in source]
    if not conversations:
        raise DataError("The dialogues hold no reply to learn from. Give some turns the role `bot`.")
    model = _model(conversations, recipe, files)
    if recipe.sample:  # The words still come from them all.
        random.Random(recipe.seed).shuffle(conversations)
        del conversations[recipe.sample :]
    network, description = model.network.to(device), model.description
    batches = list(_batches(conversations, model.vocabulary, recipe))
    description.settings |= {"steps": len(batches), "replies": sum(map(len, conversations))}
    description.data = {name: digest(source) for name, source in data.items()}
    optimizer = torch.optim.Adam(network.parameters(), recipe.learning_rate, amsgrad=True, fused=True)
    run, loss_of = description.model_dump_json() + model.digest(), _loss(model, recipe, files)
    save = partial(model.save, folder)
    optimise(
        network, batches, loss_of, optimizer, folder=folder, run=run, seed=recipe.seed, save=save, max_norm=MAX_NORM
    )


def _model(conversations: Sequence[Conversation], recipe: Hyperparameters, files: Files) -> Model:
    torch.manual_seed(recipe.seed)
    examples = [each for conversation in conversations for each in conversation]
    texts = (text for each in examples for text in (each.reply, *each.history[-1:]))
    facts = dict.fromkeys(fact for each in examples for fact in each.persona)
    vocabulary = Vocabulary.commonest([*texts, *facts], recipe.words)
    settings = {name: value for name, value in asdict(recipe).items() if name != "shape"}
    if files.start:
        earlier = Model.load(files.start)
        network, vocabulary = continued(earlier, vocabulary)
        settings["start"] = earlier.description.settings
    else:
        network = fresh(recipe.shape, vocabulary, examples, files.glove)
    if network.shape.affect:
        embed_affect(network, vocabulary, load_lexicon(files.lexicon))
    settings |= {name: path.name for name, path in {"glove": files.glove, "lexicon": files.lexicon}.items() if path}
    return Model(network, vocabulary, Seq2SeqDescription(shape=network.shape, settings=settings))


def _batches(
    conversations: Sequence[Conversation], vocabulary: Vocabulary, recipe: Hyperparameters
) -> Iterator[losses.Batch]:
    rng = random.Random(recipe.seed)
    pool = [list(zip(each, encoded(each, vocabulary), strict=True)) for each in conversations]
    for _ in range(recipe.epochs):
        batch: list[tuple[EncodedPrompt, Sentence]] = []
        for conversation in rng.sample(pool, len(pool)):
            if len(batch) >= recipe.batch:
                yield batch
                batch = []
            for example, (prompt, reply) in conversation:
                unsure = recipe.loss == "contrastive" and example.label.confidence < SURE
                as_neutral = rng.random() < AS_NEUTRAL[example.label.neutral] or unsure
                batch.append((prompt._replace(emotion=Emotion.NEUTRAL) if as_neutral else prompt, reply))
        yield batch


def _loss(model: Model, recipe: Hyperparameters, files: Files) -> Callable[[losses.Batch], torch.Tensor]:
    if recipe.loss == "xent":
        return partial(losses.cross_entropy, model.network, recipe.smoothing)
    if recipe.loss == "contrastive":
        return partial(losses.contrastive, model.network, recipe.smoothing)
    table = torch.from_numpy(load_lexicon(files.lexicon).table(model.vocabulary.words))
    return partial(losses.affective, model.network, LOSSES[recipe.loss], table.to(model.network.bias.device))
