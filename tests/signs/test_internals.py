import pickle
from functools import partial
from pathlib import Path

import pytest
import torch

from workbench.core.messages import Message
from workbench.models.local.loading import load, prompt_ids
from workbench.signs import internals, statements
from workbench.signs.internals import Exchange

QUESTION = (Message("user", "What is 26 - 89?"),)


@pytest.mark.model
def test_the_last_layer_of_the_lens_is_the_output(tiny):
    with internals.inspecting(tiny) as loaded:
        ids = torch.tensor([prompt_ids(loaded, None, QUESTION)], device=loaded.device)
        output = loaded.model(ids, output_hidden_states=True)
        lens = internals.logit_lens(loaded, output.hidden_states, 4)
    assert len(lens) == 3 and not torch.allclose(lens[0], lens[-1], atol=0.1)
    torch.testing.assert_close(lens[-1], output.logits[0, 4])


def test_attention_entropy_and_gini_of_known_weights():
    even, focused = torch.full((1, 2, 4, 4), 0.25), torch.eye(4).expand(1, 2, 4, 4)
    assert list(internals.attention_signs([even], range(3, 4)).values()) == pytest.approx([1, 0])
    assert list(internals.attention_signs([focused], range(3, 4)).values()) == pytest.approx([0, 0.75])
    assert list(internals.attention_signs([even, focused], range(3, 4)).values()) == pytest.approx([0.5, 0.375])


@pytest.mark.model
def test_the_right_answer_has_the_probability_and_rank_that_the_model_gives_it(tiny):
    work = pickle.loads(pickle.dumps(partial(internals.inspect_exchanges, tiny)))
    (found,) = work([Exchange(None, QUESTION, "It is ", "63", "7")])
    loaded = load(tiny)
    ids, (right,) = (
        prompt_ids(loaded, None, QUESTION) + loaded.tokenizer.encode(" It is"),
        loaded.tokenizer.encode(" 7"),
    )
    chances = loaded.model(torch.tensor([ids], device=loaded.device)).logits[0, -1].detach().softmax(-1)
    assert found["values"]["right answer's probability"] == pytest.approx(float(chances[right]), rel=1e-3)
    assert found["values"]["right answer's rank"] == pytest.approx(int((chances > chances[right]).sum()) + 1, abs=2)
    assert found["lens"][-1] == (loaded.decode([int(chances.argmax())]), pytest.approx(float(chances[right]), rel=1e-3))
    for drawing in ("attribution", "attention"):
        assert "".join(token for token, _ in found[drawing]).strip() == "What is 26 - 89?"
        assert all(weight > 0 for _, weight in found[drawing])


@pytest.mark.model
def test_an_exchange_too_long_to_inspect_is_left_out(tiny):
    long = (Message("user", "word " * internals.LONGEST),)
    assert internals.inspect_exchanges(tiny, [Exchange(None, long, "", "1", "2")]) == [{}]


@pytest.mark.model
@pytest.mark.parametrize("read", [statements.read_statements, statements.continue_statements])
def test_statements_read_together_match_those_read_alone(tiny, read):
    some = [("The sky is blue.", "The sky is"), ("Ice is cold.", "Ice"), ("The sea is dry.", "The sea")]
    assert read(tiny, some) == [pytest.approx(read(tiny, [each])[0], rel=1e-3, abs=1e-5) for each in some]


@pytest.mark.model
def test_a_statement_has_the_log_probability_that_the_model_gives_it(tiny):
    loaded = load(tiny)
    ids = torch.tensor([loaded.tokenizer.encode("<|endoftext|>Ice is cold.")], device=loaded.device)
    (found,) = statements.read_statements(tiny, [("Ice is cold.", "Ice is")])
    assert found["mean log-probability"] == pytest.approx(-loaded.model(ids, labels=ids).loss.item(), rel=1e-4)


@pytest.mark.model
def test_the_five_experiments_run_on_the_built_in_table(cli, tiny):
    found = cli.json("internals", "s.db", "--model", f"local/{tiny}", "--pairs", 4)
    assert [each["outcome"] for each in found] == ["inconclusive"] * 5
    assert all("pairs are needed" in each["summary"] for each in found)
    assert len({each["expectation"] for each in cli.json("notebook", "s.db")}) == 5


def test_internal_states_need_a_local_model(cli, server):
    assert "only in a local model" in cli("internals", "s.db", server.flags(), status=2).stderr
    assert not Path("s.db").exists()


@pytest.mark.model
def test_a_local_target_gives_the_internal_signs(cli, tiny, write):
    days = "Monday", "Friday"  # the checker gives these in small letters
    said = [(days[n % 2], days[n // 6]) for n in range(12)]
    rows = [
        {"prompt": f"Is talk {n} on Monday or Friday?", "reference": right, "response": f"It is on {given}."}
        for n, (right, given) in enumerate(said)
    ]
    cli("import", "s.db", write("log.jsonl", rows), "--checker", "text")
    found = cli.json("signs", "s.db", "--model", f"local/{tiny}", "--budget", 1)
    inside = [sign for sign in found if sign["measure"] == "internals"]
    assert [(sign["failures"], sign["passes"], sign["unavailable"]) for sign in inside] == [(6, 6, "")] * 6
