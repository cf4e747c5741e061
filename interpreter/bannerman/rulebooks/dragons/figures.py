"""The figures of War and Dragon Combat. Their values are in figures.war."""

from typing import Annotated

from bannerman.engine.figures import SharedFigures, one_of, whole
from bannerman.refusal import Mistake

_MANY = 1_000_000


class Figures(SharedFigures, frozen=True, eq=False):
    sub_unit: Annotated[int, whole("Men in a sub unit, and the least in a named unit", 1, _MANY)]
    men_per_roll: Annotated[int, whole("An engagement has one roll for so many men, or part", 1, _MANY)]
    die: Annotated[int, whole("Sides of the die; its top face is the natural win", 4, 100)]
    morale: Annotated[int, whole("Full morale of a sub unit", 1)]
    dragon_morale: Annotated[int, whole("Full morale of a dragon", 1)]
    dragon_presence: Annotated[int, whole("Morale that ground sub units gain by deploying with a dragon")]
    damage: Annotated[int, whole("Morale lost with a roll")]
    support_damage: Annotated[int, whole("Morale that a flanking or reinforcing sub unit takes with a win")]
    dragon_extra_damage: Annotated[int, whole("More morale that a dragon takes from a target engaged that round")]
    military_bonus: Annotated[int, whole("Added for a military commander")]
    flank_bonus: Annotated[int, whole("Added in a sub unit's first flanking engagement of a battle")]
    dragon_bonus: Annotated[int, whole("Added to every roll that a rider makes with a modifier")]
    dice_against_dragon: Annotated[int, whole("Troops meet a dragon with the mean of so many dice", 1, 10)]
    escape_over: Annotated[int, whole("A routed unit escapes on a total over this")]
    rounds: Annotated[int, whole("Rounds in a battle", 1)]
    sudden_death_rounds: Annotated[int, whole("Most extra rounds, where draw is sudden_death", 1)]
    outnumbered: Annotated[int, whole("A side cannot win on score against more than so many to one", 1, _MANY)]
    retreats: Annotated[int, whole("Retreats that a sub unit has in a campaign")]
    retreat_penalty: Annotated[int, whole("Maximum morale lost by having retreated")]
    defeat_penalty: Annotated[int, whole("Maximum morale lost by being defeated")]
    recovery: Annotated[int, whole("Morale recovered in a week")]
    healing_weeks: Annotated[int, whole("Weeks until a wounded dragon is ready")]
    hit_points: Annotated[int, whole("Hit points of a dragon in a duel", 1)]
    bonded_years: Annotated[int, whole("Years with one rider that give the bonded bonus", 0, _MANY)]
    bonded_bonus: Annotated[int, whole("Added in a duel for a bonded dragon")]
    old_age: Annotated[int, whole("The age that gives the age bonus", 0, _MANY)]
    age_bonus: Annotated[int, whole("Added in a duel for an old dragon")]
    experience_bonus: Annotated[int, whole("Added in a duel for experience, or taken for defeat or flight")]
    kill_bonus: Annotated[int, whole("Added in a duel for each kill")]
    flee_at: Annotated[int, whole("A dragon may try to flee at so many hit points or fewer")]
    flee_needs: Annotated[int, whole("The least total that flees a duel")]
    dragon_lives: Annotated[int, whole("The least fatality roll that a dragon survives")]
    lightly_wounded: Annotated[int, whole("The least fatality roll that is wounded, and not badly")]
    rider_lives: Annotated[int, whole("The least fatality roll that a dead dragon's rider survives")]
    overturn: Annotated[str, one_of("An overturn wins the roll, or makes it a tie", "reverse", "cancel")]
    loser: Annotated[str, one_of("What the side with the lower score does at the end", "routs", "leaves")]
    draw: Annotated[str, one_of("A draw stands, or is fought on", "stands", "sudden_death")]
    captives: Annotated[str, one_of("What becomes of the winner's own captives", "freed", "kept")]


def check(figures: Figures) -> None:
    if figures.lightly_wounded < figures.dragon_lives:
        raise Mistake(
            f"the fatality table would have an overlap: {figures.lightly_wounded} would be both wounded and dead",
            "keep lightly_wounded at or above dragon_lives; both can change in one statement",
        )
