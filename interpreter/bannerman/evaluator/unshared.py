"""Finding what players cannot read, though a rule of the fighting uses it or it has been shared."""

from msgspec import Struct

from bannerman.engine import audiences, tracked
from bannerman.engine.state import GUEST, Recurring
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import called_by, event_body, find_macro, reachable, saved_macro
from bannerman.evaluator.scope import GAME_REFERENCES
from bannerman.event import Notice
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.formula import nodes_in
from bannerman.text.names import fold


class _Uses(Struct):
    """The folded names in an event, and in the macros that it calls."""

    macros: set[str] = set()
    attributes: set[str] = set()
    references: set[str] = set()
    """Variables and troops that it reads with @. Its locals are left out."""
    bare_words: set[str] = set()
    assigned: set[str] = set()


def _uses(context: Interpreter, event: Recurring) -> _Uses:
    found, local = _Uses(), {*event.values, *st.EVENT_LOCALS.get(event.period, ())}
    for statement in reachable(context, event_body(context.catalog, event)):
        found.macros |= called_by(statement)
        match statement:
            case st.Assignment(verb="local", word=name):
                local.add(name)
            case st.Assignment(word=name) if statement.keys or statement.operator != "=":
                found.references.add(name)
            case st.Assignment(word=name):
                found.assigned.add(name)
            case st.Set(attribute=name):
                found.attributes.add(name)
        for node in nodes_in(statement):
            match node:
                case ast.Loop(variable=name):
                    local.add(name)
                case ast.Bare(words=words):
                    found.bare_words.add(fold(words.partition(".")[0]))
                case ast.Reference(head=head, path=path):
                    found.references.add(fold(head))
                    found.attributes.update(path)
                case ast.Index(key=ast.Text(value=key)):
                    found.attributes.add(fold(key))
    for macro in filter(None, (find_macro(context, name) for name in found.macros)):
        local.update(each.name for each in macro.parameters)
    found.references -= {*local, *GAME_REFERENCES, "player"}
    return found


def to_share(context: Interpreter, event: Recurring) -> list[str]:
    """Return the variables, macros, tables and tracked values that an event uses and that are not shared."""
    used, draft = _uses(context, event), context.draft
    return sorted(
        {
            *(name for name in used.macros if (macro := saved_macro(context, name)) and not macro.is_shared),
            *(name for name in used.attributes if not tracked.is_shared(draft, name)),
            *(
                name
                for name in used.references
                if (held := draft.variables.get(name)) and (held.secret or not held.allowed)
            ),
        }
    )


def not_yet_set(context: Interpreter, event: Recurring) -> list[str]:
    """Return the names that an event reads with @ and that are neither variables nor troops."""
    used, draft = _uses(context, event), context.draft
    return sorted(
        name
        for name in used.references - used.assigned
        if not (name in draft.variables or name in draft.campaign.names)
    )


def may_read_secrets(context: Interpreter, event: Recurring) -> bool:
    """Return whether odds that count this event could tell the public something that they cannot know."""
    if event.secret:
        return True
    whole, public, found = context.whole, context.view_of(GUEST)[0], _uses(context, event)
    used = found.references | found.bare_words
    if not whole.settings.has_players:
        return any(name in whole.variables and name not in public.variables for name in used)
    named = (whole.campaign.names[name] for name in used if name in whole.campaign.names)
    names_troops_off_the_field = any(each.id not in whole.campaign.commitments for each in named)
    return names_troops_off_the_field or not used.isdisjoint(("armies", "commanders")) or bool(to_share(context, event))


def warn_of_concealed(context: Interpreter) -> None:
    """Tell the game master of each shared variable that a statement has left secret."""
    for name in sorted(context.scope.no_longer_shared):
        if (held := context.whole.variables.get(name)) and held.secret:
            text = f"Players can no longer read @{name}, as it is set after a secret has been read."
            how = f"If they may know it, write share {name} now, and again after the let that sets it."
            context.report(Notice(f"{text} {how}", audience=audiences.GAME_MASTER_ALONE))
