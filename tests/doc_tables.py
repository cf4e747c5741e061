"""The tables in docs/ that are drawn from the product, by the name in their marker."""

from msgspec import Struct, structs

from bannerman import limits
from bannerman.engine.attributes import attributes_under
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES
from bannerman.engine.rulings import FIELD_RULINGS, rulings_under
from bannerman.evaluator import library
from bannerman.evaluator.library import figures_in_force
from bannerman.evaluator.saved_code import signature
from bannerman.evaluator.scope import GAME_REFERENCES
from bannerman.event import Event
from bannerman.language.functions import FUNCTIONS
from bannerman.language.vocabulary import TOPICS
from helpers import CATALOG

LIMITS = {
    "SCRIPT_CHARACTERS": "Characters in a script or a paste",
    "FORMULA_CHARACTERS": "Characters in a roll or a line of speech",
    "TEXT_CHARACTERS": "Characters in a text value",
    "PLAIN_LINE_CHARACTERS": "Characters in a line that is read as plain English",
    "NAME_CHARACTERS": "Characters in a name",
    "ITEMS": "Items in a list or a record and all that it holds, with 20 characters counting as one",
    "VALUE_DEPTH": "Levels of lists and records in a value",
    "DIGITS": "Digits in a number",
    "NESTING": "Levels of brackets, blocks, queries or imports",
    "MACRO_DEPTH": "Macros calling macros; fewer where each call is inside more than ten blocks",
    "LOOP_STEPS": "Turns of one `repeat` or range",
    "LOOP_WORK": "Steps of work in one statement that repeats",
    "WHILE_WORK": "Steps of work in one `while`",
    "BONUSES": "Bonuses on one formation",
    "BONUS_DICE": "Dice in a bonus",
    "RECURRING_EVENTS": "Recurring events",
    "RULE_WORK": "Steps of work in one run of `every engagement` or `every rout`, for odds",
    "DELAYED_EVENTS": "Events that `after` has set, and that are still to come",
    "PLAYERS_DELAYED_EVENTS": "Those of them that one player has set, through macros that you allow",
    "ROSTER_BYTES": "Bytes in a roster",
    "RUN_WORK": "Steps of work in a whole run",
    "PASTE_WORK": "Steps of work by one player, or by all guests, in one paste",
    "PLAYERS_CHARACTERS": "Characters printed, said or rolled by one player in one paste",
    "PLAYERS_WORK_IN_A_ROUND": "Steps of work by one player's standing orders in one round",
    "PLAYERS_CHARACTERS_IN_A_ROUND": "Characters printed, said or rolled by them in one round",
    "OUTPUT_CHARACTERS": "Characters printed, said or rolled in one run",
    "PLAYERS_WORK_IN_A_TRIAL": "Steps of work by players' standing orders in one trial for the odds",
    "ROSTER_ROWS": "Rows in a roster",
    "EXPORT_BYTES": "Bytes in a file from Foundry or Roll20",
    "EXPORT_CHARACTERS": "Characters in its rows and chat macros",
    "EXPORT_LINES": "Its names, rows and lines of chat macros",
    "TABLE_REROLLS": "Rolls on an `as foundry` table to find a row",
    "DEADLINE_DAYS": "Days in a deadline",
    "BOT_WORK": "Steps of work in a player's message to the bot",
    "BOT_OUTPUT_CHARACTERS": "Characters printed, said or rolled by it",
    "BOT_COMMANDS_A_MINUTE": "Commands to the bot from one account in a minute",
    "BOT_SECONDS_FOR_ODDS": "Seconds that the bot gives to one question of odds or advice",
    "WEB_REQUESTS_A_MINUTE": "Requests to the table in the browser from one link in a minute",
    "WEB_WRONG_LINKS_A_MINUTE": "Requests with a wrong link in a minute, before the rest are told to wait",
    "WEB_TABS": "Pages open at once with one link",
    "WEB_MESSAGE_BYTES": "Bytes in a request from a player or a spectator",
    "OPEN_LINES": "Drafts of one player, with their lines that were not taken",
    "PLAYERS_STANDING_ORDERS": "Standing orders of one player in one battle",
    "PLAYERS_STANDING_ORDER_WORK": "Steps of work in a standing order of a player",
    "DICE_IN_A_ROLL": "Dice in a roll, counting rerolls and explosions",
    "SIDES": "Sides of a die",
    "REPEATED_ROLLS": "Rolls in `!rr` and `!rrr`",
    "MEN_IN_AN_ARMY": "Men in an army",
    "SUB_UNITS_IN_AN_ARMY": "Sub units in an army, or companies in a group",
    "ROUNDS": "Rounds in a battle",
    "DIGITS_IN_ODDS": "Digits in an outcome, for odds",
    "SUB_UNITS_IN_ODDS": "Sub units in a battle, for odds",
}


