import pytest

import sketchseek
from sketchseek.components.discovery import catalog
from tests.photo_index.libraries import palette_model


@pytest.fixture
def palette(tmp_path):
    yield palette_model(tmp_path / "palette.model")
    catalog.cache_clear()


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def update(library, index, palette):
    def update(folder=library, **options):
        return sketchseek.index(folder, **{"index": index, "model": palette} | options)

    return update
