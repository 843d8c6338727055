"""Every test here has a folder for its experiment, with a space and an accent in its name."""

import pytest


@pytest.fixture
def base(tmp_path, bubblewrap):
    (folder := tmp_path / "my expérience").mkdir()
    return folder
