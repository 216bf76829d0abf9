"""Adapting to a world, and the models that come of it."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from worldlink.app.schemas.worlds import Name
from worldlink.models.adaptation.recipe import CHAINS, DEFAULT_SECONDS, Recipe, RecipeName, Stage
from worldlink.models.adaptation.report import Report

if TYPE_CHECKING:
    from worldlink.app.store.models import ModelRow

_WEEK = 7 * 24 * 3600


class AdaptRequest(BaseModel):
    """Stored with its job, so add only optional fields."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"max_seconds": 600}]})

    max_seconds: float = Field(DEFAULT_SECONDS, gt=0, le=_WEEK, description="A small world takes less.")
    recipe: RecipeName = "default"
    chain: list[Stage] | None = Field(None, max_length=8, description="Masked-word stages, in place of the recipe's.")
    source_worlds: list[Name] = Field([], max_length=64, description="No other world is read.")
    activate: Literal["auto", "always", "never"] = Field("auto", description="`auto` goes by the report.")

    def to_recipe(self) -> Recipe:
        return Recipe(self.recipe, CHAINS[self.recipe] if self.chain is None else tuple(self.chain), self.max_seconds)


class Outcome(BaseModel):
    """Stored with its model, so add only optional fields."""

    went_live: bool = Field(description="When its job ended.")
    reason: str
    source_worlds: list[str]
    report: Report


class AdaptedModel(Outcome):
    id: str
    created_at: datetime
    read_deleted_documents: bool = Field(description="It learned from text that has since been deleted.")

    @classmethod
    def of(cls, row: ModelRow) -> Self:
        own = {"id": row.id, "created_at": row.created_at, "read_deleted_documents": row.read_deleted_documents}
        return cls.model_validate(row.outcome | own)


class ModelList(BaseModel):
    model: str = Field(description="The one in use.", examples=["base"])
    models: list[AdaptedModel] = Field(description="The newest first.")


class ModelChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(examples=["base"])
