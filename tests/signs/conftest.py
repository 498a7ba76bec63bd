import pytest
import torch
import transformers

from workbench.models.weights import fetch

SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "vocab_size": 50257}


@pytest.fixture(scope="session", params=["gpt2", "llama"])
def tiny(request, tmp_path_factory):
    """The folder of a small model with random weights."""
    folder = tmp_path_factory.mktemp(request.param)
    more = {"intermediate_size": 32} if request.param == "llama" else {}
    config = transformers.AutoConfig.for_model(request.param, **SIZES, **more, initializer_range=0.3)
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(fetch("distilbert/distilgpt2")).save_pretrained(folder)
    return str(folder)
