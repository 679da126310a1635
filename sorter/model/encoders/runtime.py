"""The only place that loads ONNX Runtime, so that it is never loaded with its telemetry on."""

import os
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sorter.model.storage import Arrays
from sorter.network import Array
from sorter.system.memory import return_freed_memory


class Session:
    """A graph with one output, run on one thread: the workers already fill the cores.

    It is loaded on first use, since most photos need only the first look.
    """

    def __init__(
        self,
        graph: NDArray[np.uint8],
        constants: Arrays | None = None,
        *,
        runs_briefly: bool = False,
    ) -> None:
        """`constants` are those that the graph was written without."""
        self._graph, self._constants, self._runs_briefly = (
            graph.tobytes(),
            constants or {},
            runs_briefly,
        )

    @classmethod
    def of_parts(cls, parts: Arrays, *, runs_briefly: bool = False) -> Self:
        """From what `GraphBuilder.in_parts` gave."""
        constants = {name: it for name, it in parts.items() if name != "graph"}
        return cls(parts["graph"], constants, runs_briefly=runs_briefly)

    @cached_property
    def _session(self) -> Any:
        # Read once, as the library loads. Otherwise it stores a device ID and reports to
        # Microsoft, and its own `disable_telemetry_events` comes too late to stop either.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # An arena would keep for good what the largest look needs once in a hundred photos.
        options.enable_cpu_mem_arena = False
        if (
            self._runs_briefly
        ):  # Laying the matrices out for speed takes more time and memory than it saves.
            options.add_session_config_entry("session.disable_prepacking", "1")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(it) for it in self._constants.values()]
        if values:
            options.add_external_initializers(list(self._constants), values)
        session = onnxruntime.InferenceSession(
            self._graph, options, providers=["CPUExecutionProvider"]
        )
        # The session has its own copy, and keeps this one only for switching providers.
        self._graph = session._model_bytes = b""
        self._constants = {}
        del values
        return_freed_memory()
        return session

    def run(self, **inputs: Array) -> Array:
        return np.asarray(self._session.run(None, inputs)[0])
