"""The statements that control the dice: entered faces, seeds, seals and the dialect."""

from bannerman import limits
from bannerman.dice.dialects import TITLES
from bannerman.dice.source import RANDOM, fingerprint, fresh_secret, stirred_key
from bannerman.engine import battles, checkpoints
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Notice
from bannerman.events.players import Advisory
from bannerman.events.record import RECORD_VERSION
from bannerman.events.table import FacesEntered, FacesLeft, Revealed, Sealed, Seeded, Stirred
from bannerman.language import statements as st
from bannerman.language.expressions import Bare
from bannerman.refusal import Refusal
from bannerman.values.value import as_option


@command("dice FACES", "dice 20, 3, 15", Trait.SECRET)
def enter_faces(context: Interpreter, statement: st.Valued) -> None:
    """Enter real dice for the next rolls to use; dice clear forgets those not yet used."""
    entered = context.draft.stream.entered
    if statement.word == "clear":
        entered.clear()
        for battle in battles.open_battles(context.game):
            checkpoints.drop_entered_faces(context.draft, battle)
    elif not statement.values:
        context.report(FacesLeft(entered[:]))
        return
    entered += [
        RANDOM if isinstance(node, Bare) else context.number_within(node, "a face", 1, limits.SIDES)
        for node in statement.values
    ]
    context.report(FacesEntered(len(statement.values), len(entered)))


@command("dice ask", "dice ask", Trait.STANDS_ALONE | Trait.LOOKS)
def ask_for_dice(context: Interpreter, statement: st.Valued) -> None:
    """Have the prompt ask you for each throw of real dice; dice ask off ends this."""
    if statement.word == "on" and not context.options.front_end.asker:
        raise Refusal("dice ask works only at the prompt", "in a script, enter the faces first, like dice 20, 3")
    context.options.preferences.asks_for_dice = statement.word == "on"
    how = "Each throw is asked for. Give its faces or its total, Enter for random dice, or back to correct one."
    context.report(Advisory(how if context.options.preferences.asks_for_dice else "Throws are no longer asked for."))


@command("seed VALUE", "seed 7", Trait.SECRET)
def seed(context: Interpreter, statement: st.Valued) -> None:
    """Make the dice repeatable: the same seed gives the same rolls."""
    if context.draft.stream.seal:
        raise Refusal("the dice are sealed, so they cannot be given a seed", "write reveal first, to end the seal")
    context.draft.stream.restart(*map(context.text, statement.values))
    context.report(Seeded())


def _restart(context: Interpreter, statement: st.Statement, key: str, hidden_key: str = "") -> None:
    """Start the dice from a new key, and have `save` write that key, as it would not be drawn again."""
    context.draft.stream.restart(key, hidden_key)
    context.trace.replay[statement.span] = f'seed "{key}"' + (f' and "{hidden_key}"' if hidden_key else "")


@command("seal", "seal", Trait.STANDS_ALONE)
def seal(context: Interpreter, statement: st.Order) -> None:
    """Lock in the coming dice, so that players can later check that you did not change them."""
    stream = context.draft.stream
    if stream.seal:
        problem = f"the dice are already sealed, with the hash {fingerprint(stream.seal)}"
        raise Refusal(problem, "write reveal first, to end that seal")
    stream.seal = fresh_secret()
    _restart(context, statement, stream.seal, fresh_secret())
    context.game.report(Sealed(fingerprint(stream.seal), covers_results=True, record_version=RECORD_VERSION))


@command('stir "WORDS"', 'stir "winter is coming"', Trait.STANDS_ALONE)
def stir(context: Interpreter, statement: st.Valued) -> None:
    """Mix a player's words into the sealed dice, so that nobody can have known the rolls beforehand."""
    if not context.draft.stream.seal:
        hint = "seal first, and let a player choose words after seeing its hash"
        raise Refusal("there is no sealed secret to stir", hint)
    words, stream = context.text(statement.values[0]), context.draft.stream
    context.game.report(Stirred(words, stream.position))
    _restart(context, statement, stirred_key(stream.key, words), fresh_secret())


@command("reveal", "reveal", Trait.STANDS_ALONE)
def reveal(context: Interpreter, statement: st.Order) -> None:
    """Publish the secret behind the sealed dice, so that players can check every roll."""
    stream = context.draft.stream
    if not stream.seal:
        raise Refusal("there is no sealed secret to reveal", "write seal before the rolls that players should check")
    context.game.report(Revealed(stream.seal, stream.position))
    stream.seal = ""
    _restart(context, statement, fresh_secret())


@command("dialect NAME", "dialect roll20", who=Who.ANYONE)
def choose_dialect(context: Interpreter, statement: st.Order) -> None:
    """Choose whose dice notation is used: foundry, roll20 or avrae.

    Anybody but the game master chooses only for the rest of their own text.
    """
    dialect = as_option(context.scope.text_of(statement.subject), TITLES, "the dialect")
    if context.speaker.role != "game master":
        context.options.message.own_dialect = dialect
        return
    context.draft.settings.dialect, context.options.preferences.dialect = dialect, ""
    context.report(Notice(f"Dice are read as {TITLES[context.dialect]} reads them."))


VERBS = [enter_faces, ask_for_dice, seed, seal, stir, reveal, choose_dialect]
