"""Runs the cross-encoder on the CPU, in ONNX Runtime with int8 weights."""

import hashlib
import json
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

import numpy as np
import onnxruntime

from worldlink.index.arrays import Floats
from worldlink.models.cross_encoder.pairs import Pairs


def has_graph(base_model: Path) -> bool:
    config = json.loads((base_model / "config.json").read_bytes())
    is_known = config["model_type"] in ("bert", "distilbert", "roberta", "xlm-roberta")
    return is_known and config.get("hidden_act", config.get("activation")) == "gelu"


class OnnxRuntime:
    """Each core takes whole pairs, one to a call.

    Activations are quantised by the range of a call's input, so in one tensor a pair's score would depend on its
    neighbours. Alone it cannot, nothing is padded, and no core waits for another.
    """

    batch_tokens = 512

    def __init__(self, base_model: Path, changes: Path, cache: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = 1, False
        self._session = onnxruntime.InferenceSession(
            _graph(base_model, changes, cache), options, ["CPUExecutionProvider"]
        )
        self.workers = threads

    def score(self, pairs: Pairs) -> Floats:
        pieces, markers, run = pairs.pieces[None], pairs.markers[None].astype(np.int32), self._session.run
        bounds = pairwise(pairs.starts.tolist())
        return np.array([run(None, {"pieces": pieces[:, a:b], "markers": markers[:, a:b]})[0] for a, b in bounds])[
            :, 0, 0
        ]


def _graph(base_model: Path, changes: Path, cache: Path) -> Path:
    recipe = changes.read_bytes() + Path(__file__).with_name("onnx_graph.py").read_bytes() + bytes(base_model.resolve())
    path = cache / "graphs" / f"{hashlib.sha256(recipe).hexdigest()[:16]}.onnx"
    if not path.exists():
        from worldlink.models.cross_encoder.onnx_graph import build_graph

        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{uuid4().hex}.partial")
        partial.write_bytes(build_graph(base_model, changes).SerializeToString())
        partial.replace(path)
    return path
