import json
import os
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw, ImageFont

from kg.errors import InvalidInput
from tests.videos import write_video


def sign(path, words, ground="darkgreen"):
    image = Image.new("RGB", (480, 320), ground)
    ImageDraw.Draw(image).text((60, 120), words, "white", ImageFont.load_default(48))
    image.save(path)
    return path


def test_a_library_gains_words_without_the_other_models_running(library, folder, analysed):
    path = sign(folder / "sign.png", "Quayside 24")
    assert "text" not in library.ingest(folder, text=False).stages
    assert library.photo(path)["text"] is None

    assert library.ingest(folder).stages == {"text": 1}
    photo = library.photo(path)
    assert (photo["text"], len(analysed)) == ("Quayside 24", 1)
    assert photo["text_lines"][0]["box"] == pytest.approx([0.12, 0.39, 0.58, 0.17], abs=0.06)
    assert library.why(path, photo["text_lines"][0]["fact"])["model"] == photo["models"]["text"]


def test_the_setting_keeps_it_off_and_words_do_not_outlive_their_picture(library, folder):
    path = sign(folder / "sign.png", "Quayside")
    library.ingest(folder)
    library.editor.set_read_text(False)
    library.editor.set_home_hemisphere("south")
    (library.path / "rules").mkdir(exist_ok=True)
    (library.path / "rules" / "faulty.rq").write_text("CONSTRUCT {")
    assert library.photo(path)["text"] == "Quayside"

    Image.open(path).rotate(180).save(path)
    assert "text" not in library.ingest(folder, again=True).stages
    assert library.photo(path)["text"] is None
    assert library.ingest(folder, again="text").stages == {"text": 1}
    assert library.photo(path)["text"] == "Quayside"
    assert json.loads((library.path / "settings.json").read_text())["read_text"] is False
    with pytest.raises(InvalidInput):
        library.editor.set_read_text("no")


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_reading_starts_no_thread_and_leaves_no_telemetry(tmp_path):
    """With telemetry on, ONNX Runtime starts an uploader and writes a device id under the home folder."""
    home = tmp_path / "home"
    home.mkdir()
    code = f"""
import os, sys
from PIL import Image
from ingest.models.ocr.networks import loaded_networks
from ingest.models.ocr.reader import TextReader
assert "onnxruntime" not in sys.modules
before = len(os.listdir("/proc/self/task"))
picture = Image.open({str(sign(tmp_path / "sign.png", "Quayside"))!r})
(line,) = TextReader(loaded_networks(), picture, 1, picture.copy).lines()
print(line.text, len(os.listdir("/proc/self/task")) - before)
print("torch" in sys.modules)
"""
    environment = {"HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert (run.stdout.split(), run.stderr, list(home.iterdir())) == (["Quayside", "0", "False"], "", [])


def test_each_frame_of_a_video_has_its_own_words(library, folder, tmp_path):
    slides = [sign(tmp_path / "a.png", "Quayside"), sign(tmp_path / "b.png", "Departures", "navy")]
    path = write_video(folder / "signs.mp4", list(map(Image.open, slides)), seconds=3)
    library.ingest(folder)
    (hit,) = library.search("sign that says departures").results
    assert hit.match and hit.time >= 3
    assert library.search("says:quayside, says:departures").total == 0
    library.correct(path, "reject-text", text="Departures")
    assert [library.search(f"says:{word}").total for word in ("quayside", "departures")] == [1, 0]
