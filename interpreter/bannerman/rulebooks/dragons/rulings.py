"""Where War and Dragon Combat is silent, and what we play."""

from bannerman.engine.rulings import Ruling

RULINGS = {
    "ties": Ruling("A tied roll does nothing.", "The book does not say who wins a tie."),
    "own_morale": Ruling(
        "Each sub unit has its own morale, and routs alone when that reaches 0.",
        "With one track for the whole army, 10,000 a side always routs in the first round.",
    ),
    "dragons_apart": Ruling(
        "Dragons are not in the line: they never pair, and do not count toward spare sub units.",
        "The book lets them range freely over the field.",
    ),
    "penalties": Ruling(
        "Retreating lowers maximum morale, and so does being defeated. Each counts once, and the two add up.",
        "The book does not say whether the two points recover, or are lost again with each defeat.",
    ),
    "lost_leaders": Ruling(
        "Troops whose leader is a hostage or dead have no modifier until they are given another.",
        "The book does not say who takes over; set NAME.leader appoints someone.",
    ),
    "unmatched_rolls": Ruling(
        "In rolls that only the larger sub unit has the men for, only a natural 1 or {rule.die} can cost it morale.",
        "Otherwise more men would only mean more chances to lose.",
    ),
    "support": Ruling(
        "A sub unit that flanks or reinforces makes rolls of its own, and loses morale if it loses them.",
        "The book gives no figure for the extra damage, and a flank should have a risk.",
    ),
    "dragon_damage": Ruling(
        "A dragon's win takes {rule.dragon_extra_damage} more morale from a target that has already fought this round.",
        "The book does not say whose engagement the attack must follow.",
    ),
    "overturn": Ruling(
        "When a roll is overturned, its loser wins it instead (rule overturn changes this).",
        "The book does not say whether an overturned roll is won or only void.",
    ),
    "scorpions": Ruling(
        "Each scorpion can overturn one roll against each enemy dragon in a battle.",
        "The book's once for each dragon could also have meant once for all scorpions together.",
    ),
    "hostages": Ruling(
        "A rider is taken hostage with the dragon. A leader is taken with the last of their sub units on the field.",
        "The book takes the commander with any formation, though they may lead many.",
    ),
    "score": Ruling(
        "Everything that a side deployed counts in its score. What has left the field counts as 0, unless it withdrew.",
        "With the sum, flanking is worse than standing idle; and a withdrawal has no penalty.",
    ),
    "decisive": Ruling(
        "To win on score, a side must have dealt damage, and not be outnumbered by over {rule.outnumbered} to 1.",
        "Otherwise a lone dragon routs 50,000 men.",
    ),
    "loser": Ruling(
        "The side with the lower score routs (rule loser changes this).",
        "The book offers retreat as the way to avoid capture rolls, so losing must bring them.",
    ),
    "draw": Ruling(
        "With no winner after the last round, it is a draw and nobody routs (rule draw changes this).",
        "The book has no draws.",
    ),
    "captives": Ruling(
        "The winners free their own people who were captured in the battle (rule captives changes this).",
        "A beaten enemy could hardly march off with slaves and hostages.",
    ),
    "retreat_once": Ruling(
        "Retreats are counted for each sub unit, and not for the whole army.",
        "The book does not say whether once a campaign is for the army or the formation.",
    ),
    "withdrawal": Ruling(
        "To withdraw, Deception must beat the enemy's Intelligence. There is one try a round, and no naturals.",
        "The book names neither the enemy's roll nor how often it may be tried.",
    ),
    "enlisting": Ruling(
        "Each {rule.men_per_roll} prisoners get one roll: their leader's Intelligence against their captor's.",
        "The book does not say how they are rolled for. Their leader counts even as a hostage.",
    ),
    "duels": Ruling(
        "A duel costs hit points and not morale. Naturals and the military bonus do not count in it.",
        "Dragons are immune to criticals, and the duel has its own modifiers and hit points.",
    ),
    "duels_first": Ruling(
        "Dragons fight their duels before any attacks troops.", "Otherwise the side named first strikes twice."
    ),
    "captured": Ruling(
        "Troops that are captured are marked defeated, like those that escape.",
        "Otherwise ransomed troops are better off than those who got away.",
    ),
    "failed_flight": Ruling(
        "A dragon that tries to flee and fails loses nothing by it.", "The book names no price for it."
    ),
    "fatality_bands": Ruling(
        "A dragon that lives is badly wounded, unless its fatality roll is {rule.lightly_wounded} or more.",
        "The book has 15 in two rows.",
    ),
    "healing": Ruling(
        "A wounded dragon is ready after {rule.healing_weeks} weeks of rest.", "The book gives it one turn of the moon."
    ),
}
