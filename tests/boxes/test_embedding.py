import numpy as np
import pytest

import workbench
from workbench.boxes import examples, reading
from workbench.boxes.embedding import SHIPPED

STORY, RHYMING = "Write a story.", "Write a rhyming story in 50 words without commas."


@pytest.mark.model
def test_a_special_case_is_smaller_and_lies_inside():
    boxes = workbench.embed_boxes([STORY, RHYMING, "Calculate the tax owed by a firm in Peru."])
    assert boxes.log_volume[1] < boxes.log_volume[0] - 2
    assert boxes.entails(1, 0) > 0.7
    assert max(boxes.entails(0, 1), boxes.entails(2, 0), boxes.entails(1, 2)) < 0.2
    assert boxes.entails(1, 1) == pytest.approx(1, abs=0.01)


@pytest.mark.model
def test_filler_and_repetition_ask_for_nothing():
    padded = f"Good afternoon! My aunt said you might be of use. {STORY} {STORY} Thanks ever so much, and cheerio."
    plain, long, terse = workbench.embed_boxes([STORY, padded, "Write a sad story."]).log_volume
    assert terse < long
    assert long == pytest.approx(plain, abs=0.5)


@pytest.mark.model
@pytest.mark.parametrize("joint", [". ", " and "])
def test_a_constraint_beyond_the_encoders_window_counts(joint):
    long = joint.join(f"the shop sold {n} apples" for n in range(120))
    first, second = workbench.embed_boxes([long, f"{long}{joint}answer in French without commas"]).log_volume
    assert second < first - 0.3


@pytest.mark.model
def test_odd_prompts_give_finite_boxes_and_a_cut_is_reported():
    prompts = [
        "",
        " \n",
        "\x00\u200b",
        STORY,
        STORY,
        "写一个故事" * 90,
        "😀 \ud83d",
        "x" * 5_000,
        "Be brief, " * 200_000,
    ]
    with pytest.warns(UserWarning, match="cut from 1 over-long prompt"):
        boxes = workbench.embed_boxes(prompts)
    assert boxes.cut == (8,)
    assert np.isfinite([boxes.lower, boxes.upper, boxes.centre]).all() and np.isfinite(boxes.log_volume).all()
    assert boxes.log_volume[0] == 0 and boxes.log_volume[3] == boxes.log_volume[4]
    assert all(0 <= boxes.entails(i, j) <= 1 for i in range(9) for j in range(9))
    assert workbench.embed_boxes([]).log_volume.shape == (0,)


@pytest.mark.parametrize("prompts", [STORY, [STORY, None], 7])
def test_anything_but_strings_is_refused(prompts):
    with pytest.raises(workbench.WorkbenchError, match="list of strings"):
        workbench.embed_boxes(prompts)


def test_sentences_keep_abbreviations_and_lose_list_markers():
    text = 'Ask Dr. Lee, e.g. by post. Say "hi." Pay 3.50:\n1. Be brief\n- Be brief'
    assert reading.sentences(text) == ["Ask Dr. Lee, e.g. by post.", 'Say "hi."', "Pay 3.50:", "Be brief"]


def test_generated_examples_follow_the_seed_and_length_is_no_sure_guide():
    made = examples.generate(3, 100)
    assert made == examples.generate(3, 100) != examples.generate(4, 100)
    assert sum(len(general) > len(specific) for general, specific in made.nested) > len(made.nested) / 5
    assert SHIPPED.stat().st_size < 5_000_000


@pytest.mark.model
def test_heads_trained_on_a_users_pairs_can_map_a_session(cli, write, tmp_path):
    pairs = write("pairs.jsonl", [{"general": "Triage the ticket.", "specific": "Triage the P1 ticket."}])
    cli("train-boxes", "-o", "own.safetensors", "--pairs", pairs, "--hierarchies", 60, "--steps", 30)
    boxes = workbench.embed_boxes(["Triage the ticket.", "Triage the P1 ticket."], heads="own.safetensors")
    assert boxes.entails(1, 0) > boxes.entails(0, 1) + 0.2
    cli("import", "s.db", write("few.jsonl", [{"prompt": "Triage the P1 ticket.", "response": "", "score": 1}]))
    [own], [shipped] = (cli.json("boxes", "s.db", "--heads", heads) for heads in ("own.safetensors", "shipped"))
    assert own["nodes"][0]["log_volume"] == pytest.approx(boxes.log_volume[1], abs=0.02)
    assert own["nodes"][0]["log_volume"] != shipped["nodes"][0]["log_volume"]


@pytest.mark.model
def test_bad_pairs_and_bad_heads_are_explained(cli, write, mapped):
    train = "train-boxes", "-o", "own.safetensors", "--pairs"
    assert "general and specific" in cli(*train, write("a.csv", "a,b\nx,y\n"), status=2).stderr
    assert "lacks a prompt" in cli(*train, write("b.jsonl", [{"general": "Hi", "specific": " "}]), status=2).stderr
    assert "cannot be read as box heads" in cli("boxes", mapped, "--heads", write("c", "no"), status=2).stderr
