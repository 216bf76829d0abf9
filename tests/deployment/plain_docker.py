"""Runs a Dockerfile's steps and a compose service's command as plain processes, with a folder standing in for `/`.

This finds a missing file, dependency or setting. It cannot find what is wrong with a base image, a user or a mount.
"""

import os
import re
import shutil
import sys
from pathlib import Path
from string import Template

from servers.processes import run

ABSOLUTE = re.compile(r"(?<![\w./])/(?=(?:opt|data|cache|secrets)\b)")


def outside_environment():
    """This machine's proxies and certificates, with nothing that leads to the checkout or to a user's settings."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("WORLDLINK_", "PYTHON"))}


class Image:
    def __init__(self, context, root):
        self.root = root
        base = root / "bin"
        base.mkdir()
        (base / "python").symlink_to(Path(sys.executable).resolve())
        self.environment = outside_environment() | {"PATH": f"{base}:{os.defpath}"}
        self.folder, self.user = root, "root"
        for line in (context / "docker/Dockerfile").read_text().splitlines():
            if line and not line.startswith("#"):
                self.step(context, *self.inside(line).split(" ", 1))

    def inside(self, text):
        return ABSOLUTE.sub(f"{self.root}/", text)

    def step(self, context, instruction, arguments):
        match instruction:
            case "RUN" if not arguments.startswith("useradd "):
                command = arguments.replace("--owner 1000", "")
                run(command, shell=True, cwd=self.folder, env=self.environment)
            case "ARG" | "ENV":
                self.environment |= (a.split("=", 1) for a in Template(arguments).substitute(self.environment).split())
            case "WORKDIR":
                self.folder = Path(arguments)
                self.folder.mkdir(parents=True)
            case "COPY":
                *sources, target = arguments.split()
                for source in (context / source for source in sources):
                    if source.is_dir():
                        shutil.copytree(source, self.folder / target, symlinks=True)
                    else:
                        shutil.copy(source, self.folder / target)
            case "USER":
                self.user = arguments
            case _:
                assert instruction in ("FROM", "RUN", "EXPOSE", "CMD"), f"Teach this file {instruction}."

    def container(self, service, addresses, command=None):
        """The arguments of Popen that run a service of `docker-compose config`, or another command inside it.

        `addresses` maps parts of the settings that name containers and ports to what stands for them here.
        """

        def here(text):
            pattern = "|".join(map(re.escape, addresses)) or "(?!)"
            return self.inside(re.sub(pattern, lambda found: addresses[found[0]], text.replace("$$", "$")))

        environment = self.environment | {name: here(value) for name, value in service["environment"].items()}
        return {"command": list(map(here, command or service["command"])), "cwd": self.folder, "env": environment}
