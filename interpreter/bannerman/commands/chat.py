"""The chat commands: `/roll`, `/say` and their relatives."""

import re
from contextlib import AbstractContextManager, nullcontext, suppress

from bannerman import limits
from bannerman.dice.notation import read_roll
from bannerman.dice.record import Working
from bannerman.dice.roller import Roller
from bannerman.engine import audiences, players
from bannerman.engine.draft import Draft
from bannerman.engine.state import GAME_MASTER, GUEST, Speaker, Variable
from bannerman.engine.values import Slot
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Audience, Event, Notice
from bannerman.events import table as events
from bannerman.language import speech
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, formula_at
from bannerman.language.expressions import Call, Node
from bannerman.language.keywords import HIDDEN_ROLLS, ROLL_COMMANDS, SPEECH_COMMANDS, WHISPERS, any_of
from bannerman.language.source import Source
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN
from bannerman.text.english import counted, listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest
from bannerman.values.value import Number, Value, show

_REFERENCE = re.compile(r'@(?:\{[^{}]+\}|"[^"]+"[\w.]*|[\w.]*\w)')
_TRACKER = re.compile(r"\s*&\{tracker(?::[+-])?\}", re.I)
_CHAT_COMMAND = re.compile(rf"/({any_of((*ROLL_COMMANDS, *SPEECH_COMMANDS, 'as'))})\s+(.+)", re.I | re.S)
_HIDING_COMMAND = re.compile(rf"/{any_of((*HIDDEN_ROLLS, *WHISPERS))}\b", re.I)
_MANNERS = {"as": "say", "emas": "emote", "em": "emote", "me": "emote", "ic": "say", "w": "whisper", "gm": "whisper"}


