import io
import zipfile
from dataclasses import dataclass

import pytest

from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, ReadReport, read_dictionary


@dataclass
class Read:
    entities: list
    documents: list
    report: ReadReport

    @property
    def titles(self):
        return [entity.title for entity in self.entities]

    @property
    def ids(self):
        return [entity.id for entity in self.entities]

    @property
    def skipped(self):
        return {skipped.reason: skipped.count for skipped in self.report.skipped}

    def __getitem__(self, title):
        (entity,) = [entity for entity in self.entities if entity.title == title]
        return entity


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as an upload is read: from a file whose own name says nothing."""

    def read(content, name="upload", remembered=None, **columns):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reading = read_dictionary(
            path, filename=name, columns=Columns(**columns) if columns else None, remembered=remembered
        )
        return Read(list(reading.entities()), list(reading.documents()), reading.report)

    return read


@pytest.fixture
def refusal(read):
    def refusal(*args, **kwargs):
        with pytest.raises(InputError) as raised:
            read(*args, **kwargs)
        return raised.value

    return refusal


@pytest.fixture
def zipped():
    def zipped(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    return zipped
