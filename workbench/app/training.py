"""Trains the heads that turn prompts into boxes."""

from dataclasses import dataclass
from pathlib import Path

from workbench.boxes import examples, public
from workbench.core import events
from workbench.core.settings import DEFAULT_ENCODER
from workbench.session.sharing import outputs


@dataclass(frozen=True, kw_only=True)
class TrainingRequest:
    path: Path  # to write the heads to
    pairs: Path | None = None  # the user's own, in the columns general and specific
    public: Path | None = None  # a folder of published sets
    hierarchies: int  # how many to generate
    steps: int
    encoder: str = DEFAULT_ENCODER
    seed: int = 0


def train_heads(request: TrainingRequest) -> None:
    outputs.checked(request.path, (".safetensors",))
    known = examples.generate(request.seed, request.hierarchies)
    if request.public:
        known += public.read_public(request.public, request.seed)
    if request.pairs:
        own = public.read_pairs(request.pairs).nested
        # However few they are, the user's pairs make up about half of those seen.
        known.nested += own * max(1, len(known.nested) // len(own))

    from workbench.boxes import training  # here, so that bad input is refused before PyTorch loads

    events.note(f"Encoding {len(known.lines):,} sentences and {len(set(known.nested + known.alike)):,} pairs.")
    read = training.read_all(known, request.encoder)
    heads = training.train(known, read, request.encoder, request.seed, request.steps, events.note)
    with outputs.draft_of(request.path, inputs=[request.pairs] if request.pairs else []) as draft:
        draft.write_bytes(heads.as_bytes())
