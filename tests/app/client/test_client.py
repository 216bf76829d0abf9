import pytest

import worldlink
from worldlink.app import limits


@pytest.fixture
def client(url):
    with worldlink.Client(url) as client:
        yield client


def code_of(call, *arguments, **options):
    with pytest.raises(worldlink.WorldlinkError) as raised:
        call(*arguments, **options)
    return raised.value.code


def test_a_worlds_life(client, tmp_path):
    file = tmp_path / "birds" / "birds.csv"
    file.parent.mkdir()
    file.write_text("a,b\nHerring gull,Larus argentatus\nRook,Corvus frugilegus\n")
    report = client.world("birds").create(file.parent, columns={"title": "b"}, dry_run=True).result.reading
    assert (report.first_entities[0].title, [w.name for w in client.worlds()]) == ("Larus argentatus", ["w"])

    birds = client.create_world("birds", file, columns={"title": "a"})
    assert birds.link_names(["rook"])[0].entity.id == "Rook"
    assert code_of(client.create_world, "birds", ["Rook"]) == "world_exists"
    assert code_of(birds.replace, ["Wren"]) == "too_many_removed"
    assert birds.replace(["Wren"], force=True).result.changes.removed == 2

    birds.put_documents([{"text": "Jenny", "mentions": [{"start": 0, "end": 5, "entity_id": "Wren"}]}])
    birds.export(tmp_path / "export.jsonl")
    birds.delete()
    assert code_of(birds.export, tmp_path / "export.jsonl") == "world_not_found"
    assert client.create_world("copy", tmp_path / "export.jsonl").info().label_count == 1


def test_any_string_is_an_id(client, entities):
    world, ids = client.world("w"), ["..", ".", "../..", "http://a/b?c#d", "a/../b", "%2F", "é 🌊\n/"]
    world.put_entities(worldlink.Entity(id=entity_id, title="Odd") for entity_id in ids)
    world.put_documents({"id": document_id, "text": "Odd"} for document_id in ids)
    for name in ids:
        assert (world.entity(name).id, world.document(name).id) == (name, name)
        world.delete_entity(name)
        world.delete_document(name)
    assert code_of(world.delete_entity, "")
    assert code_of(client.world, "w/entities/Hg") == "invalid_name"
    assert (world.info().entity_count, world.info().document_count) == (len(entities), 0)


def test_pages_are_joined(client, entities, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_ITEMS", 2)
    world = client.world("w")
    assert [entity.id for entity in world.entities()] == [entity["id"] for entity in entities]
    assert world.search("quicksilver")[0].id == "Hg"
    ids = world.put_documents(["a", "b", "c"]).ids
    assert [document.id for document in world.documents()] == ids
    assert world.put_documents(list(world.documents())).document_count == 3


def test_jobs_are_followed_and_canceled(start, capsys):
    replica = start(worker=False)
    with replica.listening() as url, worldlink.Client(url, progress=True) as client:
        kept, dropped = (client.world(name).create(["Rook"], wait=False) for name in ("kept", "dropped"))
        assert client.cancel(dropped.id).status == "canceled"
        assert [job.id for job in client.jobs(status="queued")] == [kept.id]
        assert code_of(client.wait, dropped.id) == "job_canceled"
        with replica.worker():
            assert client.wait(kept.id).result.entity_count == 1
        assert capsys.readouterr().err

        world = client.world("kept")
        assert client.job(world.adapt(max_seconds=5, activate="never", wait=False).id).kind == "adapt"
        assert (world.models().models, world.use_model("base").model) == ([], "base")
        assert code_of(world.delete_model, "none") == "model_not_found"


@pytest.mark.slow
def test_an_adaptation_is_awaited(client):
    world = client.world("w")
    model = world.adapt(max_seconds=1, activate="never").result.model
    assert (world.models().models, world.use_model(model.id).model) == ([model], model.id)
    world.delete_model(model.id)
    assert world.info().model == "base"


def test_keys(start, monkeypatch):
    with start(worker=False, api_key="all", read_key="some").listening() as url:
        assert code_of(worldlink.Client(url).worlds) == "unauthorized"
        assert worldlink.Client(url, "all").jobs() == []
        monkeypatch.setenv("WORLDLINK_READ_KEY", "some")
        assert worldlink.Client(url).worlds() == []
        assert code_of(worldlink.Client(url).jobs) == "read_only_key"
