"""The declarations of War and Dragon Combat, and the list of its verbs."""

from typing import cast

from bannerman.commands import commanders
from bannerman.commands.commanders import commander_called
from bannerman.commands.items import keyed_items, number_in
from bannerman.engine import roster
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.refusal import Mistake
from bannerman.rulebooks.dragons import choices, dragon_attack, duel, enlisting, leaving, muster, pauses
from bannerman.rulebooks.dragons.events import DragonJoined
from bannerman.rulebooks.dragons.state import Dragon, DragonsGame


@command(
    "dragon NAME joins ARMY: ITEMS",
    "dragon Vhagar joins Stark: rider Visenya, age 60, bonded 10, veteran",
    Trait.MUSTERS,
    topic="Muster",
    who=Who.HOST,
    subject="new",
)
def add_dragon(context: Interpreter, statement: st.Declaration) -> None:
    """Add a dragon and its rider to an army."""
    assert statement.parent
    game, items = cast(DragonsGame, context.game), {item.key: item for item in keyed_items(statement)}
    rider_name = items["rider"].value if "rider" in items else None
    if not isinstance(rider_name, st.Name):
        raise Mistake("a dragon needs a rider", "write it like dragon Balerion joins Targaryen: rider Aegon")
    army = game.formations[context.scope.army(statement.parent).id]
    formation = roster.new_formation(game, context.scope.new_name(statement.name), "dragon", army)
    rider = commander_called(context, rider_name)
    muster.require_no_other_dragon(game, army, rider)
    formation.leader = rider
    age, bonded, kills = (number_in(context, items.get(key), 0, 1_000_000) for key in ("age", "bonded", "kills"))
    veteran = "veteran" in items
    muster.add_dragon(game, formation, Dragon(age=age, bonded=bonded, kills=kills, seasoned=veteran))
    game.report(DragonJoined(formation.name, army.name, game.commanders[rider].name, age, bonded, kills, veteran))


VERBS = [
    commanders.declare,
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

KEYWORDS = commanders.KEYWORDS | {
    "age": "The dragon's age in years",
    "always": "Try whenever it is allowed",
    "ask": "Pause and ask each time",
    "bonded": "Years with this rider",
    "deception": "The modifier for withdrawing, like +1",
    "family": "A family, which brings its specialists",
    "first": "Spend each at the first chance",
    "flee": "Whether its dragons try to flee duels",
    "int": "The modifier for fighting, like +2",
    "kills": "Dragons that it has beaten",
    "late": "Spend each only to stop a rout, or in the last round",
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
