"""The declarations of War and Dragon Combat, and the list of its verbs."""

from typing import cast

from bannerman.commands.commanders import commander_called, family_name, new_commander
from bannerman.commands.muster import keyed_items
from bannerman.engine import roster
from bannerman.engine.attributes import as_within
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake
from bannerman.rulebooks.dragons import choices, dragon_attack, duel, enlisting, leaving, muster, pauses
from bannerman.rulebooks.dragons.events import CommanderDeclared, DragonJoined
from bannerman.rulebooks.dragons.state import Dragon, DragonsGame
from bannerman.text.names import fold


def _number(context: Interpreter, item: st.Item | None, least: int, most: int) -> int:
    if item is None:
        return 0
    assert isinstance(item.value, ast.Node)
    return context.convert(item.value, lambda value: as_within(value, item.key, least, most))


@command(
    "commander",
    "commander NAME: TRAITS",
    "Declare a commander and their modifiers",
    "commander Robb: int +2, str +1, deception -1, family Stark, military",
    Trait.MUSTERS,
    topic="Muster",
    who=Who.HOST,
    subject="new",
)
def declare_commander(context: Interpreter, statement: st.Declaration) -> None:
    if not statement.items and fold(context.scope.text_of(statement.name)).endswith(" military"):
        raise ScriptError('"military" was read as part of the name', statement.name.span, "put a colon before it")
    commander = new_commander(context, statement.name)
    items = {item.key: item for item in keyed_items(statement)}
    intelligence, strength, deception = (
        _number(context, items.get(key), -1000, 1000) for key in ("int", "str", "deception")
    )
    commander.intelligence, commander.strength, commander.deception = intelligence, strength, deception
    commander.military = "military" in items
    if "family" in items and isinstance(family := items["family"].value, st.Name):
        commander.family = family_name(context, family)
    context.draft.declared[commander.id] = commander.name
    context.game.report(
        CommanderDeclared(commander.name, intelligence, strength, deception, commander.family, commander.military)
    )


@command(
    "dragon",
    "dragon NAME joins ARMY: ITEMS",
    "Add a dragon and its rider",
    "dragon Vhagar joins Stark: rider Visenya, age 60, bonded 10, veteran",
    Trait.MUSTERS,
    topic="Muster",
    who=Who.HOST,
    subject="new",
)
def add_dragon(context: Interpreter, statement: st.Declaration) -> None:
    assert statement.parent
    game, items = cast(DragonsGame, context.game), {item.key: item for item in keyed_items(statement)}
    rider_name = items["rider"].value if "rider" in items else None
    if not isinstance(rider_name, st.Name):
        raise Mistake("a dragon needs a rider", "write it like dragon Balerion joins Targaryen: rider Aegon")
    army = game.formations[context.scope.army(statement.parent).id]
    formation = roster.found(game, context.scope.new_name(statement.name), "dragon", army)
    rider = commander_called(context, rider_name)
    muster.require_one_saddle(game, army, rider)
    formation.leader = rider
    age, bonded, kills = (_number(context, items.get(key), 0, 1_000_000) for key in ("age", "bonded", "kills"))
    veteran = "veteran" in items
    muster.add_dragon(game, formation, Dragon(age=age, bonded=bonded, kills=kills, seasoned=veteran))
    game.report(DragonJoined(formation.name, army.name, game.commanders[rider].name, age, bonded, kills, veteran))


VERBS = [
    declare_commander,
    add_dragon,
    dragon_attack.order_attack,
    dragon_attack.order_hold,
    leaving.withdraw,
    choices.set_choices,
    pauses.use,
    pauses.flee,
    pauses.let_pass,
    duel.arrange,
    enlisting.enlist,
]

KEYWORDS = {
    "age": "The dragon's age in years",
    "always": "Try whenever it is allowed",
    "ask": "Pause and ask each time",
    "bonded": "Years with this rider",
    "by": "Name the leader",
    "deception": "The modifier for withdrawing, like +1",
    "family": "A family, which brings its specialists",
    "first": "Spend each at the first chance",
    "flee": "Whether its dragons try to flee duels",
    "int": "The modifier for fighting, like +2",
    "kills": "Dragons that it has beaten",
    "late": "Spend each only to stop a rout, or in the last round",
    "led": "led by a commander",
    "mages": "Overturn the roll with the mages",
    "military": "Of a military family: +1 in battle",
    "never": "Never do it",
    "overturn": "When it uses specialists, mages and scorpions",
    "rider": "Name the rider",
    "scorpion": "Overturn the roll with a scorpion",
    "specialists": "Overturn the roll with a family's specialists",
    "str": "The modifier for escaping, like +1",
    "veteran": "It has seen battle",
}
