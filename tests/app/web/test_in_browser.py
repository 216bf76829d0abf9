import json
import math

import pytest
from playwright.sync_api import expect

from worldlink.app.errors import Problem, StatusError
from worldlink.app.store import jobs

pytestmark = pytest.mark.slow

TEXT = "😀 We saw Jupiter and Mercury, and then a shiny nugget."
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
SELECT = """(passage, words) => {
    const node = [...passage.childNodes].find((child) => child.data?.includes(words));
    const start = node.data.indexOf(words);
    getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def open_view(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def link(page, text):
    page.get_by_label("Text").fill(text)
    press(page, "Link")
    expect(page.locator(".passage")).to_have_text(text)


def drop(page, name, content):
    page.locator(".drop").wait_for()
    page.evaluate(DROP, [name, content])


def labels(api):
    documents = api.ok("GET", "/worlds/w/documents")["documents"]
    return [(d["text"][m["start"] : m["end"]], m["entity_id"], m["picked"]) for d in documents for m in d["mentions"]]


def test_a_dropped_file_is_corrected_loaded_and_linked(start, visit):
    api = start()
    page = visit(api)
    drop(page, "Sky Objects.csv", "name,description,seen as\nJupiter,The largest planet.,Jove\nMars,A red one.,Ares\n")
    expect(page.get_by_role("heading", name="2 entities")).to_be_visible()
    page.get_by_label("Aliases", exact=True).select_option("seen as")
    expect(page.get_by_role("cell", name="Jove")).to_be_visible()
    assert api.ok("GET", "/worlds")["worlds"] == []
    press(page, "Create the world")
    link(page, "We saw Jove, the largest planet.")
    expect(page.locator(".option").first).to_contain_text("Jupiter")
    assert api.ok("GET", "/worlds/sky-objects/entities/Jupiter")["aliases"] == ["Jove"]


def test_a_file_that_cannot_be_read_says_what_to_do(start, visit):
    page = visit(start())
    drop(page, "empty.csv", "")
    expect(page.get_by_role("alert")).to_contain_text("no entities")
    drop(page, "trees.csv", "Nr,Baum,Latein\n1,Eiche,Quercus\n2,Buche,Fagus\n3,Birke,Betula\n")
    expect(page.get_by_role("alert")).to_contain_text("Choose it above")
    page.get_by_label("Title", exact=True).select_option("Latein")
    expect(page.get_by_role("cell", name="Quercus").first).to_be_visible()
    expect(page.get_by_role("button", name="Create the world")).to_be_enabled()


def test_the_marks_are_the_answer_of_link(api, visit):
    page = visit(api)
    link(page, TEXT)
    mentions = api.ok("POST", "/link", json={"world": "w", "text": TEXT})["mentions"]
    entities = [mention["entity"] for mention in mentions]
    shown = [(mark.inner_text(), mark.get_attribute("title")) for mark in page.locator("mark").all()]
    titles = [f"{e['title']}, {math.floor(e['confidence'] * 100)}%" if e else "No entity" for e in entities]
    assert shown == list(zip([mention["text"] for mention in mentions], titles, strict=True)) != []


def test_a_choice_is_stored_and_the_next_answer_shows_it(api, visit):
    page = visit(api)
    link(page, TEXT)
    mercury = page.locator("mark", has_text="Mercury")
    mercury.click()
    page.locator(".option", has_text="A liquid metal.").click()
    expect(mercury).to_have_attribute("title", "Mercury (element), 99%")
    page.keyboard.press("0")
    expect(mercury).to_have_attribute("title", "No entity")
    assert labels(api) == [("Mercury", None, True)]


def test_a_selected_span_is_linked_to_an_entity_that_was_searched_for(api, visit):
    page = visit(api)
    link(page, TEXT)
    page.locator(".passage").evaluate(SELECT, " shiny nugget")
    press(page, "Link selection")
    page.get_by_role("searchbox").fill("gold")
    page.locator(".option:not(:has(.badge))", has_text="Gold").click()
    expect(page.locator("mark", has_text="shiny nugget")).to_have_attribute("title", "Gold, 99%")
    assert labels(api) == [("shiny nugget", "Au", True)]


def test_a_review_is_done_by_keyboard(api, visit):
    page = visit(api, "/#/worlds/w/review")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": "😀 We saw Jupiter. We spoke of Mercury.".encode()}
    page.get_by_label("Add text files").set_input_files(file)
    current = page.locator("blockquote mark")
    expect(current).to_be_visible()
    first, second = api.ok("GET", "/worlds/w/review")["mentions"]
    for key, mention in [("ArrowRight", first), ("ArrowLeft", second), ("1", first), ("0", second)]:
        expect(current).to_have_text(mention["text"])
        page.keyboard.press(key)
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert set(labels(api)) == {(first["text"], first["entity"]["id"], True), (second["text"], None, True)}


def test_entities_are_searched_edited_added_and_deleted(api, visit):
    tin = {"id": "http://example.org/a#Sn", "title": "Tin", "related_names": ["pewter"], "metadata": {"number": 50}}
    api.ok("POST", "/worlds/w/entities", json={"entities": [tin]})
    page = visit(api, "/#/worlds/w/entities")
    page.get_by_role("searchbox").fill("Tin")
    expect(page.locator(".option").first).to_have_text("Tin")
    press(page, "Tin")
    page.get_by_label("Aliases").fill("stannum\n\n")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved Tin.")
    assert api.ok("GET", "/worlds/w/entities?q=stannum")["entities"][0].items() >= tin.items()

    press(page, "Add an entity")
    page.get_by_label("Title").fill("Fe")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("already has the id")
    page.get_by_label("Title").fill("Lead")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved Lead.")

    press(page, "Tin")
    press(page, "Delete")
    press(page, "Delete")
    expect(page.get_by_role("status")).to_have_text("Deleted Tin.")
    assert api.ids()[-2:] == ["p5", "Lead"]


def test_an_adaptation_is_watched_and_its_model_used_and_deleted(start, visit, example_entities):
    api = start()
    api.onboard([entity.model_dump() for entity in example_entities])
    page = visit(api, "/#/worlds/w/models")
    page.get_by_label("Minutes").fill("0.3")
    page.get_by_label("Use the new model").select_option("never")
    press(page, "Start adapting")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    adapted = page.get_by_role("region", name="Adapted")
    expect(adapted.get_by_role("img", name="Loss")).to_be_visible()
    press(adapted, "Use this model")
    expect(adapted).to_contain_text("In use")
    assert api.ok("GET", "/worlds/w")["model"] != "base"
    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("region", name="Base model")).to_contain_text("In use")
    assert api.ok("GET", "/worlds/w/models") == {"model": "base", "models": []}


class IdleAdaptations:
    """Jobs that no worker takes, so that a test says how they go."""

    def __init__(self, api):
        self.api, self.database = api, api.service.database

    def submit(self):
        job_id = self.api.ok("POST", "/worlds/w/adapt")["id"]
        with self.database.read() as connection:
            return jobs.get(connection, job_id)

    def report(self, job, done, loss):
        with self.database.write() as connection:
            jobs.renew(connection, job, 60, {"stage": "training", "done": done, "total": 600, "loss": loss})

    def fail(self, job, detail):
        with self.database.write() as connection:
            jobs.end(connection, job, "failed", error=Problem.of(StatusError(500, "failed", detail)).model_dump())


@pytest.fixture
def idle(start):
    api = start(worker=False)
    with api.worker():
        api.onboard()
    return IdleAdaptations(api)


def test_the_live_chart_outlasts_a_reload_and_an_outage(idle, visit):
    job, page = idle.submit(), visit(idle.api, "/#/worlds/w/models")
    line = page.locator("polyline")
    for done, loss in [(1, 5), (2, 4), (3, 3)]:
        idle.report(job, done, loss)
        expect(page.get_by_role("img", name=f"Loss: {loss}.00")).to_be_visible()
    drawn = line.get_attribute("points")
    page.reload()
    assert line.get_attribute("points") == drawn

    page.route("**/jobs/*", lambda route: route.abort())
    expect(page.get_by_text("Waiting for the service")).to_be_visible()
    idle.report(job, 4, 2)
    page.unroute_all()
    expect(page.get_by_role("img", name="Loss: 2.00")).to_be_visible()
    assert len(line.get_attribute("points").split()) == 4


def test_the_next_adaptation_is_watched_and_a_failure_is_shown_later(idle, visit):
    first, second = idle.submit(), idle.submit()
    idle.report(first, 1, 5)
    idle.report(second, 2, 4)
    page = visit(idle.api, "/#/worlds/w/models")
    expect(page.get_by_role("img", name="Loss: 5.00")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_role("img", name="Loss: 4.00")).to_be_visible()
    assert len(page.locator("polyline").get_attribute("points").split()) == 1

    open_view(page, "World")
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    idle.fail(second, "Check the memory.")
    open_view(page, "Models")
    expect(page.locator(".problem")).to_have_text("The last adaptation failed. Check the memory.")


def test_a_world_is_exported_and_deleted(api, visit):
    page = visit(api, "/#/worlds/w/world")
    with page.expect_download() as download:
        press(page, "Export")
    assert download.value.path().read_bytes() == api.get("/worlds/w/export").content
    press(page, "Delete the world")
    press(page, "Delete")
    expect(page.get_by_text("Drop a dictionary file")).to_be_visible()


def test_it_asks_for_the_key_that_a_call_needs(start, visit):
    api = start(api_key="write-key", read_key="read-kéy")
    api.onboard()
    page = visit(api)

    def answer(reason, key):
        expect(page.get_by_role("dialog")).to_contain_text(reason)
        page.get_by_label("Key", exact=True).fill(key)
        page.keyboard.press("Enter")

    answer("Enter WORLDLINK_API_KEY", "wrong")
    answer("not accepted", "read-kéy")
    link(page, TEXT)
    press(page, "Keep for review")
    answer("may only link", "write-key")
    expect(page.get_by_role("status")).to_contain_text("Kept")
    page.reload()
    open_view(page, "Review")
    expect(page.locator("blockquote")).to_have_text(TEXT)


def test_markup_stays_text_and_every_view_fits_a_phone(start, visit):
    markup = "<img src=x onerror=alert(1)><b>" + "long" * 30
    api = start()
    page = visit(api, viewport={"width": 340, "height": 640}, color_scheme="dark")

    def check():
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("main img, main b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 340

    drop(page, "w.json", json.dumps([{"title": "Jupiter", "description": markup, "types": [markup], markup: 1}]))
    check()
    press(page, "Create the world")
    link(page, f"We saw Jupiter. {markup}")
    press(page, "Keep for review")
    page.locator("mark").first.click()
    expect(page.locator(".option").first).to_contain_text(markup)
    check()
    for view, sign in [("Review", "blockquote"), ("Entities", ".card.stack:not(:has(blockquote)) .option")]:
        open_view(page, view)
        page.locator(sign).first.wait_for()
        check()


def test_a_preview_recovers_the_part_of_an_id_that_a_browser_holds_back(api, visit):
    api.ok("POST", "/worlds/w/entities", json={"entities": [{"id": "http://example.org/a#Sn", "title": "Tin"}]})
    page = visit(api, "/worlds/w/reconcile/preview?id=http://example.org/a#Sn")
    expect(page.get_by_role("heading")).to_have_text("Tin")
