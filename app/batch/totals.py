"""What a run has done so far."""

from collections.abc import Sequence

from pydantic import BaseModel

from worldlink.app.batch.records import Answer


class Totals(BaseModel):
    records: int = 0
    documents: int = 0
    mentions: int = 0
    linked: int = 0
    set_aside: int = 0

    def add(self, answers: Sequence[Answer]) -> None:
        self.records += len(answers)
        self.documents += sum(answer.sent is not None for answer in answers)
        self.mentions += sum(len(answer.mentions) for answer in answers)
        self.linked += sum(mention["entity"] is not None for answer in answers for mention in answer.mentions)
        self.set_aside += sum(answer.error is not None for answer in answers)
