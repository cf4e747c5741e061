"""`answer`, `save` and `export`, which belong to the prompt."""

from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.refusal import Mistake
from bannerman.text.names import fold


@command('answer "PROMPT=VALUE"', 'answer "Bonus=3"', Trait.STANDS_ALONE)
def answer(context: Interpreter, statement: st.Valued) -> None:
    """Give the answer to a Roll20 query before it is asked."""
    prompt, equals, text = context.text(statement.values[0]).partition("=")
    if not equals:
        raise Mistake("an answer needs its prompt", 'write it like answer "Bonus=3"')
    preferences = context.options.preferences
    preferences.answers = preferences.answers | {fold(prompt): text.strip()}


@command("save FILE", "save green-fork.war", Trait.STANDS_ALONE)
def save(context: Interpreter, statement: st.Valued) -> None:
    """Write the game so far to a script that plays it again; only at the prompt."""
    raise _only_at_the_prompt(statement)


@command("export FORMAT FILE", "export html green-fork.html", Trait.STANDS_ALONE)
def export(context: Interpreter, statement: st.Valued) -> None:
    """Write the current battle's report to a file; only at the prompt."""
    raise _only_at_the_prompt(statement)


def _only_at_the_prompt(statement: st.Valued) -> Mistake:
    """Return the refusal for a script. The prompt writes the file itself, and does not run the verb."""
    hint = "a campaign is saved by itself, and --format with --output FILE writes a report"
    return Mistake(f"{statement.verb} works only at the prompt", hint)


VERBS = [answer, save, export]
