import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_client_imports_nothing_of_the_service():
    code = "import sys; from worldlink import Client; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlalchemy", "fastapi", "torch", "numba"} & set(imported)
