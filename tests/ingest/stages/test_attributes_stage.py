import shutil

from ingest.stages import all_stages
from kg.model.photo import ATTRIBUTES


def test_a_library_gains_attributes_without_its_scene_graphs_being_made_again(
    library, folder, sample_photos, analysed, monkeypatch
):
    path = shutil.copy(sample_photos / "motorcycle.jpg", folder)
    with monkeypatch.context() as before:
        stages = [stage for stage in all_stages() if stage.name != ATTRIBUTES]
        before.setattr("ingest.stages.all_stages", lambda _: stages)
        library.ingest(folder)
    assert not any(thing["attributes"] for thing in library.photo(path)["things"])

    library.ingest(folder)
    assert len(analysed) == 1
    assert library.sparql("ASK { [] a tr:Motorcycle ; tr:colour tr:red }")
    motorcycle = next(thing for thing in library.photo(path)["things"] if thing["kind"] == "Motorcycle")
    assert library.why(path, motorcycle["attributes"][0]["fact"])["model"] == library.photo(path)["models"][ATTRIBUTES]
