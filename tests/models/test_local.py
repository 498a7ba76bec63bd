import asyncio
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx2
import pytest
import torch
import transformers
from huggingface_hub import HfApi, errors

from workbench.core.asking import Request, each
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message
from workbench.core.records import Reply
from workbench.core.settings import DEFAULT_ENCODER, ModelSettings
from workbench.models import weights
from workbench.models.local import batching, tuning
from workbench.models.local.model import LocalModel, load, prompt_ids
from workbench.models.weights import fetch, needed

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLAIN = "distilbert/distilgpt2"
QUESTIONS = ["What is 26 - 89?", "Say hi.", "What is 26 - 8?", "Which is larger, 818 or 261?", "What is 26 - 89?"]
TINY = {"hidden_size": 32, "num_hidden_layers": 2, "vocab_size": 50257, "initializer_range": 0.5}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 32}


def request(question: str, **options: Any) -> Request:
    return Request((Message("user", question),), **options)


def local(name: str, seed: int = 0, **settings: Any) -> LocalModel:
    return LocalModel(ModelSettings(f"local/{name}", **{"max_tokens": 10, **settings}), seed)


async def ask(model: LocalModel, questions: list[str], lanes: int = 3, **options: Any) -> list[Reply]:
    return await each([request(question, **options) for question in questions], model.complete, lanes)


def generated(name: str, question: str, system: str | None = None) -> str:
    loaded = load(name)
    ids = torch.tensor([prompt_ids(loaded, system, request(question).messages)], device=loaded.device)
    output = loaded.model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=10, do_sample=False)
    text = loaded.decode(output[0, ids.shape[1] :].tolist())
    return text if loaded.chats else text.strip().split("\n")[0].strip()


@pytest.fixture(params=["plain", "templated", "tuned"])
def name(request: pytest.FixtureRequest, chat_model: str) -> str:
    """A model with no chat template, the same with one, and a model tuned for chat if the hub gives it."""
    if request.param == "tuned":
        try:
            fetch(CHAT)
        except WorkbenchError as error:
            pytest.skip(error.cause)
    return {"plain": PLAIN, "templated": chat_model, "tuned": CHAT}[request.param]


@pytest.mark.model
async def test_batched_greedy_replies_equal_generate(name: str, capfd: pytest.CaptureFixture[str]) -> None:
    capfd.readouterr()  # a download shows its progress
    replies = await ask(local(name, system="Answer briefly."), QUESTIONS)
    assert capfd.readouterr() == ("", "")
    assert load(name).chats == (name != PLAIN)
    assert isinstance(tuning.start(name)[1], batching.ContinuousBatch)
    assert [reply.text for reply in replies] == [generated(name, each, "Answer briefly.") for each in QUESTIONS]
    assert all(reply.cost == 0.0 and reply.input_tokens and not reply.tokens for reply in replies)
    assert all(reply.finish_reason == "stop" or reply.output_tokens == 10 for reply in replies)


@pytest.mark.model
@pytest.mark.parametrize(
    ("kind", "options", "continuous"),
    [
        ("mistral", {**HEADS, "sliding_window": 4}, True),
        ("qwen3", {**HEADS, "head_dim": 8}, True),
        ("gemma2", {**HEADS, "head_dim": 8}, False),
        ("bloom", {"n_head": 4}, False),
        ("mamba", {}, False),
    ],
)
async def test_other_architectures_equal_generate(
    kind: str, options: dict[str, Any], continuous: bool, tmp_path: Path
) -> None:
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **TINY, **options)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    load(PLAIN).tokenizer.save_pretrained(tmp_path)
    name = str(tmp_path)
    replies = await ask(local(name), QUESTIONS)
    assert isinstance(tuning.start(name)[1], batching.ContinuousBatch) == continuous
    assert [reply.text for reply in replies] == [generated(name, each) for each in QUESTIONS]


@pytest.mark.model
async def test_a_small_cache_and_chunked_prompts_change_no_reply(monkeypatch: pytest.MonkeyPatch) -> None:
    questions = [*QUESTIONS, "Count on: " + " ".join(map(str, range(150))), *QUESTIONS]
    roomy = await ask(local(PLAIN), questions, lanes=11)
    monkeypatch.setattr(batching, "CACHE_BYTES", 5 * 2**20)
    monkeypatch.setattr(batching, "PROMPT_TOKENS_PER_STEP", 16)
    cramped = await ask(local(PLAIN), questions, lanes=11)
    assert [reply.text for reply in cramped] == [reply.text for reply in roomy]


@pytest.mark.model
async def test_a_sample_depends_on_seed_and_repeat_but_not_on_its_batch() -> None:
    async def sample(seed: int = 0, lanes: int = 4, repeat: int = 0) -> list[str]:
        replies = await ask(local(PLAIN, seed, temperature=1.0), QUESTIONS[:4], lanes, repeat=repeat)
        return [reply.text for reply in replies]

    first = await sample()
    assert await sample(lanes=1) == first
    assert await sample(seed=1) != first
    assert await sample(repeat=1) != first


