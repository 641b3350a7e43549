"""Which pretrained models can be a base. One that can't is refused before it is downloaded or trained."""

from transformers import AutoConfig

from nlg_server.errors import SetupError
from nlg_server.weights import config
from nlg_server.weights.source import Base

# The architectures that the engines run, as a model's config.json names them.
ARCHITECTURES = {
    "generate": config.ARCHITECTURES,
    "classify": ("bert", "camembert", "electra", "roberta", "xlm-roberta"),
}


def choose_base(name: str, task: str) -> Base:
    """Check what `--base` names, and pin it."""
    try:
        architecture = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise SetupError(f"Can't use {name} as a base ({cause}). Give a name on Hugging Face, or a folder.") from None
    if architecture not in ARCHITECTURES[task]:
        known = ", ".join(ARCHITECTURES[task])
        raise SetupError(f"{name} is a {architecture} model, which Mien can't serve. Choose a base among: {known}.")
    base = Base.pinned(name)
    if task == "generate":
        base.config().check(name)
    base.check_files()
    return base
