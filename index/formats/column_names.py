"""What people call their columns. A name is compared without its case, accents, spaces or punctuation."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Tier(IntEnum):
    """How surely a name tells the column's role."""

    SURE = 0
    LIKELY = 1
    POSSIBLE = 2


class Meaning(NamedTuple):
    role: str
    tier: Tier
    language: str = ""


def name_key(name: str) -> str:
    return "".join(_words(name)) or name.strip()


def _words(name: str) -> list[str]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|\((?:e?s)\)", " ", plain).casefold())


_NAMES = {
    ("id", Tier.SURE): "id identifier entity_id concept_id document_id term_id class_id",
    ("id", Tier.LIKELY): """idx cui curie uri iri qid uid uuid guid sku code accession item_no item_number part_no
        part_number article_no article_number product_no product_number kennung artikel_nr identifiant código codice код
        art_nr артикул 编号 商品コード 品番""",
    ("id", Tier.POSSIBLE): "key no nr number nummer ref referencia isbn ean gtin upc",
    ("title", Tier.SURE): """title name term label canonical_name pref_label preferred_label preferred_name
        preferred_term entity_name headword titel begriff bezeichnung benennung titre nom terme libellé título nombre
        término nome termo titolo termine naam nazwa namn navn название термин наименование 名称 名前 用語 术语 術語
        标题 이름 용어""",
    ("title", Tier.LIKELY): """entity concept keyword word phrase lemma entry canonical variable field column attribute
        item product topic stichwort wort artikel produkt mot désignation produit palabra concepto producto artículo
        produto prodotto articolo begrip товар 商品名 品名 상품명""",
    # These name what a table is about only when they come first: after "Player", "Country" is a detail.
    ("title", Tier.POSSIBLE): """country city place company organization organisation person species taxon gene protein
        drug disease compound ingredient skill occupation language feature metric indicator parameter""",
    ("description", Tier.SURE): """description definition desc descr def meaning explanation gloss beschreibung
        erklärung erläuterung bedeutung descripción definición significado descrição definição descrizione definizione
        beschrijving omschrijving definitie opis beskrivning описание определение 説明 说明 定義 定义 描述 설명 정의""",
    ("description", Tier.LIKELY): "text summary abstract details about bio biography content body scope_note",
    ("aliases", Tier.SURE): """alias synonym exact_synonym alt_label alt_name alternative_name alternate_name
        alternative_label alternative_term alternate_term alternative_title other_name aka also_known_as nickname
        hidden_label surface_form synonyme sinónimo sinonimi synoniemen синонимы 别名 別名 同义词 同義語 동의어""",
    ("aliases", Tier.LIKELY): """abbreviation abbr abbrev acronym short_name long_name full_name short_form long_form
        full_form expansion symbol ticker official_name common_name scientific_name former_name
        abkürzung sigle sigla""",
    ("related_names", Tier.SURE): "related_name related_synonym broad_synonym narrow_synonym",
    ("types", Tier.SURE): "type entity_type semantic_type typ tipo тип 类型",
    ("types", Tier.LIKELY): "category categories class kind kategorie catégorie categoría категория",
    ("url", Tier.SURE): "url",
    ("url", Tier.LIKELY): "link href website homepage",
}
_MEANINGS = {name_key(name): Meaning(*meaning) for meaning, names in _NAMES.items() for name in names.split()}
OBSOLETE_FLAGS = ("obsolete", "isobsolete", "deprecated", "isdeprecated")
GIVEN_NAMES = ("firstname", "givenname", "forename", "vorname", "prenom")
FAMILY_NAMES = ("lastname", "surname", "familyname", "nachname")

# The last word of a longer name, as in "Product name" and "wikidata_aliases", or its end, as in "Produktname".
_ENDINGS = {
    "aliases": r"(aliase?|synonyme?|acronym|abbreviation|(alt|alternat(iv)?e|other|alias) ?(name|label|term))s?",
    "title": r"(name|bezeichnung|\btitle|\bterm|\blabel|\bnom|\bnombre|名称)",
    "description": r"(description|definition|beschreibung|\bdesc|\bdef)",
    "id": r"(\bid|\bcode|\bsku|\buri|nummer)",
}
# Such a column speaks of something else than the row's entity, or holds only a part of its name.
_OF_ANOTHER = re.compile(
    r"\b(parent|broader|narrower|child|related|category|group|type|source|file|image|table|owner|author|prev|previous|job|user"
    r"|first|last|middle|given|family|sur|vor|nach)( |name)"
)
# Those who make or sell a thing. A table is about them only when nothing else in it is a title.
_OF_A_PARTY = re.compile(r"(brand|manufacturer|maker|vendor|supplier|publisher|hersteller|marken|lieferanten) ?name")
_LANGUAGE = re.compile(r"en|eng|english|de|fr|es|it|pt|nl|pl|sv|da|fi|cs|ru|uk|zh|ja|ko|ar|german|french|spanish")


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    words = _words(name) if len(name) <= 80 else []
    if words[:1] in (["skos"], ["rdfs"], ["dc"], ["dct"], ["dcterms"]):
        words = words[1:]
    if meaning := _known("".join(words)):
        return meaning
    if len(words) > 1:
        for language, rest in ((words[-1], words[:-1]), (words[0], words[1:])):
            if _LANGUAGE.fullmatch(language) and (meaning := _known("".join(rest))):
                return meaning._replace(language=language[:2])
    spaced = " ".join(words)
    if _OF_A_PARTY.fullmatch(spaced):
        return Meaning("title", Tier.POSSIBLE)
    if len(words) <= 4 and not _OF_ANOTHER.search(spaced):
        for role, ending in _ENDINGS.items():
            if re.search(f"{ending}$", spaced):
                return Meaning(role, Tier.POSSIBLE if role == "id" else Tier.LIKELY)
    # As in "Name of the product" and "Definition (short)".
    if (lead := re.match(r"(\w+)(?: of | ?\()", name)) and (meaning := _known(name_key(lead[1]))):
        return meaning._replace(tier=max(meaning.tier, Tier.LIKELY))
    return None


def _known(key: str) -> Meaning | None:
    """Also in the plural, and numbered, as in "Alias 2"."""
    if meaning := _MEANINGS.get(key) or _MEANINGS.get(key.removesuffix("s")):
        return meaning
    key = key.rstrip("0123456789")
    meaning = _MEANINGS.get(key) or _MEANINGS.get(key.removesuffix("es"))
    return meaning if meaning and meaning.role in ("aliases", "related_names", "description") else None
