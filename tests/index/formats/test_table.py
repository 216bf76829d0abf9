import pytest

from worldlink.index.formats import Columns

BODY = """\
Ash,A tall tree with grey bark and winged seeds in bunches
Elm,A broad tree that once lined the lanes of the valley
"""


@pytest.mark.parametrize(
    "above",
    [
        "Term,Definition\n",
        "TERM , definition\n",
        "Begriff,Erklärung\n",
        "Species,What it is\n",
        "Trees of the valley\nTerm,Definition\n",
        "Trees of the valley\nSpecies,What it is\n",
        "Trees of the valley,\n,\nTerm,Definition\n",
        "Exported:,2024-03-01\n\nTerm,Definition\n",
        "# By the parish, in spring\n# Name, and so on\nTerm,Definition\n",
        "# Fields:\n# Term,Definition\n#\n",
        "```csv\nTerm,Definition\n",
        "Trees of the valley\n\n",
        "",
    ],
)
def test_the_table_is_found_under_whatever_stands_above_it(read, above):
    result = read(above + BODY)
    assert result.titles == ["Ash", "Elm"]
    assert result["Ash"].description.startswith("A tall tree")


def test_an_entry_called_name_is_no_header(read):
    assert read(BODY + "Name,What it is called\n").titles == ["Ash", "Elm", "Name"]
    assert (
        read("Field,An open piece of land, often with a hedge.\n".replace("land,", "land") + BODY).titles[0] == "Field"
    )


def test_no_header_with_ids(read):
    result = read("Q1,Ada Quill,Mill engineer\nQ2,Bram Öster,Harbour painter\n")
    assert result.ids == ["Q1", "Q2"]
    assert result["Ada Quill"].description == "Mill engineer"
    assert result.report.columns.header == 0


def test_the_header_can_be_placed_or_denied(read):
    assert read("Trees\nAsh\nElm\n", header=1).titles == ["Ash", "Elm"]
    assert read("Name\nRank\n", header=0).titles == ["Name", "Rank"]


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("ID,Name,Synonyms,Description", ("ID", "Name", ["Synonyms"], ["Description"])),
        (
            "Class ID,Preferred Label,Alias(es),Definitions",
            ("Class ID", "Preferred Label", ["Alias(es)"], ["Definitions"]),
        ),
        ("TreeID,TreeName,other_names,short_desc", ("TreeID", "TreeName", ["other_names"], ["short_desc"])),
        ("sku,Product name,Alias 1,Details", ("sku", "Product name", ["Alias 1"], ["Details"])),
        ("id,name_en,name_fr,def_en", ("id", "name_en", ["name_fr"], ["def_en"])),
        ("uri,skos:prefLabel@en,skos:altLabel@en,note", ("uri", "skos:prefLabel@en", ["skos:altLabel@en"], [])),
        ("Nr,Baumname,Abkürzung,Beschreibung", ("Nr", "Baumname", ["Abkürzung"], ["Beschreibung"])),
        ("parent_id,title,parent_name,text", ("", "title", [], ["text"])),
    ],
)
def test_usual_column_names(read, header, chosen):
    columns = read(f"{header}\n1,Ash,Frêne,Tall\n2,Elm,Orme,Broad\n").report.columns
    assert (columns.id, columns.title, columns.aliases, columns.description) == chosen


def test_other_columns_are_metadata(read):
    entity = read("name,type,url,price,price,\nAsh,tree,https://example.org/ash,3.50,4,new\n")["Ash"]
    assert (entity.types, entity.url) == (["tree"], "https://example.org/ash")
    assert entity.metadata == {"price": "3.50", "price 5": "4", "column 6": "new"}


def test_a_label_with_few_values_is_not_the_title(read):
    assert read("label,name\nTREE,Ash\nTREE,Elm\nTREE,Oak\n").titles == ["Ash", "Elm", "Oak"]


@pytest.mark.parametrize(
    ("table", "ids"),
    [
        (
            "item,itemLabel\nhttp://example.org/1,Ash\nhttp://example.org/2,Elm\n",
            ["http://example.org/1", "http://example.org/2"],
        ),
        ('"name","type"\n"1","Ash","tree"\n"2","Elm","tree"\n', ["Ash", "Elm"]),
        ("Species,Finder,Year\nAsh,Ada Quill,1901\nElm,Cleo Marsh,1902\n", ["Ash", "Elm"]),
        ("Abbreviation,Full name\nA,Ash\nE,Elm\n", ["Ash", "Elm"]),
    ],
    ids=["query-result", "numbered-by-r", "subject-first", "short-and-long"],
)
def test_the_title_among_likely_columns(read, table, ids):
    result = read(table)
    assert (result.titles, result.ids) == (["Ash", "Elm"], ids)


