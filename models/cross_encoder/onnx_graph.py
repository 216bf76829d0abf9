"""Writes the Full-Transformer as an ONNX graph with int8 weights, straight from the tensors and without torch."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from worldlink.index.arrays import Floats
from worldlink.models.cross_encoder.changes import load_changes
from worldlink.models.cross_encoder.pairs import ENTRY, MARKERS

_RUNTIME = "com.microsoft"
# Checkpoints name the same tensors in several ways. These rewrite them to BERT's names.
_RENAMES = {
    r"^(bert|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
}


def build_graph(base_model: Path, changes: Path) -> ModelProto:
    """The graph scores one pair: `pieces` and `markers` of shape [1, length]."""
    config = json.loads((base_model / "config.json").read_bytes())
    weights: dict[str, Floats] = {
        _plain(n): tensor.astype(np.float32) for n, tensor in load_file(base_model / "model.safetensors").items()
    }
    for name, change in load_changes(changes).items():
        name = _plain(name.removeprefix("encoder."))
        weights[name] = weights.get(name, 0) + change
    graph = _Graph(weights, config.get("layer_norm_eps", 1e-12))
    states = graph.embeddings(first_position=config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0)
    layers = config.get("num_hidden_layers") or config["n_layers"]
    for layer in range(layers):
        # Only [CLS] is scored, so the last layer works out no other state.
        queries = graph.head_of(states, graph.constant(np.array([1])), axis=1) if layer == layers - 1 else states
        states = graph.layer(
            f"encoder.layer.{layer}.", queries, states, config.get("num_attention_heads") or config["n_heads"]
        )
    return graph.model(graph.add("MatMul", states, graph.constant(weights["head"])))


def _plain(name: str) -> str:
    for pattern, replacement in _RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


class _Graph:
    def __init__(self, weights: dict[str, Floats], epsilon: float) -> None:
        self._weights, self._epsilon = weights, epsilon
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [f"value{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def head_of(self, values: str, length: str, axis: int) -> str:
        return self.add("Slice", values, self.constant(np.array([0])), length, self.constant(np.array([axis])))

    def embeddings(self, first_position: int) -> str:
        words, positions, segments = (
            self._weights.get(f"embeddings.{kind}_embeddings.weight", np.zeros((1, 1), np.float32))
            for kind in ("word", "position", "token_type")
        )
        markers = self._weights["markers"] + segments[np.minimum(np.array(MARKERS) >= ENTRY, len(segments) - 1)]
        total = self.add("Gather", self.constant(words.astype(np.float16)), "pieces")
        total = self.add("Cast", total, to=TensorProto.FLOAT)
        total = self.add("Add", total, self.add("Gather", self.constant(markers), "markers"))
        placed = self.head_of(
            self.constant(positions[None, first_position:]), self.add("Shape", "pieces", start=1), axis=1
        )
        return self._add_and_norm("embeddings.", total, placed)

    def layer(self, prefix: str, queries: str, states: str, heads: int) -> str:
        sources = {"query": queries, "key": states, "value": states}
        projected = [self._dense(f"{prefix}attention.self.{name}.", source) for name, source in sources.items()]
        attended = self.add("MultiHeadAttention", *projected, num_heads=heads, domain=_RUNTIME)
        attended = self._dense(prefix + "attention.output.dense.", attended)
        attended = self._add_and_norm(prefix + "attention.output.", attended, queries)
        wide = self.add("Gelu", self._dense(prefix + "intermediate.dense.", attended), domain=_RUNTIME)
        return self._add_and_norm(prefix + "output.", self._dense(prefix + "output.dense.", wide), attended)

    def _dense(self, prefix: str, values: str) -> str:
        weight = self._weights[prefix + "weight"].T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / 63  # Seven bits: eight overflow on CPUs without VNNI.
        quantised = self.constant(np.rint(weight / scale).astype(np.int8))
        bias = self.constant(self._weights[prefix + "bias"])
        return self.add("DynamicQuantizeMatMul", values, quantised, self.constant(scale), "", bias, domain=_RUNTIME)

    def _add_and_norm(self, prefix: str, values: str, skipped: str) -> str:
        norm = [self.constant(self._weights[f"{prefix}LayerNorm.{part}"]) for part in ("weight", "bias")]
        return self.add("SkipLayerNormalization", values, skipped, *norm, epsilon=self._epsilon, domain=_RUNTIME)

    def model(self, score: str) -> ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT32, [1, "length"]) for name in ("pieces", "markers")
        ]
        outputs = [helper.make_tensor_value_info(score, TensorProto.FLOAT, [1, 1])]
        graph = helper.make_graph(self._nodes, "full_transformer", inputs, outputs, self._constants)
        return helper.make_model(
            graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
        )
