"""Where War and Dragon Combat is silent, and what we play."""

from bannerman.engine.rulings import Ruling

RULINGS = {
    "ties": Ruling("A tied roll does nothing.", "The book does not say who wins a tie."),
    "own_morale": Ruling(
        "Each sub unit has its own morale, and routs by itself.",
        "With one track for the whole army, 10,000 a side always routs in the first round.",
    ),
    "dragons_apart": Ruling(
        "Dragons are not in the line: they never pair, and do not count toward spare sub units.",
        "The book lets them range freely over the field.",
    ),
    "penalties": Ruling(
        "A retreat and a defeat each lower maximum morale, once, and they add up.",
        "The book does not say whether the two points recover, or are lost again with each defeat.",
    ),
    "lost_leaders": Ruling(
        "Troops whose leader is a hostage or dead have no modifier until they are given another.",
        "The book does not say who takes over; set NAME.leader appoints someone.",
    ),
    "unmatched_rolls": Ruling(
        "Rolls beyond the smaller party's own count can hurt only the smaller party, unless a natural settles them.",
        "Otherwise more men would only mean more chances to lose.",
    ),
    "support": Ruling(
        "A spare's engagement is the book's extra damage: its wins hurt the target, and its losses hurt it.",
        "The book gives no figure for the extra damage, and a flank should have a risk.",
    ),
    "dragon_damage": Ruling(
        "A dragon's win costs 1 more if its target has had an engagement this round.",
        "The book does not say whose engagement the attack must follow.",
    ),
    "overturn": Ruling(
        "An overturn makes the loser of the roll its winner (rule overturn).",
        "The book does not say whether an overturned roll is won or only void.",
    ),
    "scorpions": Ruling(
        "Each scorpion can overturn one win of each enemy dragon against its army.",
        "The book's once for each dragon could also have meant once for all scorpions together.",
    ),
    "hostages": Ruling(
        "A rider is taken with the dragon; a leader, with the last of their sub units on the field.",
        "The book takes the commander with any formation, though they may lead many.",
    ),
    "score": Ruling(
        "A side's score is the mean morale of all that it deployed. What has left counts 0, unless it withdrew.",
        "With the sum, flanking is worse than standing idle; and a withdrawal has no penalty.",
    ),
    "decisive": Ruling(
        "To win on score, a side must have dealt damage and not be badly outnumbered (rule outnumbered).",
        "Otherwise a lone dragon routs 50,000 men.",
    ),
    "loser": Ruling(
        "The side that loses on score routs (rule loser).",
        "The book offers retreat as the way to avoid capture rolls, so losing must bring them.",
    ),
    "draw": Ruling(
        "With no winner after the last round, it is a draw and nobody routs (rule draw).", "The book has no draws."
    ),
    "captives": Ruling(
        "The winning side frees its own who were captured in the battle (rule captives).",
        "A beaten enemy could hardly march off with slaves and hostages.",
    ),
    "retreat_once": Ruling(
        "Each sub unit has its own one retreat.",
        "The book does not say whether once a campaign is for the army or the formation.",
    ),
    "withdrawal": Ruling(
        "A withdrawal is Deception against Intelligence, once a round, and naturals mean nothing.",
        "The book names neither the enemy's roll nor how often it may be tried.",
    ),
    "enlisting": Ruling(
        "Prisoners are rolled for once, 500 at a time, leader's Intelligence against leader's, hostage or not.",
        "The book says that they may be rolled for, but not how.",
    ),
    "duels": Ruling(
        "In a duel, naturals and military mean nothing, and no morale is lost.",
        "Dragons are immune to criticals, and the duel has its own modifiers and hit points.",
    ),
    "duels_first": Ruling(
        "Dragons fight their duels before any attacks troops.", "Otherwise the side named first strikes twice."
    ),
    "captured": Ruling(
        "Troops that are captured are marked defeated, like those that escape.",
        "Otherwise ransomed troops are better off than those who got away.",
    ),
    "failed_flight": Ruling("A failed try at fleeing costs nothing.", "The book names no price for it."),
    "fatality_bands": Ruling("A fatality roll of 15 is badly wounded.", "The book has 15 in two rows."),
    "healing": Ruling("A wounded dragon is ready after four weeks.", "The book gives it one turn of the moon."),
}
