"""How well boxes rank prompts by specificity and find weak nodes, beside length and plain vectors.

Needs: public data, the sentence encoder

`--data` is a folder with these files. `--only scale` reads none of them.

specificity/infobench.jsonl     InFoBench: `instruction`, `input` and `decomposed_questions`
specificity/cs4.csv             anirudhlakkaraju/cs4_benchmark: `Instruction` and `Constraints`
specificity/evaltree_math.json  Zhiyuan-Zeng/EvalTree: its tree for MATH, with `description` and `subtrees`
specificity/snli_test.tsv       acmi-lab/counterfactually-augmented-data: `sentence1`, `sentence2` and `gold_label`
scores/ifeval_prompts.jsonl     lightblue-tech/M-IFEval: `id`, `prompt` and `instruction_id_list`
scores/ifeval_scores.csv        the same: 0 or 1, in a row for each model and a column for each id
"""

import csv
import json
import resource
import time
import tomllib
from itertools import combinations, pairwise
from pathlib import Path
from random import Random

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV

from tests.benchmarks.harness import existing, options, print_table
from workbench import embed_boxes
from workbench.boxes import curves, examples, hierarchy, public, reading, sne, weak
from workbench.boxes.geometry import Boxes
from workbench.core.settings import DEFAULT_ENCODER
from workbench.core.text import words
from workbench.models.embeddings.encoder import Encoder

embed = Encoder(DEFAULT_ENCODER).embed


def vector_reader(folder):
    """The plain-vector baseline: a ridge regression from the sentence vector to the count of constraints."""
    lines = examples.generate(0, 150).lines
    known = [(examples.text_of(line), sum(carried for _, carried in line)) for line in lines]
    known += public.read_public(folder, 0).counted
    fitted = RidgeCV(np.logspace(-2, 2, 9)).fit(embed([text for text, _ in known]), [count for _, count in known])
    return lambda texts: fitted.predict(embed(texts))


def nested_sets(folder, part):
    written = tomllib.loads(Path(__file__).with_name("nested.toml").read_text())[part]
    split = [reading.sentences(row["instruction"]) for row in public.infobench(folder, part)]
    stories = [[" ".join([task, *listed[:n]]) for n in range(6)] for task, listed in public.cs4(folder, part).items()]
    sets = {
        "InFoBench, less its last sentence": [(" ".join(s[:-1]), " ".join(s)) for s in split if len(s) > 1],
        "CS4, one constraint apart": [pair for chain in stories for pair in pairwise(chain)],
        "Written chains, one constraint apart": [pair for chain in written["chains"] for pair in pairwise(chain)],
        "Written chains, any two levels": [pair for chain in written["chains"] for pair in combinations(chain, 2)],
    }
    if part == "test":
        with (folder / "snli_test.tsv").open() as file:
            rows = [row for row in csv.DictReader(file, delimiter="\t") if row["gold_label"] == "entailment"]
        sets["SNLI captions (not instructions)"] = [(row["sentence2"], row["sentence1"]) for row in rows[:200]]
    return sets, written["filler"]


def pad(general, specific, filler, rng):
    for each in rng.sample(filler, len(filler)):
        general = f"{each} {general}" if rng.random() < 0.5 else f"{general} {each}"
        if len(general) > len(specific) and len(general.split()) > len(specific.split()):
            return general
    raise ValueError("There is too little filler.")


def pairs(data, part):
    sets, filler = nested_sets(data / "specificity", part)
    by_vector, rng, ordered, entailed = vector_reader(data / "specificity"), Random(0), [], []
    for name, listed in sets.items():
        texts = [
            text for general, specific in listed for text in (general, specific, pad(general, specific, filler, rng))
        ]
        boxes, cells = embed_boxes(texts), []
        for score in (-boxes.log_volume, np.array([len(text) for text in texts]), by_vector(texts)):
            cells.append(" / ".join(f"{np.mean(score[1::3] > score[at::3]):.0%}" for at in (0, 2)))
        ordered.append((name, len(listed), *cells))
        starts = range(0, len(texts), 3)
        far = len(listed) // 2 * 3
        ways = [
            [boxes.entails((at + i) % len(texts), at + j) for at in starts] for i, j in ((1, 0), (0, 1), (far + 1, 0))
        ]
        entailed.append((name, *(f"{np.mean(each):.2f}" for each in ways)))
    print_table(("pairs, plain / padded", "count", "boxes", "length", "vectors"), ordered)
    print_table(("mean entailment", "special case", "reverse", "unrelated"), entailed)


def depths(merges):
    depth = [0] * (2 * len(merges) + 1)
    for group, pair in reversed(list(enumerate(merges, len(merges) + 1))):
        depth[pair[0]] = depth[pair[1]] = depth[group] + 1
    return depth[: len(merges) + 1]


def trees(prompts, boxes):
    vectors, lengths = embed(prompts), np.log([[len(prompt)] for prompt in prompts])
    linked = {
        "vectors, Ward": linkage(vectors, "ward"),
        "vectors, average cosine": linkage(vectors, "average", "cosine"),
        "length, Ward": linkage(lengths, "ward"),
    }
    return {"boxes": hierarchy.merges(boxes)} | {
        name: [(int(a), int(b), cost) for a, b, cost, _ in each] for name, each in linked.items()
    }