def table(heading, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [heading, ["---"] * len(heading), *rows])


def rulings(known):
    return table(["Name", "Ruling", "Why"], ([f"`{name}`", each.text, each.reason] for name, each in known.items()))


def rulings_of(name):
    book = CATALOG.books[name]
    worded = rulings_under(book, figures_in_force(CATALOG, name, ()))
    return rulings({key: worded[key] for key in book.rulings})


def statements():
    def rows(topic):
        verbs = (each for each in CATALOG.verbs.values() if each.topic == topic)
        return ([f"`{each.usage}`", each.summary, f"`{each.example}`", ", ".join(each.books)] for each in verbs)

    heading = ["Statement", "Meaning", "Example", "Only under"]
    return "\n".join(f"## {title}\n\n{table(heading, rows(title))}" for title in TOPICS)


def attributes():
    rows = {}
    for name in CATALOG.books:
        for key, attribute in attributes_under(CATALOG.books[name]).items():
            differs = key in rows and not rows[key][1].startswith(attribute.meaning)
            books = [each for each, book in CATALOG.books.items() if key in attributes_under(book)]
            rows[key] = [
                f"`{key}`",
                f"{rows[key][1]}. In {name}: {attribute.meaning.lower()}"
                if differs
                else rows.get(key, ["", attribute.meaning])[1],
                "all" if len(books) == len(CATALOG.books) else ", ".join(books),
                "yes" if attribute.write else "no",
            ]
    return table(["Attribute", "Meaning", "Rulebook", "Can be set"], rows.values())


def events():
    parts = {}

    def describe(annotation):
        if isinstance(annotation, type) and issubclass(annotation, Struct):
            parts.setdefault(annotation.__name__, annotation)
            return [annotation.__name__]
        return [name for argument in getattr(annotation, "__args__", ()) for name in describe(argument)]

    def fields(struct):
        held = (
            (field.name, dict.fromkeys(describe(field.type)))
            for field in structs.fields(struct)
            if field.name not in Event.__struct_fields__ or not issubclass(struct, Event)
        )
        return ", ".join(f"`{name}`" + "".join(f" ({part})" for part in inner) for name, inner in held)

    rows = sorted([f"`{event.__struct_config__.tag}`", fields(event)] for event in CATALOG.wording)
    described = {}
    while waiting := sorted(parts.keys() - described.keys()):
        described |= {name: fields(parts[name]) for name in waiting}
    tables = table(["Type", "Fields"], rows), table(["Part", "Fields"], sorted(described.items()))
    return "## Events\n\n{}\n## Their parts\n\n{}".format(*tables)


TABLES = {
    "statements": statements,
    "attributes": attributes,
    "commanders": lambda: table(
        ["Attribute", "Meaning", "Can be set"],
        ([f"`{key}`", each.meaning, "yes" if each.write else "no"] for key, each in COMMANDER_ATTRIBUTES.items()),
    ),
    "events": events,
    "references": lambda: table(
        ["Reference", "Meaning"],
        [
            *(
                [f"`@{head}.{name}`", meaning]
                for head, names in GAME_REFERENCES.items()
                for name, meaning in names.items()
            ),
            ["`@last`", "The total of the last chat roll"],
        ],
    ),
    "library": lambda: table(
        ["Import", "Macro", "Does"],
        ([f"`{home}`", f"`{signature(macro)}`", library.comment_on(macro)] for home, macro in library.macros(CATALOG)),
    ),
    "functions": lambda: table(
        ["Function", "Gives"], ([f"`{each.usage}`", each.summary] for each in FUNCTIONS.values())
    ),
    "limits": lambda: table(
        ["What", "At most"], ([LIMITS[name], f"{value:,}"] for name, value in vars(limits).items() if name.isupper())
    ),
    "field rulings": lambda: rulings(FIELD_RULINGS),
    "dragons rulings": lambda: rulings_of("dragons"),
    "warsystems rulings": lambda: rulings_of("warsystems"),
}
