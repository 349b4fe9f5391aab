import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def require(available, reason):
    """Skip a test that needs something a user may lack. In CI, nothing may be skipped."""
    if available:
        return
    if os.environ.get("C45RULES_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)
