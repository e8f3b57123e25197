import os
import shutil
import tempfile

import pytest


def pytest_configure(config):
    # The user's own cache stays as it is.
    folder = os.environ["WHITTLE_CACHE_DIR"] = tempfile.mkdtemp()
    config.add_cleanup(lambda: shutil.rmtree(folder))
    for name in ("WHITTLE_SERVER", "WHITTLE_SHARED_CACHE"):
        os.environ.pop(name, None)
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@pytest.fixture(scope="session")
def gpu():
    import whittle

    try:
        whittle.Stream()
    except whittle.Error as error:
        pytest.skip(str(error))


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")
