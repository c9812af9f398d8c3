"""The one build step that pyproject.toml cannot state: ship the root registry.yaml in the wheel."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithRegistry(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_file("registry.yaml", str(Path(self.build_lib, "sketchseek_plugins")))


setup(cmdclass={"build_py": BuildWithRegistry})
