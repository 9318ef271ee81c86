"""What the kit's own tests share."""

import pytest

from chanlab.build import toolchain

# So that a failed assert in these helpers shows its values, as one in a test does.
pytest.register_assert_rewrite("stated")


@pytest.fixture(autouse=True)
def _plain_terminal(monkeypatch: pytest.MonkeyPatch) -> None:
    """Output must not depend on the terminal that the tests are run from."""
    for name in ("FORCE_COLOR", "CLICOLOR_FORCE", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def harness() -> None:
    """Builds the harness, so that one which does not compile is tried once and not by each test."""
    for sanitizer in toolchain.CHECKED_BUILDS:
        toolchain.runner(sanitizer)