class _Message:
    """One line of chat while it is run: its dialect, who may see it, and what it has rolled."""

    def __init__(self, context: Interpreter, statement: st.Chat) -> None:
        self.context, self._statement = context, statement
        self.audience = audiences.of_chat(context.whole, context.caller, statement.command)
        self._totals: list[str] = []
        self._answers: list[Event] = []
        self._thrown = 0
        self._last: Number | None = None
        if len(statement.body.text) > limits.FORMULA_CHARACTERS:
            raise Mistake(f"this line is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters")
        context.meter.work += len(statement.body.text) // 50
        marked = "roll20" if speech.is_roll20(statement.body.text) else statement.body.source.dialect or context.dialect
        self.dialect = "avrae" if statement.command.startswith("!") else marked

    def roll(self, text: str) -> tuple[Working, Number, str]:
        """Roll a formula, and return its record, its total, and the label that followed it."""
        context = self.context
        if _TRACKER.search(text):
            text = _TRACKER.sub("", text).strip()
            context.report(Notice("There is no turn tracker here, so &{tracker} does nothing.", audience=self.audience))
        formula = read_roll(text, self.dialect)
        roller = Roller(context.dice, self.dialect, context.scope)
        context.name_the_roll(roller, formula.root, formula.label and f"for {formula.label}")
        with self.hiding_secret_dice(formula.root):
            total = roller.roll(formula.root)
        self._thrown += roller.thrown
        if self._thrown > limits.DICE_IN_A_ROLL:
            raise Mistake(f"this line needs more dice than the limit of {limits.DICE_IN_A_ROLL:,}")
        context.meter.work += roller.work + 5
        self._last = total
        working = roller.working(formula.text, total)
        self._totals += [*map(show, roller.inline_totals), working.result]
        return working, total, formula.label

    def hiding_secret_dice(self, formula: Node) -> AbstractContextManager[None]:
        if not self.context.dice.have_hidden_stream:
            return nullcontext()
        return self.context.hiding_secret_dice(formula, are_secret=self.audience is not None)

    def settle_audience(self, text: str) -> None:
        """Decide who sees the line before any die is thrown, as one hidden roll hides all of it."""
        for part in (each for each in speech.split_speech(text) if isinstance(each, speech.InlineRoll)):
            of_the_roll = audiences.of_chat(self.context.whole, self.context.caller, part.command)
            self.audience = audiences.narrower(self.audience, of_the_roll)
        if self.context.dice.have_hidden_stream:
            # Reading a secret makes the line secret, so its references are read before its dice are thrown.
            for reference in _REFERENCE.findall(text):
                with suppress(ScriptError):
                    self._value_of(reference)

    def _value_of(self, reference: str) -> Value:
        return Roller(self.context.dice, self.dialect, self.context.scope).evaluate(read_roll(reference, "roll20").root)

    def roll_on_table(self, written: re.Match[str]) -> list[str]:
        """Make the rolls of Roll20's `2t[NAME]`, and return the rows."""
        self.context.scope.note_secret(self.audience)
        call = Call(self._statement.body, written[2].strip(), ())
        return [show(self.context.evaluate(call)) for _ in range(_checked_repeats(int(written[1] or 1)))]

    def report(self, event: Event, total: Number | None = None) -> None:
        """Report an event to the line's audience, for whom its last total becomes `@last`."""
        event.audience = self.audience
        self.context.report(event)
        if (total := self._last if total is None else total) is not None:
            _set_last_roll(
                self.context.whole, total, audiences.narrower(self.audience, self.context.scope.secrets_read)
            )

    def fill_queries(self, text: str) -> str:
        text = speech.fill_queries(text, self._answer)
        self.report_answers()
        return text

    def with_its_start_filled(self) -> str:
        """Return the line with the attributes and queries at its start filled in, as they may hold its command."""
        text = self._statement.body.text
        for _ in range(limits.NESTING):
            if attribute := speech.ATTRIBUTE.match(text):
                value, rest = show(self._value_of(attribute[0])).strip(), text[attribute.end() :]
                if value and not value.startswith(("/", "?{", "@{")):
                    return text
            elif leading := speech.leading_query(text):
                query, rest = leading
                value = self._answer(query)
                # A typed answer may hide the line, and can be no other command.
                if not (query.choices or value in ("", query.default) or _HIDING_COMMAND.match(value)):
                    return text
            else:
                return text
            text = f"{value}{' ' * value.startswith('/')}{rest}".strip()
        raise Mistake(f"the start of this line is nested more deeply than the limit of {limits.NESTING} levels")

    def report_answers(self) -> None:
        """Report the answers to its queries so far. This waits until it is known whether the line is hidden."""
        for event in self._answers:
            event.audience = self.audience
            self.context.report(event)
        self._answers = []

    def _answer(self, query: speech.Query) -> str:
        """Return the answer to a Roll20 query. It is asked only once in a message."""
        options, key = self.context.options, fold(query.prompt)
        message, replies = options.message, options.memo.replies
        asked_in, value = message.asked.get(key, (None, ""))
        if asked_in != message.number:
            given = options.preferences.answers.get(key, replies.get((message.number, key)))
            if given is None and options.front_end.ask:
                with self.context.released():
                    given = replies[message.number, key] = options.front_end.ask(query)
            answer = query.default if given is None else given
            if answer is None:
                hint = f'write the value in its place, or add --answer "{query.prompt}=VALUE"'
                raise Mistake(f'the query "{query.prompt}" needs an answer', hint)
            label, value = _chosen(query, " ".join(answer.split()))
            message.asked = message.asked | {key: (message.number, value)}
            self._answers.append(events.QueryAnswered(query.prompt, label, given is None))
            self.context.trace.answers_used[query.prompt] = label
        elif not query.choices:
            self.context.trace.answers_used.setdefault(query.prompt, value)
        return value

    def speech(self, text: str) -> list[str | events.Inline]:
        """Split text into words and inline rolls, rolling each and filling in attributes."""
        parts: list[str | events.Inline] = []
        for part in speech.split_speech(text):
            if isinstance(part, speech.InlineRoll):
                if on_a_table := speech.TABLE_ROLL.fullmatch(part.formula):
                    parts.append(", ".join(self.roll_on_table(on_a_table)))
                    continue
                working, _, label = self.roll(self._earlier_totals(part.formula))
                parts.append(events.Inline(working, _labels(label, part.label)))
            else:
                parts.append(self._attributes(part) if isinstance(part, str) else f"$[[{part.index}]]")
        return parts

    def with_earlier_totals(self, parts: list[str | events.Inline]) -> list[str | events.Inline]:
        """Replace each `$[[0]]` in the words with that roll's total. This comes last, as the roll may follow it."""
        return [self._earlier_totals(part) if isinstance(part, str) else part for part in parts]

    def _earlier_totals(self, text: str) -> str:
        def total(found: re.Match[str]) -> str:
            if int(found[1]) >= len(self._totals):
                problem = f"there is no {found[0]}: this line has {counted(len(self._totals), 'roll')}"
                raise Mistake(problem, "the first roll is $[[0]]")
            return self._totals[int(found[1])]

        return re.sub(r"\$\[\[(\d{1,4})\]\]", total, text)

    def _attributes(self, text: str) -> str:
        return speech.ATTRIBUTE.sub(lambda found: show(self._value_of(found[0])), text)

    def addressee(self, written: str) -> str:
        """Return the name that a whisper is for. Once there are players, it must be somebody's."""
        name, draft = self._attributes(written).strip(), self.context.whole
        if not name:
            raise Mistake(f'this whisper would reach nobody, as "{written}" is empty', "name a player, or gm")
        is_known = players.addressee(draft, name) or players.means_the_game_master(draft, name)
        if draft.settings.has_players and not is_known:
            known = sorted(each.name for each in draft.players.values())
            hint = suggest(written, known, f"whisper to {listed(['gm', *known], 'or', most=12)}")
            raise Mistake(f'this whisper would reach nobody: "{written}" is not a player', hint)
        return name


