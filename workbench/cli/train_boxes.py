"""`workbench train-boxes`"""

from pathlib import Path

import click

from workbench.boxes import examples, public
from workbench.cli import options, output
from workbench.core.settings import DEFAULT_ENCODER
from workbench.session import outputs


@click.command()
@click.option("-o", "--output", "path", type=options.FILE, required=True, metavar="FILE", help="A .safetensors file.")
@click.option("--pairs", type=options.FILE, metavar="FILE", help="Your own pairs, in columns general and specific.")
@click.option("--public", "folder", type=options.FILE, metavar="DIR", help="A folder with InFoBench, CS4 and EvalTree.")
@click.option("--hierarchies", type=click.IntRange(60), default=1_200, show_default=True, help="How many to generate.")
@click.option("--steps", type=options.COUNT, default=700, show_default=True, metavar="N")
@click.option("--encoder", default=DEFAULT_ENCODER, metavar="NAME", help="The sentence encoder: a hub id or a folder.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, metavar="N")
def command(
    path: Path, pairs: Path | None, folder: Path | None, hierarchies: int, steps: int, encoder: str, seed: int
) -> None:
    outputs.checked(path, (".safetensors",))
    known = examples.generate(seed, hierarchies)
    if folder:
        known += public.read_public(folder, seed)
    if pairs:
        own = public.read_pairs(pairs).nested
        # However few they are, the user's pairs make up about half of those seen.
        known.nested += own * max(1, len(known.nested) // len(own))

    from workbench.boxes import training

    output.note(f"Encoding {len(known.lines):,} sentences and {len(set(known.nested + known.alike)):,} pairs.")
    heads = training.train(known, training.read_all(known, encoder), encoder, seed, steps, output.note)
    with outputs.draft_of(path, inputs=[pairs] if pairs else []) as draft:
        draft.write_bytes(heads.as_bytes())
    output.say(f"Wrote {path}. Use it with `workbench boxes SESSION --heads {path}`.")
