"""Finds a model's files: in a folder, in the Hugging Face cache, or on the hub."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

import httpx2
from huggingface_hub import HfApi, constants, errors, snapshot_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars

from workbench.core.errors import WorkbenchError

_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.json", "vocab.txt", "*.model")
_SUPPORT = (".json", ".txt", ".model", ".jinja", ".tiktoken")
_RUN_LOGS = ("trainer_state.json", "*_results.json")


def fetch(name: str, check: Callable[[Path], object] = lambda folder: None) -> Path:
    """The folder that holds a model, which is downloaded only if it is not on this machine.

    `check` is given the folder before the weights are downloaded, and raises if they would be of no use.
    """
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    try:
        return _cached(name) or _download(name, check)
    except errors.HFValidationError:
        raise WorkbenchError(
            f"There is no model folder {name}.", "Give a folder that holds config.json, or a hub id such as OWNER/NAME."
        ) from None


def silence_transformers() -> None:
    """Turns off transformers' warnings and bars. Its switch also hides the hub's download bar, so that is put back."""
    from transformers.utils import logging

    downloads_shown = not are_progress_bars_disabled()
    logging.set_verbosity_error()
    with warnings.catch_warnings(action="ignore"):
        logging.disable_progress_bar()
        if downloads_shown:
            enable_progress_bars()


def needed(files: Sequence[str]) -> list[str]:
    """The files of a repository that PyTorch loads, with one copy of the weights."""
    # A sentence-transformers model keeps its later stages in numbered folders, such as 1_Pooling.
    paths = [path for path in map(PurePosixPath, files) if len(path.parts) == 1 or path.parts[0][0].isdigit()]
    safe = [path for path in paths if path.match("model*.safetensors")]
    covered = {path.parent for path in safe}
    pickled = [path for path in paths if path.match("pytorch_model*.bin") and path.parent not in covered]
    support = [path for path in paths if path.suffix in _SUPPORT and not any(map(path.match, _RUN_LOGS))]
    return [str(path) for path in (*support, *safe, *pickled)]


def _cached(name: str) -> Path | None:
    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    complete = _has_weights(folder) and _has_stages(folder) and any(any(folder.glob(each)) for each in _VOCABULARIES)
    return folder if complete else None


def _has_weights(folder: Path) -> bool:
    for name in _WEIGHTS:
        index = folder / f"{name}.index.json"
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else [name]
        if all((folder / shard).exists() for shard in shards):
            return True
    return False


def _has_stages(folder: Path) -> bool:
    listing = folder / "modules.json"
    stages = json.loads(listing.read_bytes()) if listing.exists() else []
    return all((folder / each["path"]).exists() or each["type"].endswith("Normalize") for each in stages)


def _download(name: str, check: Callable[[Path], object]) -> Path:
    try:
        files = needed(HfApi().list_repo_files(name))
        weights = [file for file in files if file.endswith((".safetensors", ".bin"))]
        if not weights:
            raise WorkbenchError(
                f"{name} has no PyTorch weights.", "Serve a GGUF or ONNX model yourself, and give its --base-url."
            )
        # Weights come last, so that a cache which holds them holds everything else too, even after an interruption.
        check(Path(snapshot_download(name, allow_patterns=[file for file in files if file not in weights])))
        return Path(snapshot_download(name, allow_patterns=weights))
    except errors.GatedRepoError as error:
        raise WorkbenchError(
            f"{name} is gated.", f"Accept its terms at {constants.ENDPOINT}/{name}, then run `hf auth login`."
        ) from error
    except (OSError, httpx2.HTTPError) as error:
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise WorkbenchError(
                f"{name} is neither a folder here nor a model that the Hugging Face hub will give you.",
                "Check its spelling. For a private model, run `hf auth login`.",
            ) from error
        raise WorkbenchError(
            f"{name} is not on this machine and could not be downloaded ({gist(error)}).",
            "Check the network and the free disk space, or give a folder that holds the model.",
        ) from error


def gist(error: BaseException) -> str:
    """The first line of a library's error: the rest is advice for programmers."""
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