def test_an_unclear_first_row_offers_both_readings(refusal):
    assert refusal("Baum,Latein\nEsche,Fraxinus\nUlme,Ulmus\n").detail.endswith(
        '{"title": "Baum"}, or, if that row is an entity and no header, {"title": 1}.'
    )


def test_tables_with_no_column_of_names(read):
    assert read("Acronym,Meaning\nHW,High water\nLW,Low water\n")["HW"].description == "High water"
    assert read("code,description\nA01,Root rot\nA02,Leaf curl\n")["Root rot"].id == "A01"


@pytest.mark.parametrize(
    "table",
    [
        "Nr,Baum,Latein\n1,Esche,Fraxinus\n2,Ulme,Ulmus\n",
        "id,description\n1,Tall\n2,Broad\n",
    ],
)
def test_an_unclear_title_lists_the_columns_and_shows_what_to_send(read, refusal, table):
    error = refusal(table)
    names = table.splitlines()[0].split(",")
    assert error.code == "unclear_columns"
    assert all(repr(name) in error.detail for name in names)
    suggested = Columns.model_validate_json(error.detail[error.detail.index("{") : -1])
    assert len(read(table, title=suggested.title).entities) == 2


def test_naming_a_column_finds_the_header(read):
    assert read("Baum,Latein\nEsche,Fraxinus\nUlme,Ulmus\n", title="latein").titles == ["Fraxinus", "Ulmus"]


def test_several_columns_for_aliases_and_description(read):
    result = read("a,b,c,d,e\nAsh,Frêne,Esche,Tall.,Grey.\n", title="a", aliases=["b", 3], description=["d", "e"])
    assert (result["Ash"].aliases, result["Ash"].description) == (["Frêne", "Esche"], "Tall.\n\nGrey.")


def test_an_unknown_column_is_refused(refusal):
    error = refusal("Term,Definition\n" + BODY, title="Nme")
    assert error.code == "unknown_column"
    assert "'Nme'" in error.detail and "'Term', 'Definition'" in error.detail


@pytest.mark.parametrize(
    ("cell", "aliases"),
    [
        ("ash | white ash", ["ash", "white ash"]),
        ("ash; white ash;", ["ash", "white ash"]),
        ("ash, white ash", ["ash", "white ash"]),
        ("ash\nwhite ash", ["ash", "white ash"]),
        ("Ash, white|Ash, grey", ["Ash, white", "Ash, grey"]),
        ("1,2-diol, N,N-dimethyl, (R,S)-form, Acme, Inc.", ["1,2-diol", "N,N-dimethyl", "(R,S)-form", "Acme, Inc."]),
        ("['ash', 'white, ash']", ["ash", "white, ash"]),
        ("[]", []),
    ],
)
def test_several_aliases_in_a_cell(read, cell, aliases):
    assert read(f'name,aliases\nFraxinus,"{cell}"\n')["Fraxinus"].aliases == aliases


def test_the_list_separator_can_be_named(read):
    table = 'name,aliases\nFraxinus,"a, b/c"\n'
    assert read(table, list_separator="/")["Fraxinus"].aliases == ["a, b", "c"]
    assert read(table, list_separator="")["Fraxinus"].aliases == ["a, b/c"]


def test_one_na_is_a_name_and_several_are_blanks(read):
    assert read("name,aliases\nNamibia,NA\nChad,TD\n")["Namibia"].aliases == ["NA"]
    assert read("name,aliases\nAsh,NA\nElm,NA\n")["Ash"].aliases == []


def test_one_row_for_each_alias(read):
    result = read('id,name,alias\n1,Ada Quill,"Quill, Ada"\n2,Bram,B\n1,Ada Quill,AQ\n,,The engineer\n')
    assert result.ids == ["1", "2"]
    assert result["Ada Quill"].aliases == ["Quill, Ada", "AQ", "The engineer"]
    assert result.skipped["merged into an earlier row of its entity"] == 2


def test_two_products_with_one_title_stay_two(read):
    result = read("name,alias,price\nLamp,light,5\nLamp,lantern,9\nLamp,torch,5\n")
    assert [(entity.id, entity.aliases) for entity in result.entities] == [
        ("Lamp", ["light", "torch"]),
        ("Lamp#2", ["lantern"]),
    ]


