"""The package holds every file of the source, and runs away from the checkout."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from servers.processes import Process, free_port, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, checkout])
    [path] = folder.iterdir()
    return path


def test_the_wheel_holds_the_source_and_nothing_else(wheel, checkout):
    """Sub-packages are listed by hand in pyproject.toml, so a new one is easily left out."""
    source = run(["git", "ls-files", "app", "models", "index"], cwd=checkout).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        sizes = {file.filename: file.file_size for file in archive.infolist() if ".dist-info/" not in file.filename}
    assert set(sizes) == {f"worldlink/{name}" for name in ("__init__.py", "py.typed", *source)}
    assert 0 < sum(size for name, size in sizes.items() if "/weights/" in name) <= 25_000_000


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_installs_and_serves_outside_the_checkout(origin, wheel, checkout, image, tmp_path):
    venv, port = tmp_path / "venv", free_port()
    run([sys.executable, "-m", "venv", venv])
    target = wheel if origin == "wheel" else f"git+{checkout.as_uri()}"
    run([venv / "bin/pip", "install", "--no-deps", target], env=image.environment)
    # The dependencies come from the image, which has those that the package declares and none for development.
    [own], [borrowed] = (list(root.glob("lib/*/site-packages")) for root in (venv, image.root / "opt/venv"))
    (own / "dependencies.pth").write_text(str(borrowed))

    options = {"cwd": tmp_path, "env": image.environment | {"WORLDLINK_DATA": str(tmp_path / "data")}}
    imported = run([venv / "bin/python", "-c", "import worldlink.app as app; print(app.__file__)"], **options)
    assert Path(imported.strip()).is_relative_to(own)
    url = f"http://127.0.0.1:{port}"
    with Process([venv / "bin/worldlink", "serve", f"--port={port}"], tmp_path / "log", **options) as server:
        server.until(lambda: subprocess.run(["curl", f"{url}/health/ready"], capture_output=True).returncode == 0)
        run([checkout / "docker/smoke-test", url], **options)