def ifeval(data, part):
    rows = [json.loads(line) for line in (data / "scores/ifeval_prompts.jsonl").read_text().splitlines()]
    prompts, counts = [row["prompt"] for row in rows], [len(row["instruction_id_list"]) for row in rows]
    with (data / "scores/ifeval_scores.csv").open() as file:
        failed = np.array([[float(model[row["id"]]) < 0.5 for row in rows] for model in csv.DictReader(file)], float)
    boxes, lengths = embed_boxes(prompts), np.log([len(prompt) for prompt in prompts])
    scores = {"boxes": -boxes.log_volume, "length": lengths, "vectors": vector_reader(data / "specificity")(prompts)}
    table = []
    for name, score in scores.items():
        fits = [curves.curve(name, score, 1 - each) for each in failed]
        errors = (f"{np.mean([getattr(fit, kind) for fit in fits]):.4f}" for kind in ("error", "flat_error", "gap"))
        table.append((name, *(f"{spearmanr(score, other)[0]:.2f}" for other in (counts, failed.mean(0))), *errors))
    print_table(("IFEval", "Spearman: constraints", "failure rate", "sigmoid's error", "flat error", "gap"), table)
    rng, table = np.random.default_rng(0), []
    for name, merges in trees(prompts, boxes).items():
        order, spans = hierarchy.tree(merges)
        standing = sum(len(weak.significant(spans, weak.Outcomes(each[order]))) for each in failed)
        found = sum(len(weak.weak_nodes(spans, weak.Outcomes(each[order]))) for each in failed)
        chance = (
            sum(len(weak.weak_nodes(spans, weak.Outcomes(rng.permutation(each)))) for each in failed for _ in range(20))
            / 20
        )
        table.append((name, len(spans) - 1, standing, found, chance, f"{spearmanr(depths(merges), counts)[0]:.2f}"))
    print_table(("tree", "nodes", "weak nodes", "distinct", "distinct, shuffled", "Spearman: depth"), table)

    def runs(texts):
        return {tuple(said[at : at + 6]) for said in map(words, texts) for at in range(len(said) - 5)}

    trained = runs(map(examples.text_of, examples.generate(0, 1_200).lines))
    print(
        sum(bool(runs([each]) & trained) for each in prompts), "prompts share six words in a row with generated text."
    )


def with_constraints(data):
    """Real requests, each with up to three generated constraints, and 30 targets that find some kinds hard."""
    writer, folder = examples.PromptWriter(1_000), data / "specificity"
    rng, kinds = writer.rng, list(writer.kinds)[:20]
    tasks = [reading.sentences(row["instruction"])[0] for p in ("train", "dev") for row in public.infobench(folder, p)]
    added = [rng.sample(kinds, rng.randint(0, 3)) for _ in tasks]
    demands = [" ".join(examples.text_of(writer.demand(kind)) for kind in each) for each in added]
    hard = [set(rng.sample(kinds, 4)) for _ in range(30)]
    failed = np.array([[rng.random() < (0.8 if some & {*each} else 0.15) for each in added] for some in hard], float)
    return [f"{task} {more}" for task, more in zip(tasks, demands, strict=True)], added, failed


def planted(data, part):
    """For choosing the tree's settings without IFEval. It overlaps the training data, so it is no test."""
    prompts, added, failed = with_constraints(data)
    table = []
    for name, merges in trees(prompts, embed_boxes(prompts)).items():
        order, spans = hierarchy.tree(merges)
        found = sum(len(weak.weak_nodes(spans, weak.Outcomes(each[order]))) for each in failed)
        table.append((name, len(spans), found, f"{spearmanr(depths(merges), [len(each) for each in added])[0]:.2f}"))
    print_table(("planted", "nodes", "distinct weak nodes", "Spearman: depth"), table)


def scale(data, part):
    """Pushes add up, so 20,000 prompts of three sentences each are put together from 2,000 that are encoded."""
    lines = list(dict.fromkeys(map(examples.text_of, examples.generate(7, 200).lines)))[:2_000]
    embed_boxes(["Load the encoder."])
    marks = [time.process_time()]
    pushes = embed_boxes(lines).pushes
    marks.append(time.process_time())
    boxes = Boxes(pushes[np.random.default_rng(0).integers(len(lines), size=(20_000, 3))].sum(axis=1))
    order, spans = hierarchy.tree(hierarchy.merges(boxes))
    hierarchy.more_general(ordered := Boxes(boxes.pushes[order]), spans)
    marks.append(time.process_time())
    usual = hierarchy.typical(ordered, spans)
    sne.lay_out([sne.siblings(usual, rows) for rows in sne.children([span.parent for span in spans])])
    seconds = (f"{end - start:.0f}" for start, end in pairwise([*marks, time.process_time()]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print_table(("CPU s: 2,000 sentences", "tree of 20,000", "its layout", "peak MB"), [(*seconds, peak)])


if __name__ == "__main__":
    measures = {each.__name__: each for each in (pairs, ifeval, planted, scale)}
    parser = options(__doc__)
    parser.add_argument("--data", type=existing, help="the folder that holds specificity/ and scores/")
    parser.add_argument("--part", choices=("dev", "test"), default="test", help="choose settings on dev only")
    parser.add_argument("--only", nargs="+", choices=measures, default=["pairs", "ifeval"])
    given = parser.parse_args()
    if not given.data and given.only != ["scale"]:
        parser.error("--data is required")
    for name in given.only:
        measures[name](given.data, given.part)
