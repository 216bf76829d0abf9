"""Pairs a second in `thorough`, beside sentence-transformers' CrossEncoder on the same device and candidates.

python benchmarks/cross_encoder.py WORLD_DIR... [--mentions 100] [--device cuda]
"""

import argparse
import time
from pathlib import Path

import platformdirs
import torch
from sentence_transformers import CrossEncoder

import peers
from worldlink.index.dictionary import Dictionary
from worldlink.models.cross_encoder.loading import choose_device
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker, Options, World


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="+", type=Path)
    parser.add_argument("--mentions", type=int, default=100, help="of each world")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--peer", default=peers.CROSS_ENCODER)
    options = parser.parse_args()
    device = choose_device(options.device)
    linker = Linker.load(cache=platformdirs.user_cache_path("worldlink"), device=device)
    linker.warm_up()
    # The peer gets its best settings: all pairs in one call, and on a GPU half precision and large batches.
    precision, batch = (torch.float32, 16) if device == "cpu" else (torch.float16, 512)
    peer = CrossEncoder(options.peer, max_length=128, device=device, model_kwargs={"dtype": precision})
    peer.predict([("warming", "up")] * batch, batch_size=batch)

    pairs = ours = theirs = 0.0
    for folder in options.worlds:
        labelled = LabelledWorld.read(folder, "eval").sample(options.mentions)
        world = World(Dictionary.of(labelled.entities, linker.vectors))
        start = time.perf_counter()
        answers = linker.link(world, [d.unlabelled() for d in labelled.documents], Options("thorough", top_k=64))
        ours += time.perf_counter() - start
        entries = {e.id: peers.passage(e) for e in labelled.entities}
        texts = [
            (document.text[label.start : label.end], entries[candidate])
            for document, links in zip(labelled.documents, answers, strict=True)
            for label, link in zip(document.labels, links, strict=True)
            for candidate in link.ids
        ]
        start = time.perf_counter()
        peer.predict(texts, batch_size=batch)
        theirs += time.perf_counter() - start
        pairs += len(texts)
    print(f"{device}, pairs/s: worldlink {pairs / ours:.0f}, peer {pairs / theirs:.0f}, ratio {theirs / ours:.2f}")


if __name__ == "__main__":
    main()
