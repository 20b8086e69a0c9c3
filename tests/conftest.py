import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A shell's background job starts with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the evaluation photos in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sample_photos(tmp_path_factory):
    """Real, freely licensed photos that ship inside scikit-image. Shared by all tests: copy before changing."""
    from PIL import Image
    from skimage import data

    folder = tmp_path_factory.mktemp("sample_photos")
    photos = {
        "astronaut": data.astronaut(),
        "cat": data.chelsea(),
        "coffee": data.coffee(),
        "motorcycle": data.stereo_motorcycle()[0],
        "photographer": data.camera(),
        "rocket": data.rocket(),
    }
    for name, pixels in photos.items():
        Image.fromarray(pixels).save(folder / f"{name}.jpg", quality=92)
    return folder


@pytest.fixture(autouse=True)
def _never_the_real_library(monkeypatch, tmp_path):
    monkeypatch.setenv("TRIPTYCH_LIBRARY", str(tmp_path / "default-library"))
