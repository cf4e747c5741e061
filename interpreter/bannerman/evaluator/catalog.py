"""The verbs, rulebooks and wording that a program was put together from."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any, Self

from msgspec import structs

from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.verbs import Verb
from bannerman.event import Event
from bannerman.language.parser import Grammar
from bannerman.language.script import ScriptParser
from bannerman.language.vocabulary import Vocabulary
from bannerman.render.narration import Wording
from bannerman.storage.records import Record


class Catalog:
    def __init__(
        self,
        verbs: Iterable[Verb],
        wordings: Iterable[Wording],
        books: Sequence[AnyRulebook],
        rebuild: Callable[[], Self],
    ) -> None:
        """Make a catalog whose first rulebook is the default. `rebuild` gives the same one in another process."""
        own_verbs = (
            structs.replace(verb, books=tuple(each.name for each in books if verb in each.verbs))
            for book in books
            for verb in book.verbs
        )
        grammars = (path for book in books if (path := book.folder / "grammar.lark").exists())
        self.books = {book.name: book for book in books}
        self.default_book = books[0]
        self.verbs = {verb.key: verb for verb in (*verbs, *own_verbs)}
        self.vocabulary = Vocabulary(self.verbs.values())
        self.parser = ScriptParser(Grammar("script", *grammars), self.vocabulary)
        self.wording = Wording(*wordings, *(book.wording for book in books))
        self._rebuild = rebuild

    def __reduce__(self) -> tuple[object, ...]:
        return self._rebuild, ()

    @cached_property
    def any_event(self) -> Any:
        return reduce(or_, self.wording)

    @cached_property
    def events_record(self) -> Record[list[Event]]:
        return Record(list[self.any_event])  # type: ignore[name-defined]