def _set_last_roll(draft: Draft, total: Number, audience: Audience | None) -> None:
    """Make a total the `@last` of those who saw it."""
    if audience is None:
        draft.last_rolls.clear()
    readers = [GAME_MASTER, *(Speaker("player", name) for name in audience.players)] if audience else [GUEST]
    draft.last_rolls.update((reader.key, Variable(Slot(total), audience is not None)) for reader in readers)


def _chosen(query: speech.Query, answer: str) -> tuple[str, str]:
    """Return the label of the answer to a query, which is reported, and its value, which goes into the text."""
    if not query.choices:
        return answer, answer
    for matching in (0, 1):
        for choice in query.choices.items():
            if fold(choice[matching]) == fold(answer):
                return choice
    raise Mistake(f'"{answer}" is not a choice for "{query.prompt}"', f"the choices are {listed(query.choices, 'or')}")


def _labels(*labels: str) -> str:
    return ", ".join(filter(None, labels))


@command(
    "/roll FORMULA",
    "/r 1d20 + 5 # charge",
    Trait.TALKS | Trait.PUBLIC,
    topic="Chat",
    who=Who.ANYONE,
    aliases=tuple(word for word in ROLL_COMMANDS if word != "roll"),
)
def roll(context: Interpreter, statement: st.Chat) -> None:
    """Roll dice; /gmr rolls in secret, and Avrae's !r works too."""
    message, command = _Message(context, statement), statement.command
    if on_a_table := speech.TABLE_ROLL.fullmatch(statement.body.text):
        message.roll_on_table(on_a_table)
        return
    bulk = re.fullmatch(r"(\d{1,9})#(\(?\d*d[\d%f].*)", statement.body.text, re.I)
    text, flavor = map(message.fill_queries, speech.split_flavor(bulk[2] if bulk else statement.body.text))
    if ability := speech.ABILITY.search(f"{text} {flavor}"):
        raise Mistake(f"{ability[0]} is an ability on a Roll20 character sheet", "write its formula in its place")
    if command.startswith("!") and re.fullmatch(r"(?:adv|dis)?", text, re.I):
        text = f"1d20 {text}"
    times, target = _checked_repeats(int(bulk[1])) if bulk else 1, None
    if command in ("!rr", "!rrr"):
        times, text, target = _repeated(command, text)
    totals = []
    with formula_at(statement.body):
        for _ in range(times):
            working, total, label = message.roll(text)
            totals.append(total)
            message.report(events.Rolled(working, _labels(label, flavor)))
    if target is not None:
        successes = sum(total >= target for total in totals)
        message.report(events.RollsCounted(times, target, successes), successes)