@pytest.mark.model
async def test_logprobs_are_the_models_own_and_tokens_join_to_the_reply(name: str) -> None:
    asked = request("Repeat: 你好 🦊🦊", logprobs=True)
    reply = await local(name, max_tokens=20).complete(asked)
    assert "".join(token.text for token in reply.tokens) == reply.text
    assert len(reply.tokens) == reply.output_tokens
    assert all(token.logprob == token.top[0] for token in reply.tokens)
    loaded = load(name)
    logits = loaded.model(torch.tensor([prompt_ids(loaded, None, asked.messages)], device=loaded.device)).logits
    assert reply.tokens[0].top == pytest.approx(logits[0, -1].log_softmax(-1).topk(5).values.tolist(), abs=1e-3)


@pytest.mark.model
async def test_the_context_window_rejects_a_prompt_or_cuts_a_reply() -> None:
    # So hot a sample is all but certain not to stop by itself.
    model = local(PLAIN, temperature=100.0)
    too_long, tight, short = await ask(model, [" ".join(["a"] * 1100), " ".join(["a"] * 1018), "Why?"])
    assert (too_long.text, too_long.finish_reason) == ("", "rejected")
    assert "1,024" in too_long.reasoning
    assert (tight.finish_reason, tight.input_tokens + tight.output_tokens) == ("length", 1024)
    assert short.text


@pytest.mark.model
async def test_tools_that_the_model_cannot_see_are_rejected() -> None:
    reply = await local(PLAIN).complete(request("Weather?", tools=({"name": "weather"},)))
    assert reply.finish_reason == "rejected"


@pytest.mark.model
async def test_a_cancelled_call_leaves_the_others_alone_and_closing_fails_the_rest() -> None:
    model = local(PLAIN)
    dropped, kept = (asyncio.create_task(model.complete(request(each))) for each in QUESTIONS[:2])
    await asyncio.sleep(0.01)
    dropped.cancel()
    assert (await kept).text == generated(PLAIN, QUESTIONS[1])
    late = asyncio.create_task(model.complete(request("Why?")))
    await asyncio.sleep(0)
    await model.close()
    with pytest.raises(WorkbenchError, match="closed"):
        await late


@pytest.mark.model
async def test_running_out_of_memory_reaches_every_caller_and_is_survived(monkeypatch: pytest.MonkeyPatch) -> None:
    model = local(PLAIN)
    with monkeypatch.context() as patch:
        patch.setattr(batching, "next_logits", lambda *_: torch.empty(2**60, dtype=torch.uint8))
        results = await asyncio.gather(*(model.complete(request(each)) for each in QUESTIONS), return_exceptions=True)
    assert all(isinstance(each, WorkbenchError) and "ran out of memory" in each.cause for each in results)
    assert (await model.complete(request("Why?"))).text


@pytest.mark.model
async def test_what_is_not_a_causal_model_is_refused(tmp_path: Path) -> None:
    for name in (DEFAULT_ENCODER, str(tmp_path)):
        with pytest.raises(WorkbenchError, match="causal language model"):
            await local(name).complete(request("Why?"))
    with pytest.raises(WorkbenchError, match="no model folder"):
        await local(str(tmp_path / "missing")).complete(request("Why?"))


@pytest.mark.model
def test_constructing_and_fetching_do_not_import_torch() -> None:
    code = (
        "import sys; from workbench.models import weights; from workbench.models.embeddings import encoder; "
        "from workbench.models.local import model as local; "
        f"local.LocalModel(local.ModelSettings('local/{PLAIN}')); encoder.Encoder('any'); weights.fetch('{PLAIN}'); "
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.model
@pytest.mark.parametrize("name", [PLAIN, DEFAULT_ENCODER])
def test_a_cached_model_needs_no_network(name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    folder = fetch(name)
    monkeypatch.delattr(HfApi, "list_repo_files")
    assert fetch(name) == folder


def refusal(kind: type[errors.HfHubHTTPError], status: int) -> Exception:
    return kind("refused", response=httpx2.Response(status, request=httpx2.Request("GET", "http://hub.invalid")))


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (refusal(errors.RepositoryNotFoundError, 404), "neither a folder"),
        (refusal(errors.GatedRepoError, 403), "gated"),
        (httpx2.ConnectError("no route"), "could not be downloaded"),
    ],
)
def test_hub_errors_are_explained(error: Exception, cause: str, monkeypatch: pytest.MonkeyPatch) -> None:
    def refuse(*_: Any) -> None:
        raise error

    monkeypatch.setattr(HfApi, "list_repo_files", refuse)
    with pytest.raises(WorkbenchError, match=cause):
        fetch("nobody/nothing")


@pytest.mark.slow
def test_a_model_that_we_cannot_run_is_refused_before_its_weights(cli, data, write, tmp_path, monkeypatch) -> None:
    asked = []
    write("config.json", '{"model_type": "t5", "is_encoder_decoder": true}')
    monkeypatch.setattr(HfApi, "list_repo_files", lambda *_: ["config.json", "model.safetensors"])
    monkeypatch.setattr(
        weights, "snapshot_download", lambda _, allow_patterns: asked.extend(allow_patterns) or tmp_path
    )
    assert "a t5 model" in cli("baseline", "s.db", "--model", "local/some/t5", "--data", data, status=2).stderr
    assert asked == ["config.json"] and not Path("s.db").exists()


def test_only_one_copy_of_the_weights_is_downloaded() -> None:
    wanted = ["config.json", "merges.txt", "model.safetensors", "1_Pooling/config.json", "2_Dense/pytorch_model.bin"]
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/config.json", "runs/a/events", "trainer_state.json", "code.py"]
    assert sorted(needed(wanted + others)) == sorted(wanted)
