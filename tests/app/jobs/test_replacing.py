import pytest

BEFORE = "title,description,code\nKettle,Boils water,7\nToaster,Browns bread,7\n"
AFTER = "title,description,code,aliases\nKettle,Boils water,7,jug\nToaster,Browns bread,8,grill\n"


def onboard(api, table, **data):
    api.ok("POST", "/worlds?wait=true", data={"name": "w", **data}, files={"file": ("t.csv", table)})


def replace(api, table):
    return api.ok("PUT", "/worlds/w/entities?wait=true", files={"file": ("t.csv", table)})["result"]["reading"]


@pytest.mark.parametrize(("columns", "aliases"), [("{}", ["jug"]), ('{"aliases": []}', [])])
def test_a_new_column_is_read_unless_its_role_was_turned_off(start, columns, aliases):
    api = start()
    onboard(api, BEFORE, columns=columns)
    replace(api, BEFORE)
    assert replace(api, AFTER)["notes"] == []
    assert api.ok("GET", "/worlds/w/entities/Kettle")["aliases"] == aliases


def test_a_new_column_of_ids_changes_no_id_and_is_pointed_out(start):
    api = start()
    onboard(api, BEFORE)
    notes = replace(api, AFTER.replace("code", "ID"))["notes"]
    assert api.ids() == ["Kettle", "Toaster"]
    assert notes == ["The titles are the ids, as last time. To use 'ID', give `id` in `columns`."]
