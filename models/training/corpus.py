"""Turns folders of worlds into files of examples, on all cores, and groups the worlds into folds."""

import multiprocessing
import random
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from worldlink.index.array_file import open_arrays, save_arrays
from worldlink.index.arrays import Floats, Ints
from worldlink.index.candidates import find_bm25, find_hybrid
from worldlink.index.dictionary import Dictionary
from worldlink.index.errors import InputError
from worldlink.index.vectors import StaticVectors
from worldlink.models.cross_encoder.loading import cores
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.training.catalogue import generate_catalogue
from worldlink.models.training.examples import Examples, join, make_examples, with_features
from worldlink.models.training.views import VIEWS, View, as_it_is

BY_BM25 = "by_bm25"
"""Examples with the paper's candidates, which only calibrate its mode."""


@dataclass(frozen=True)
class Corpus:
    examples: Examples
    worlds: Ints
    """For each mention, its world's position. The generated catalogue comes last."""
    views: np.ndarray
    """For each mention, the name of its view."""

    def weights(self) -> Floats:
        """A world counts by the square root of its size, so that no large one dominates."""
        return np.where(self.views == BY_BM25, 0, 1 / np.sqrt(np.bincount(self.worlds))[self.worlds])


@lru_cache(maxsize=1)
def read_world(folder: Path) -> LabelledWorld:
    world = LabelledWorld.read(folder, "labelled")
    if sum(bool(document.labels) for document in world.documents) < 2:
        raise InputError("invalid_world", f"{folder} has fewer than two documents with labels. Leave it out.")
    return world


def in_processes[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task], name: str) -> list[Result]:
    with ProcessPoolExecutor(min(16, cores()), multiprocessing.get_context("spawn")) as pool:
        return list(tqdm(pool.map(work, tasks), desc=name, total=len(tasks), mininterval=2))


def build_corpus(folders: Sequence[Path], weights: Path, cache: Path, mentions: int, seed: int) -> Corpus:
    """Up to `mentions` of each world as it is, and each view's share of that. Files in `cache` are not made again."""
    tasks = [(number, view) for number in range(len(folders)) for view in (*VIEWS, BY_BM25)] + [
        (len(folders), "catalogue")
    ]
    paths = in_processes(partial(_write, folders, weights, cache, mentions, seed), tasks, "examples")
    found = [(open_arrays(Examples, path), *task) for path, task in zip(paths, tasks, strict=True) if path]
    parts, worlds, views = zip(*found, strict=True)
    sizes = [part.size for part in parts]
    return Corpus(join(parts), np.repeat(worlds, sizes), np.repeat(views, sizes))


def _write(
    folders: Sequence[Path], weights: Path, cache: Path, mentions: int, seed: int, task: tuple[int, str]
) -> Path | None:
    number, name = task
    path, chance = cache / f"{number}-{name}.safetensors", random.Random(f"{seed} {task}")
    if not path.exists():
        if number == len(folders):
            worlds = [generate_catalogue(2 + mentions // 100, 1 + mentions // 40, chance) for _ in range(4)]
        else:
            view = VIEWS.get(name, View(as_it_is, 0.03))
            worlds = view.make(read_world(folders[number]), round(mentions * view.share), chance)
        vectors, retrieval = StaticVectors.load(weights), find_bm25 if name == BY_BM25 else find_hybrid
        parts = []
        for world in worlds:
            dictionary = Dictionary.of(world.entities, vectors)
            parts.append(make_examples(dictionary, world.documents, with_features(dictionary, retrieval)))
        if not any(parts):
            return None
        save_arrays(join([part for part in parts if part]), path)
    return path


def assign_folds(worlds: Iterable[LabelledWorld], count: int) -> Ints:
    """A fold for each world. Worlds that share documents stay together, or one would give the other away."""
    groups: list[tuple[set[str], list[int]]] = []
    for number, world in enumerate(worlds):
        texts, members = {document.text for document in world.documents}, [number]
        for group in [group for group in groups if len(group[0] & texts) > 0.05 * len(texts)]:
            groups.remove(group)
            texts, members = texts | group[0], members + group[1]
        groups.append((texts, members))
    folds = np.full(sum(len(members) for _, members in groups), -1)
    for _, members in sorted(groups, key=lambda group: -len(group[1])):
        folds[members] = np.argmin([np.sum(folds == fold) for fold in range(count)])
    return folds
