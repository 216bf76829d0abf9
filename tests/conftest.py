from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker
from worldlink.models.weights_folder import load_vectors

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def linker():
    linker = Linker.load(cache=platformdirs.user_cache_path("worldlink"), device="cpu")
    yield linker
    linker.close()


@pytest.fixture(scope="session")
def vectors():
    return load_vectors()


@pytest.fixture(scope="session")
def example():
    return LabelledWorld.read(Path(__file__).parents[1] / "examples", "eval")


@pytest.fixture(scope="session")
def example_entities(example):
    return example.entities
