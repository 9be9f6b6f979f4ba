"""The shapes in which an author answers.

Every field is required and no other is allowed, and there are no patterns or lengths: strict endpoints demand
the first, and llama.cpp drops a schema with the second in silence. The classes have no docstrings, since
those would become part of the schema.
"""

from pydantic import BaseModel, ConfigDict

from gitforge import markdown
from gitforge.model.outline import MAX_TITLE, Outline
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

    @classmethod
    def of(cls, item: markdown.Item) -> "Item":
        return cls(id=item.id, text=item.text, fields=[Field(key=key, value=value) for key, value in item.fields])

    def item(self) -> markdown.Item:
        fields = tuple((one_line(field.key), one_line(field.value)) for field in self.fields if field.value.strip())
        return markdown.Item(one_line(self.id), one_line(self.text), fields)


class Section(Answer):
    title: str
    prose: str
    items: list[Item]

    @classmethod
    def of(cls, section: markdown.Section) -> "Section":
        return cls(title=section.title, prose=section.prose, items=[Item.of(item) for item in section.items])

    def section(self) -> markdown.Section:
        items = tuple(entry.item() for entry in self.items)
        return markdown.Section(one_line(self.title), items, self.prose.strip())


class Artifact(Answer):
    title: str
    sections: list[Section]

    @classmethod
    def of(cls, document: markdown.Document) -> "Artifact":
        return cls(title=document.title, sections=[Section.of(section) for section in document.sections])

    def document(self) -> markdown.Document:
        return markdown.document(self.title, *(entry.section() for entry in self.sections))


class Plan(Answer):
    title: str
    demands: list[str]
    expected: list[str]
    exclusions: list[str]

    @classmethod
    def of(cls, drawn: Outline) -> "Plan":
        return cls(
            title=drawn.title,
            demands=list(drawn.demands),
            expected=list(drawn.expected),
            exclusions=list(drawn.exclusions),
        )

    def outline(self, drawn: Outline) -> Outline:
        return Outline(
            title=one_line(self.title, MAX_TITLE) or drawn.title,
            demands=_lines(self.demands),
            expected=_lines(self.expected),
            exclusions=_lines(self.exclusions),
            background=drawn.background,
        )


class Vote(Answer):
    reason: str
    go: bool


def _lines(texts: list[str]) -> tuple[str, ...]:
    return tuple(one_line(text) for text in texts if text.strip())
