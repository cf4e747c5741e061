"""The game master's own verbs: the dice, overrides and the dialect."""

from bannerman import limits
from bannerman.dice.dialects import TITLES
from bannerman.dice.source import Stream, fingerprint, fresh_secret, stirred_key
from bannerman.dice.values import show
from bannerman.engine import field
from bannerman.engine.attributes import as_option, as_within, write_commander
from bannerman.engine.state import Commander
from bannerman.evaluator.commanders import commander_called
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.event import Notice
from bannerman.events import table as events
from bannerman.language import statements as st
from bannerman.language.expressions import Bare
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold


def _stream(run: Interpreter) -> Stream:
    """The odds ignore entered faces and seeds, so in a trial these verbs work on a stream that nobody reads."""
    return run.draft.stream if run.draft else Stream("")


@verb("dice")
def enter_faces(run: Interpreter, statement: st.Valued) -> None:
    entered = _stream(run).entered
    if statement.word == "clear":
        entered.clear()
    elif not statement.values:
        run.report(events.FacesLeft(entered[:]))
        return
    entered += [
        run.convert(node, lambda value: as_within(value, "a face", 1, limits.SIDES)) for node in statement.values
    ]
    run.report(events.FacesEntered(len(statement.values), len(entered)))


@verb("seed")
def seed(run: Interpreter, statement: st.Valued) -> None:
    if _stream(run).seal:
        raise Refusal("the dice are sealed, so they cannot be given a seed", "reveal the secret first")
    _stream(run).restart(show(run.evaluate(statement.values[0])))
    run.report(events.Seeded())


def _restart(run: Interpreter, key: str) -> None:
    _stream(run).restart(key)
    run.replay = f'seed "{key}"'


@verb("seal")
def seal(run: Interpreter, statement: st.Order) -> None:
    stream = _stream(run)
    if stream.seal:
        raise Refusal(
            f"the dice are already sealed, with the hash {fingerprint(stream.seal)}", "reveal that secret first"
        )
    stream.seal = fresh_secret()
    _restart(run, stream.seal)
    run.report(events.Sealed(fingerprint(stream.seal)))


@verb("stir")
def stir(run: Interpreter, statement: st.Valued) -> None:
    if not _stream(run).seal:
        raise Refusal(
            "there is no sealed secret to stir", "seal first, and let a player choose words after seeing its hash"
        )
    words = show(run.evaluate(statement.values[0]))
    _restart(run, stirred_key(_stream(run).key, words))
    run.report(events.Stirred(words))


@verb("reveal")
def reveal(run: Interpreter, statement: st.Order) -> None:
    stream = _stream(run)
    if not stream.seal:
        raise Refusal(
            "there is no sealed secret to reveal", "seal before the dice that players should be able to check"
        )
    run.report(events.Revealed(stream.seal))
    stream.seal = ""
    _restart(run, fresh_secret())


@verb("set")
def override(run: Interpreter, statement: st.Set) -> None:
    scope, attribute, node = run.scope, statement.attribute, statement.value
    thing = scope.thing(statement.target)
    before = show(scope.read(thing, attribute))
    takes_words = attribute in ("leader", "rider", "family", "status", "fatigue")
    value = node.words if takes_words and isinstance(node, Bare) else run.evaluate(node)
    earlier = len(run.game.events)
    if isinstance(thing, Commander):
        write_commander(thing, attribute, value)
    elif write := scope.attribute(attribute).write:
        if attribute in ("leader", "rider"):
            value = 0 if fold(show(value)) == "none" else commander_called(run, st.Name(node.span, show(value)))
        write(run.game, thing, value)
    else:
        settable = (name for name, each in run.game.book.attributes.items() if each.write)
        raise Mistake(f"{attribute} follows from other things, so it cannot be set", f"set {listed(settable, 'or')}")
    if run.game.recording:
        # It goes before what it caused, such as a rout.
        after = show(value if attribute == "morale" else scope.read(thing, attribute))
        run.game.events.insert(earlier, events.Overridden(thing.name, attribute, before, after, statement.reason))
    field.end_if_a_side_is_gone(run.game)


@verb("dialect")
def choose_dialect(run: Interpreter, statement: st.Order) -> None:
    run.state.settings.dialect = as_option(run.scope.text_of(statement.subject), TITLES, "the dialect")
    run.options.dialect = ""
    run.report(Notice(f"Dice are read as {TITLES[run.dialect]} reads them."))


@verb("answer")
def answer(run: Interpreter, statement: st.Valued) -> None:
    prompt, equals, text = show(run.evaluate(statement.values[0])).partition("=")
    if not equals:
        raise Mistake("an answer needs its prompt", 'write it like answer "Bonus=3"')
    run.options.answers[fold(prompt)] = text.strip()


@verb("save", "export")
def only_at_the_prompt(run: Interpreter, statement: st.Valued) -> None:
    hint = "from a script, use --campaign to keep the game, and --format with > FILE to write a report"
    raise Mistake(f"{statement.verb} works only at the prompt", hint)


@verb("undo", "redo")
def outside_a_session(run: Interpreter, statement: st.Order) -> None:
    """The session itself takes statements back, so these can only be reached from inside something else."""
    raise Mistake(f"{statement.verb} must stand by itself")
