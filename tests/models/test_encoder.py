from pathlib import Path

import numpy as np
import pytest

from workbench.core.errors import WorkbenchError
from workbench.core.settings import DEFAULT_ENCODER
from workbench.models.embeddings.encoder import Encoder


@pytest.mark.model
def test_similar_texts_are_close_and_nothing_is_printed(capfd: pytest.CaptureFixture[str]) -> None:
    texts = ["What is 2 + 2?", "Name the capital of Peru.", "Add two and two.", "What is 2 + 2?"]
    question, unrelated, reworded, repeated = Encoder(DEFAULT_ENCODER).embed(texts)
    assert question @ reworded > question @ unrelated + 0.2
    assert np.array_equal(question, repeated)
    assert capfd.readouterr() == ("", "")


@pytest.mark.model
def test_any_text_gives_a_unit_vector() -> None:
    vectors = Encoder(DEFAULT_ENCODER).embed(["", "word " * 2_000_000, "half a pair \ud83d"])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1], abs=1e-5)


@pytest.mark.model
def test_no_texts_give_no_rows_of_the_usual_width() -> None:
    assert Encoder(DEFAULT_ENCODER).embed([]).shape == (0, 384)


def test_a_folder_without_a_model_is_refused_on_first_use(tmp_path: Path) -> None:
    encoder = Encoder(str(tmp_path))
    with pytest.raises(WorkbenchError, match="cannot be loaded as a sentence encoder"):
        encoder.embed(["text"])
