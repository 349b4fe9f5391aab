import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public tables (uci/) and reference answers (c45/)."""
    folder = os.environ.get("C45RULES_DATA")
    require(folder and Path(folder).is_dir(), "C45RULES_DATA does not name the reference data")
    return Path(folder)
