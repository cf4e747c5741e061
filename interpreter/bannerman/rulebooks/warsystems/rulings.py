"""Where War Systems is silent or misprinted, and what we play."""

from bannerman.engine.rulings import Ruling

RULINGS = {
    "ties": Ruling("A tied roll does nothing.", "The book does not say who wins a tie."),
    "remainders": Ruling(
        "An army's own troops are cut into hundreds, and a remainder under 50 joins the last group.",
        "The book leaves the cutting to the player; this gives its three groups from its list of 300.",
    ),
    "mixed_groups": Ruling(
        "A mixed group has its mean level, rounded down, and the die of the race with over half its heads.",
        "The book's tables are for troops of one level and one race.",
    ),
    "tokens": Ruling(
        "A class under 10% of a group, or of under 10 heads, counts with the largest and adds no die.",
        "Otherwise one of each class, four people, beat 100 soldiers four times in five.",
    ),
    "small_bonus": Ruling(
        "A small company's added dice are no larger than its size die (rule small_bonus).",
        "Otherwise one dwarf mage of level 21 beats 100 men nine times in ten.",
    ),
    "handful": Ruling(
        "In a group of over 100, a remainder under 50 throws one size die and nothing more.",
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
    "level_20": Ruling("Level 20 gives a d12, and the d20 starts at 21.", "The book has 20 in two rows."),
    "magic_bands": Ruling(
        "The middle band of mages or clerics runs from over 40% to 80%; above it they count as 100.",
        "The book misprints the clerics' band, and has no row between 80 and 100.",
    ),
    "underdark": Ruling("For dwarves the underdark is underground.", "The book names the two apart."),
    "own_row": Ruling(
        "Each side reads its own row of the tactics chart.",
        "The book does not say whether one side or both use the chart.",
    ),
    "fatigue": Ruling(
        "Fatigue takes its die from every roll until the group rests (rule fatigue).",
        "The book says both the next roll and until rested.",
    ),
    "margin": Ruling(
        "A difference past the end of the results table uses its last row (rule margin).",
        "The table stops at 36, and large groups pass it easily.",
    ),
    "losses": Ruling(
        "The loser loses at least one man, and neither loses more men than the other had.",
        "Otherwise a handful could never be beaten, and would kill dozens in losing.",
    ),
    "break_point": Ruling(
        "Under fight, a group that has lost too many men retreats after the round (rule break_point).",
        "Fought to the last man, 100 a side takes some 30 rounds.",
    ),
}
