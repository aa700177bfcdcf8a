import numpy as np
import pytest

from olddog.llm.local.ranking import path_probabilities

START = [9]
# The probability of each of three tokens, after the tokens so far.
NEXT = {(): [0.6, 0.39, 0.01], (0,): [0.5, 0.3, 0.2]}


@pytest.mark.parametrize(
    ("paths", "probabilities", "passes"),
    [
        pytest.param([[0, 1, 2], [1, 0]], [0.6, 0.39], 1, id="apart at once"),
        pytest.param([[0, 0], [0, 1], [1]], [0.3, 0.18, 0.39], 2, id="a shared start"),
        pytest.param([[0], [0, 1]], [0.42, 0.18], 2, id="one starts the other"),
        pytest.param([[2, 0], [2, 1]], [0.005, 0.005], 1, id="not worth a pass"),
        pytest.param([[1], [1]], [0.195, 0.195], 1, id="twins"),
        pytest.param([[]], [1], 0, id="an empty path"),
        pytest.param([], [], 0, id="no paths"),
    ],
)
def test_path_probabilities(paths, probabilities, passes):
    read = []

    def logits(tokens):
        read.append(tokens)
        # The offset would overflow a plain softmax.
        return np.log(np.array(NEXT[tuple(tokens[len(START) :])], np.float32)) + 100

    assert path_probabilities(logits, START, paths) == pytest.approx(probabilities, rel=1e-4)
    assert len(read) == passes
