import shutil

import pytest

from deployment.plain_docker import Image
from servers.processes import run


@pytest.fixture(scope="session")
def checkout(tmp_path_factory, pytestconfig):
    """A repository of the working tree's files, without those that git ignores."""
    source, copy = pytestconfig.rootpath, tmp_path_factory.mktemp("checkout")
    for name in run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=source).splitlines():
        if (source / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, copy / name, follow_symlinks=False)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit --message=copy"):
        run(["git", *command.split()], cwd=copy)
    return copy


@pytest.fixture(scope="session")
def image(checkout, tmp_path_factory):
    root = tmp_path_factory.mktemp("image")
    yield Image(checkout, root)
    shutil.rmtree(root)  # Over a gigabyte, which pytest would keep.