def _repeated(command: str, text: str) -> tuple[int, str, int | None]:
    """Read Avrae's `!rr N formula` or `!rrr N formula DC`, and return the number, the formula and the DC."""
    with_target = r"(.*?[^\s+*/(,-])\s+(-?\d{1,9})(\s+[^\s+*/-].*)?"
    pattern = r"(\d{1,9})\s+" + (with_target if command == "!rrr" else r"(.+)()()")
    found = re.fullmatch(pattern, text.translate(TO_PLAIN))
    if not found or not int(found[1]):
        if command == "!rrr":
            raise Mistake("!rrr needs a number of rolls, a formula and a DC", "write it like !rrr 5 1d20+3 15")
        raise Mistake("!rr needs a number of rolls and a formula", "write it like !rr 5 1d20+3")
    formula = text[slice(*found.span(2))] + (text[found.start(4) :] if found[4] else "")
    return _checked_repeats(int(found[1])), formula, int(found[3]) if found[3] else None


def _checked_repeats(times: int) -> int:
    if not 0 < times <= limits.REPEATED_ROLLS:
        raise Mistake(f"a roll must be made at least once, and the limit is {limits.REPEATED_ROLLS} times")
    return times


@command(
    "/say TEXT",
    "/em The wheat burns for [[2d6]] miles",
    Trait.TALKS | Trait.PUBLIC,
    topic="Chat",
    who=Who.ANYONE,
    aliases=tuple(word for word in SPEECH_COMMANDS if word != "say"),
)
def speak(context: Interpreter, statement: st.Chat) -> None:
    """Say something, with any [[dice]] in it rolled; /em describes an action, and /w NAME whispers."""
    message, command = _Message(context, statement), statement.command
    text = statement.body.text
    if statement.span.text.startswith(("?{", "@{")) and statement.body.source is statement.span.source:
        with formula_at(statement.body):
            text = message.with_its_start_filled()
            if found := _CHAT_COMMAND.fullmatch(text):
                _run_as(message, statement, found[1].lower(), found[2])
                return
    text = message.fill_queries(text)
    if speech.ABILITY.search(text):
        context.report(events.LineNotRun(statement.span.line, text, "ability", audience=audiences.only(context.caller)))
        return
    if command in ("as", "emas"):
        names, text = speech.split_whisper(text)
        text = f"{', '.join(names)}{':' * (command == 'as')} {text}"
    to, text = speech.split_whisper(text) if command in ("w", "whisper") else (["GM"] if command == "gm" else [], text)
    fields = speech.split_template(text)
    with formula_at(statement.body):
        to = [message.addressee(name) for name in to]
        message.audience = audiences.of_chat(context.whole, context.caller, command, to)
        message.settle_audience(text)
        if fields is None:
            parts = message.with_earlier_totals(message.speech(text))
            message.report(events.Spoke(_MANNERS.get(command, command), parts, to))
        else:
            rolled = [(message.speech(key), message.speech(value)) for key, value in fields]
            filled = [(message.with_earlier_totals(key), message.with_earlier_totals(value)) for key, value in rolled]
            message.report(events.TemplateShown(filled, to))


def _run_as(message: _Message, line: st.Chat, command: str, text: str) -> None:
    """Run the rest of a line under the command that a query or an attribute gave it."""
    context, body = message.context, Source(text, "<choice>", line.span.line)
    body.dialect = "roll20"
    message.audience = audiences.of_chat(context.whole, context.caller, command)
    message.report_answers()
    context.execute(st.Chat(line.span, "roll" if command in ROLL_COMMANDS else "say", command, body.whole()))


VERBS = [roll, speak]
