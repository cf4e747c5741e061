"""The statements that stand for what is done at the prompt."""

from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.refusal import Mistake
from bannerman.text.names import fold
from bannerman.values.value import show


@command(
    "answer", 'answer "PROMPT=VALUE"', "Answer a Roll20 query, as --answer does", 'answer "Bonus=3"', Trait.STANDS_ALONE
)
def answer(context: Interpreter, statement: st.Valued) -> None:
    prompt, equals, text = show(context.evaluate(statement.values[0])).partition("=")
    if not equals:
        raise Mistake("an answer needs its prompt", 'write it like answer "Bonus=3"')
    preferences = context.options.preferences
    preferences.answers = preferences.answers | {fold(prompt): text.strip()}


def _refuse(context: Interpreter, statement: st.Valued) -> None:
    """The prompt writes the file itself, so this is reached only from elsewhere."""
    hint = "a campaign is saved by itself, and --format with --output FILE writes a report"
    raise Mistake(f"{statement.verb} works only at the prompt", hint)


save = command(
    "save", "save FILE", "At the prompt: write what was played as a script", "save green-fork.war", Trait.STANDS_ALONE
)
export = command(
    "export",
    "export FORMAT FILE",
    "At the prompt: write the current battle's report",
    "export html green-fork.html",
    Trait.STANDS_ALONE,
)

VERBS = [answer, save(_refuse), export(_refuse)]
