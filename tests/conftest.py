import gc
import os
import signal
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from bannerman.dice import source

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", deadline=None, max_examples=2000, suppress_health_check=list(HealthCheck))
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

# A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Keep the garbage collector from walking the collected tests again and again, which is a tenth of the run."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def _own_folders(tmp_path_factory):
    """Keep the parser's cache and the prompt's history out of the developer's home."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        yield


@pytest.fixture(autouse=True)
def _seeded_secrets(monkeypatch):
    """A seal draws a fresh secret, which would give a test other dice each time."""
    monkeypatch.setattr(source, "os", SimpleNamespace(urandom=Random(0).randbytes))


@pytest.fixture
def simcord_bot():
    """What simcord starts with. The bot itself is started once its owner's account exists."""
    from discord_table import no_bot

    return no_bot()
