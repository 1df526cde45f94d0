"""Getting a sentence model from the Hugging Face hub, into that client's usual cache."""

from contextlib import suppress
from pathlib import Path

from recommender.content.sentences import TOKENIZER, WEIGHTS
from recommender.sources.service import ServiceError


def model_folder(name: str, *, offline: bool = False) -> Path:
    """`name` is a folder, or a model on the hub. One that was downloaded before is not asked for again."""
    if (folder := Path(name).expanduser()).is_absolute() or name.startswith("."):
        return folder.resolve()
    with suppress(ServiceError):
        return _fetch(name, offline=True)
    if offline:
        raise ServiceError(f"The text model {name} has not been downloaded, and CROKODIL_OFFLINE is set.")
    return _fetch(name, offline=False)


def _fetch(name: str, *, offline: bool) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    disable_progress_bars()
    try:
        folder = Path(hf_hub_download(name, TOKENIZER, local_files_only=offline)).parent
        for weights in WEIGHTS:
            with suppress(EntryNotFoundError):
                hf_hub_download(name, weights, revision=folder.name, local_files_only=offline)
                return folder
    except Exception as error:  # It lets those of its HTTP and storage clients through.
        cause = str(error).strip().partition("\n")[0][:200]
        raise ServiceError(f"The text model {name} could not be downloaded: {cause}") from error
    raise ServiceError(f"No ONNX file of the text model {name} could be downloaded.")
