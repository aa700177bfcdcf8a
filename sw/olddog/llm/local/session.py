"""Runs the converted graph, and keeps its KV cache from one call to the next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from olddog_implants.errors import OlddogError
from olddog_sim.onnx_core.runtime import onnxruntime

from ..checkpoint.files import first_line

# Attention's scratch memory grows with the batch, and Ctrl-C is heard only between batches.
_BATCH = 256
_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


class Network:
    def __init__(self, graph: Path, context: int, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 3
        # Threads that spin slow each other badly on a busy machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry(_WEIGHTS_FOLDER, str(graph.parent))
        try:
            self._session = onnxruntime.InferenceSession(
                _scoring_any_positions(graph), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors have no common base
            raise OlddogError(
                f"cannot load {graph}: {first_line(error)}; delete its folder to convert again"
            ) from None
        self._binding = self._session.io_binding()
        self._cached: list[int] = []
        self._buffers = []
        for past in self._session.get_inputs():
            if past.name.startswith("past_key_values"):
                _, heads, _, head_size = past.shape
                buffer = np.zeros((1, heads, context, head_size), np.float32)
                self._buffers.append(buffer)
                # Past and present share memory, so a step copies nothing.
                value = onnxruntime.OrtValue.ortvalue_from_numpy(buffer)
                self._binding.bind_ortvalue_input(past.name, value)
                present = past.name.replace("past_key_values", "present")
                self._binding.bind_ortvalue_output(present, value)
        self._vocabulary = self._session.get_outputs()[-1].shape[-1]

    def logits(self, tokens: Sequence[int]) -> NDArray[np.float32]:
        """Scores for the token after these. Only what follows the cached prefix is computed."""
        return self.logits_along(tokens, []).flatten()

    def logits_along(self, tokens: Sequence[int], draft: Sequence[int]) -> NDArray[np.float32]:
        """A row of scores after `tokens`, and one more after each token of the draft."""
        pairs = enumerate(zip(self._cached, tokens[:-1], strict=False))
        shared = next((index for index, (old, new) in pairs if old != new), len(tokens) - 1)
        del self._cached[shared:]
        while len(tokens) - len(self._cached) > _BATCH:
            self._run(tokens[len(self._cached) :][:_BATCH], 1)
        return self._run([*tokens[len(self._cached) :], *draft], 1 + len(draft))

    def _run(self, batch: Sequence[int], rows: int) -> NDArray[np.float32]:
        logits = np.empty((1, rows, self._vocabulary), np.float32)
        inputs = {
            "input_ids": np.array([batch], np.int64),
            "attention_mask": np.ones((1, len(self._cached) + len(batch)), np.int64),
            "scored": np.arange(-rows, 0, dtype=np.int64),
        }
        for name, values in inputs.items():
            self._binding.bind_cpu_input(name, values)
        self._binding.bind_ortvalue_output(
            "logits", onnxruntime.OrtValue.ortvalue_from_numpy(logits)
        )
        self._session.run_with_iobinding(self._binding)
        self._cached += batch
        return logits.reshape(rows, -1)


def _scoring_any_positions(graph: Path) -> bytes:
    """The stored graph scores its last position. This one takes the positions as `scored`."""
    model = onnx.load(graph, load_external_data=False)
    (last,) = (node for node in model.graph.node if node.op_type == "Gather" and node.attribute)
    unused = next(each for each in model.graph.initializer if each.name == last.input[1])
    model.graph.initializer.remove(unused)
    last.input[1] = "scored"
    scored = onnx.helper.make_tensor_value_info("scored", onnx.TensorProto.INT64, ["rows"])
    model.graph.input.append(scored)
    model.graph.output[-1].type.tensor_type.shape.dim[1].dim_param = "rows"
    return bytes(model.SerializeToString())
