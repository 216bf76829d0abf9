"""Any sequence of edits, merges and replacements leaves what a plain dict would hold."""

from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

ids = st.sampled_from(["a", "b", "c", "d", "e", "f/g", "7"])
TITLES = ["Walrus", "Violin", "Granite", "Tulip"]
dictionaries = st.dictionaries(ids, st.sampled_from(TITLES), min_size=1, max_size=4)


def as_json(titles):
    return [{"id": entity_id, "title": title} for entity_id, title in titles.items()]


def test_edits_agree_with_a_dict(start, tmp_path):
    url = f"sqlite:///{tmp_path}/store.db"
    # Merges run in the background, so rules meet them at any point.
    writer = start(database_url=url, merge_edits=3)
    reader = start(database_url=url, data=tmp_path / "reader", worker=False)
    numbers = count()

    class Edits(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.name = f"w{next(numbers)}"
            self.path = f"/worlds/{self.name}/entities"
            self.titles = {"a": "Walrus", "b": "Violin", "c": "Violin"}
            writer.onboard(as_json(self.titles), self.name)

        @rule(titles=dictionaries)
        def put(self, titles):
            writer.ok("POST", self.path, json={"entities": as_json(titles)})
            self.titles |= titles

        @precondition(lambda self: len(self.titles) > 1)
        @rule(entity_id=ids)
        def delete(self, entity_id):
            status = 204 if self.titles.pop(entity_id, None) else 404
            assert writer.delete(f"{self.path}/{entity_id}").status_code == status

        @rule(titles=dictionaries)
        def replace(self, titles):
            job = writer.ok("PUT", f"{self.path}?wait=true&force=true", json={"entities": as_json(titles)})
            changes = job["result"]["changes"]
            assert changes["added"] == len(titles.keys() - self.titles.keys())
            assert changes["unchanged"] == len(titles.items() & self.titles.items())
            assert set(changes["first_removed"]) == self.titles.keys() - titles.keys()
            self.titles = dict(titles)

        @rule(entity_id=ids)
        def get(self, entity_id):
            reply = reader.get(f"{self.path}/{entity_id}")
            assert (reply.json()["title"] if reply.is_success else None) == self.titles.get(entity_id)

        @rule(title=st.sampled_from(TITLES))
        def link(self, title):
            found = {c["id"]: c["title"] for c in reader.link(title, world=self.name, top_k=64)["candidates"]}
            assert found.items() <= self.titles.items()
            assert found.keys() >= {entity_id for entity_id, stored in self.titles.items() if stored == title}

        @invariant()
        def pages_are_in_the_same_order(self):
            pages = [reader.ok("GET", f"{self.path}?offset={offset}&limit=2") for offset in range(0, 8, 2)]
            listed = [(entity["id"], entity["title"]) for page in pages for entity in page["entities"]]
            assert (listed, pages[0]["total"]) == (list(self.titles.items()), len(self.titles))

    quick = settings(
        max_examples=10,
        stateful_step_count=15,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Edits, settings=quick)
    assert writer.ok("GET", "/jobs?status=failed")["total"] == 0
