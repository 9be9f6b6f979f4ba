"""The shapes in which an author answers.

Every field is required and no other is allowed, and there are no patterns or lengths: strict endpoints demand
the first, and llama.cpp drops a schema with the second in silence.
"""

from pydantic import BaseModel, ConfigDict

from gitforge import markdown
from gitforge.model.outline import Outline
from gitforge.text import one_line


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Field(Answer):
    key: str
    value: str


class Item(Answer):
    id: str
    text: str
    fields: list[Field]


class Section(Answer):
    title: str
    prose: str
    items: list[Item]


class Artifact(Answer):
    title: str
    sections: list[Section]

    @classmethod
    def of(cls, document: markdown.Document) -> "Artifact":
        def row(entry: markdown.Item) -> Item:
            return Item(id=entry.id, text=entry.text, fields=[Field(key=k, value=v) for k, v in entry.fields])

        sections = [Section(title=s.title, prose=s.prose, items=list(map(row, s.items))) for s in document.sections]
        return cls(title=document.title, sections=sections)

    def document(self) -> markdown.Document:
        def row(entry: Item) -> markdown.Item:
            fields = tuple((one_line(f.key), one_line(f.value)) for f in entry.fields if f.value.strip())
            return markdown.Item(one_line(entry.id), one_line(entry.text), fields)

        sections = (
            markdown.Section(one_line(s.title), tuple(map(row, s.items)), s.prose.strip()) for s in self.sections
        )
        return markdown.document(self.title, *sections)


class Plan(Answer):
    title: str
    demands: list[str]
    expected: list[str]
    exclusions: list[str]

    @classmethod
    def of(cls, drawn: Outline) -> "Plan":
        return cls(
            title=drawn.title, demands=[*drawn.demands], expected=[*drawn.expected], exclusions=[*drawn.exclusions]
        )

    def outline(self, drawn: Outline) -> Outline:
        parts = (tuple(filter(None, map(one_line, texts))) for texts in (self.demands, self.expected, self.exclusions))
        demands, expected, exclusions = parts
        return Outline(one_line(self.title, 120) or drawn.title, demands, expected, exclusions, drawn.background)


class Vote(Answer):
    reason: str
    go: bool