def test_one_id_for_two_entities_is_refused(read, refusal):
    table = "id,name\nQ1,Ash\nQ2,Elm\nQ1,Oak\n"
    error = refusal(table)
    assert error.code == "duplicate_id"
    assert error.detail.startswith("Row 4 repeats the id 'Q1' of row 2")
    assert read(table, id="").ids == ["Ash", "Elm", "Oak"]


def test_a_code_that_repeats_is_no_id(read):
    assert read("code,name\n1,Ash\n1,Elm\n")["Elm"].metadata == {"code": "1"}


def test_the_report_says_what_was_skipped_and_where(read):
    result = read("name,type,obsolete\nAsh,tree,false\n,,\n,tree,\nElm,tree,TRUE\nname,type,obsolete\nOak,tree,\n")
    assert result.titles == [entity.title for entity in result.report.first_entities] == ["Ash", "Oak"]
    assert {skipped.reason: skipped.examples for skipped in result.report.skipped} == {
        "is empty": ["row 3"],
        "has no title": ["row 4"],
        "is obsolete": ["row 5"],
        "repeats the header": ["row 6"],
    }


def test_the_chosen_columns_read_the_next_file_in_the_same_way(read):
    first = read("Baum,Latein\nEsche,Fraxinus\n", title="Latein")
    columns = Columns.model_validate_json(first.report.columns.model_dump_json())
    assert read("Latein;name;Baum\nUlmus;Elm;Ulme\n", remembered=columns).titles == ["Ulmus"]
    for other in ("name,type\nElm,tree\n", '{"title": "Elm"}'):
        result = read(other, remembered=columns)
        assert result.titles == ["Elm"]
        assert "chosen afresh" in result.report.notes[0]


@pytest.mark.parametrize(
    "header",
    [
        "Item No,Item Description,Brand Name",
        "Part Number,Description,Maker",
        "SKU,Product Name,Vendor Name",
        "Artikelnummer,Artikel,Hersteller",
        "Art.-Nr.,Bezeichnung,Marke",
        "Code,Désignation,Marque",
        "Código,Producto,Marca",
        "Артикул,Товар,Бренд",
        "编号,商品名称,品牌",
        "商品コード,商品名,メーカー",
    ],
)
def test_a_catalogue_is_about_its_products_and_not_their_makers(read, header):
    result = read(f"{header}\n007,Kettle,Acme\n008,Toaster,Brill\n")
    assert (result.ids, result.titles) == (["007", "008"], ["Kettle", "Toaster"])


def test_a_maker_is_the_title_only_when_nothing_else_is(read):
    assert read("Vendor Name,Product Name\nAcme,Kettle\nBrill,Toaster\n").titles == ["Kettle", "Toaster"]
    assert read("Vendor Name,Town\nAcme,Ayr\nBrill,Bath\n").titles == ["Acme", "Brill"]


def test_first_and_last_names_are_joined_and_a_job_is_no_title(read):
    table = "id,Last name,First name,Title,Company name\n1,Quill,Ada,Engineer,Acme\n2,Öster,,Painter,Brill\n"
    result = read(table)
    assert result.titles == read(table, remembered=result.report.columns).titles == ["Ada Quill", "Öster"]
    assert read(table, title=[2, "title"]).titles == ["Quill Engineer", "Öster Painter"]
    assert read('[{"first_name": "Ada", "last_name": "Quill"}]').titles == ["Ada Quill"]
    assert read("Title,First name,Last name\nMills,Ada,Quill\n").titles == ["Mills"]


def test_the_report_names_a_rival_for_the_title(read):
    notes = read("Country,Capital name\nChad,N'Djamena\nPeru,Lima\n").report.notes
    assert notes == ["Took 'Capital name' for the title, and not 'Country'."]


def test_the_suggested_title_is_the_one_named_like_a_title(refusal):
    assert refusal("iso,country,capital,code\nTD,Chad,N'Djamena,235\nPE,Peru,Lima,51\n").detail.endswith(
        '{"title": "country"}.'
    )


def test_a_line_under_the_header_is_no_entity(read):
    assert read("| Term | Definition |\n|---|:---:|\n| Ash | Tall |\n").titles == ["Ash"]


def test_ids_guarded_against_excel_are_plain(read):
    assert read('id,name\n="007",Ash\n"=""008""",Elm\n').ids == ["007", "008"]
