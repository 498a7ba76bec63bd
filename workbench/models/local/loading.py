"""Loads a causal language model, and lays out its prompts. Importing this does not import torch."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core import codecs
from workbench.core.codecs.turns import function_of
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message, ToolCall, as_chat

if TYPE_CHECKING:
    import torch

_NAME_ANOTHER = "Name a text-generation model that transformers runs without custom code, by hub id or folder."
_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_PLAIN_LABELS = {"user": "Question: ", "assistant": "Answer: "}
_START_OF_REASONING = re.compile(r"^\s*(?:<think>|\[THINK\]|analysis(?=[A-Z]))")
_END_OF_REASONING = re.compile(r"</think>|\[/THINK\]|assistantfinal")
_WINDOW_NAMES = ("max_position_embeddings", "max_seq_len", "seq_length")


@dataclass(frozen=True)
class Loaded:
    # transformers decides the classes of these two at run time.
    tokenizer: Any
    model: Any
    device: torch.device

    @property
    def chats(self) -> bool:
        return bool(self.tokenizer.chat_template)

    @property
    def window(self) -> int | None:
        """How many tokens the prompt and reply may hold together, if there is a limit."""
        config = self.model.config.get_text_config()
        sizes = (getattr(config, name, None) for name in _WINDOW_NAMES)
        return next((size for size in sizes if size and size > 0), None)

    @property
    def end_ids(self) -> frozenset[int]:
        ends = self.model.generation_config.eos_token_id
        listed = [*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id]
        return frozenset(each for each in listed if each is not None)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False))


@cache
def load(name: str) -> Loaded:
    """The model as transformers builds it, shared by all who ask."""
    return load_copy(name)


def load_copy(name: str) -> Loaded:
    """A copy of the model that the caller is free to alter."""
    folder = folder_of(name)
    with _explained(name, folder):
        return _read(folder)


def folder_of(name: str) -> Path:
    """The model's files. One that we cannot run is refused before its weights are downloaded."""
    from workbench.models.weights import fetch

    def check(folder: Path) -> None:
        with _explained(name, folder):
            _require_causal(folder)

    return fetch(name, check)


@contextmanager
def _explained(name: str, folder: Path) -> Iterator[None]:
    from workbench.models.weights import gist, silence_transformers

    if not (folder / "config.json").exists():
        raise WorkbenchError(f"{name} holds no config.json, so it is not a causal language model.", _NAME_ANOTHER)
    silence_transformers()
    try:
        yield
    except Exception as error:  # Each file format has its own kinds of error.
        if is_out_of_memory(error):
            raise WorkbenchError(f"{name} does not fit in memory.", "Choose a smaller model.") from error
        raise WorkbenchError(
            f"{name} cannot be loaded as a causal language model ({gist(error)}).", _NAME_ANOTHER
        ) from error


def is_out_of_memory(error: BaseException) -> bool:
    # On the CPU and on MPS, torch raises a plain RuntimeError.
    return isinstance(error, MemoryError) or any(each in str(error) for each in ("out of memory", "allocate memory"))


def prompt_ids(
    loaded: Loaded,
    system: str | None,
    messages: Sequence[Message],
    tools: Sequence[Mapping[str, Any]] = (),
    options: Mapping[str, Any] = {},
) -> list[int]:
    """The tokens that the model reads before it replies."""
    turns: list[Any] = as_chat(messages, system)
    if loaded.chats:
        turns = _with_calls(messages, system) if "tool_calls" in str(loaded.tokenizer.chat_template) else turns
        defined = [{"type": "function", "function": function_of(tool)} for tool in tools]
        fixed = {"tools": defined or None, "add_generation_prompt": True, "tokenize": False}
        text = loaded.tokenizer.apply_chat_template(turns, **{**options, **fixed})
    else:
        lines = [_PLAIN_LABELS.get(turn["role"], "") + turn["content"] for turn in turns]
        text = "\n".join([*lines, "Answer:"])
    # The tokenizer refuses lone surrogates, and a chat template writes its own special tokens.
    return list(loaded.tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=not loaded.chats))


def _with_calls(messages: Sequence[Message], system: str | None) -> list[dict[str, Any]]:
    """The turns for a template that shows tool calls. It takes their arguments as objects."""
    turns = codecs.openai.messages(messages, system)
    for turn in turns:
        turn["content"] = turn["content"] or ""
        for call in turn.get("tool_calls", ()):
            call["function"]["arguments"] = ToolCall.load(call).named
    return turns


def split_reasoning(text: str, prompt_end: str = "") -> tuple[str, str]:
    """A reply's reasoning and its answer. A template may itself have opened the reasoning, at the end of the prompt."""
    parts = _END_OF_REASONING.split(text)
    if len(parts) == 1 and not _START_OF_REASONING.match(text) and not prompt_end.rstrip().endswith("<think>"):
        return "", text
    *thought, answer = parts if parts[1:] else (text, "")
    return _START_OF_REASONING.sub("", "".join(thought), count=1).strip(), answer.strip()


def _require_causal(folder: Path) -> None:
    import transformers

    config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
    # transformers would put a causal head on BERT or on half of BART, and generate nonsense.
    masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    if masked or config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise ValueError(f"it is a {config.model_type} model, which does not continue text")


def _read(folder: Path) -> Loaded:
    import torch
    import transformers

    _require_causal(folder)
    device = torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    # In 16 bits, rounding makes a greedy reply depend on its batch, and CPUs without bfloat16 instructions are slower.
    dtype = torch.float32 if device.type == "cpu" else "auto"
    causal: Any = transformers.AutoModelForCausalLM
    model, report = causal.from_pretrained(folder, dtype=dtype, output_loading_info=True, **_LOCAL)
    if report["missing_keys"]:
        raise ValueError(f"its files lack {min(report['missing_keys'])}")
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
    if not tokenizer.encode("a", add_special_tokens=False):
        raise ValueError("it has no tokenizer files")
    return Loaded(tokenizer, model.to(device).eval(), device)


def chat_template(name: str) -> str:
    """A model's chat template, read with no torch."""
    own, config = (folder_of(name) / each for each in ("chat_template.jinja", "tokenizer_config.json"))
    if own.exists():
        return own.read_text(errors="replace")
    return str(json.loads(config.read_bytes()).get("chat_template") or "") if config.exists() else ""
