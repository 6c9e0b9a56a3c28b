"""Settings for the tests and the doctests."""

import os
import signal

import pytest
from hypothesis import settings

os.environ["SCIPY_ARRAY_API"] = "1"  # Without it, scikit-learn skips one of its checks.
os.environ["MPLBACKEND"] = "Agg"
# A shell starts a background job with Ctrl-C ignored, and the tests of Ctrl-C would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    """Add ``--require``."""
    parser.addoption(
        "--require",
        action="append",
        default=[],
        choices=["java", "octave"],
        help="fail, not skip, the tests that need this program when it is missing",
    )


@pytest.fixture(scope="session")
def missing(request):
    """Return a function that skips a test for want of a program, or fails a required one."""

    def skip_or_fail(program, reason):
        (pytest.fail if program in request.config.getoption("require") else pytest.skip)(reason)

    return skip_or_fail


@pytest.fixture
def cluster():
    """Return the client of a Dask cluster with two worker processes on loopback."""
    from dask.distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local, Client(local) as client:
        yield client
