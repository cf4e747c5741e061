"""Where War Systems is silent or misprinted, and what we play."""

from bannerman.engine.rulings import Ruling

RULINGS = {
    "ties": Ruling("A tied roll does nothing.", "The book does not say who wins a tie."),
    "remainders": Ruling(
        "An army's own troops are cut into groups of {rule.group}. "
        "If under {rule.least_group} men are left over, they join the last group.",
        "The book leaves the cutting to the player; this gives its three groups from its list of 300.",
    ),
    "mixed_groups": Ruling(
        "A mixed group counts as its average level, rounded down. "
        "A race adds its die only if over {rule.race_share}% of the group belong to it.",
        "The book's tables are for troops of one level and one race.",
    ),
    "tokens": Ruling(
        "A class with under {rule.least_share}% of a group, or under {rule.least_heads} men, "
        "adds no die and is counted with the largest class.",
        "Otherwise one of each class, four people, beat 100 soldiers four times in five.",
    ),
    "small_bonus": Ruling(
        "A small group's extra dice are no larger than the die for its size (rule small_bonus changes this).",
        "Otherwise one dwarf mage of level 21 beats 100 men nine times in ten.",
    ),
    "handful": Ruling(
        "A group throws its dice for each {rule.company} men. "
        "If under {rule.least_group} are left over, they add only the die for their number.",
        "The book gives the added dice for each 100; otherwise 105 dwarves win 85% of their clashes with 100.",
    ),
    "ambush": Ruling(
        "In a battle, an ambush gives halflings their die only in their first clash; nobody hides from an opponent.",
        "An enemy who is already fighting them cannot be surprised.",
    ),
    "weeks": Ruling(
        "Each week that passes rests every group that is in no open battle.",
        "The book does not say how long rest takes.",
    ),
    "level_20": Ruling("Level 20 gives the same die as level 19.", "The book has 20 in two rows."),
    "magic_bands": Ruling(
        "Mages or clerics get the book's middle die if they are 41% to 80% of a group, and its best die above that.",
        "The book misprints the clerics' band, and has no row between 80 and 100.",
    ),
    "underdark": Ruling(
        "Dwarves get their die for fighting underground in the underdark too.", "The book names the two apart."
    ),
    "own_row": Ruling(
        "Both sides look up their own tactic against the other's, so each may gain or lose a die.",
        "The book does not say whether one side or both use the chart.",
    ),
    "fatigue": Ruling(
        "A tired group takes its fatigue die off every roll until it rests (rule fatigue changes this).",
        "The book says both the next roll and until rested.",
    ),
    "margin": Ruling(
        "A win by more than the results table covers uses its last row (rule margin changes this).",
        "The table stops at 36, and large groups pass it easily.",
    ),
    "losses": Ruling(
        "The loser loses at least one man, and neither group loses more men than its enemy had.",
        "Otherwise a handful could never be beaten, and would kill dozens in losing.",
    ),
    "break_point": Ruling(
        "A captain retreats a group that falls below {rule.break_point}% of its men (rule break_point changes this).",
        "Fought to the last man, 100 a side takes some 30 rounds.",
    ),
}
