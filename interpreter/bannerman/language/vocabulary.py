"""The one table of statements. Help, completion, pastes and docs/statements.md are drawn from it."""

import re
from enum import Flag, auto

from msgspec import Struct


class Trait(Flag):
    NONE = 0
    WHILE_PAUSED = auto()
    """It leaves the armies alone, so it may run while a battle waits for an answer."""
    NEEDS_TRUST = auto()
    """A paste may use it only with --trust."""
    STANDS_ALONE = auto()
    """It cannot be inside a block, a macro or an imported file."""
    PLAYS = auto()
    """It plays the fighting on, really or for the odds, so a standing order cannot give it."""
    SECRET = auto()
    """Its text must not reach the players."""


class Verb(Struct, frozen=True):
    key: str
    """The `verb` of its statements."""
    usage: str
    summary: str
    example: str
    traits: Trait = Trait.NONE
    book: str = ""
    """The only rulebook that has it, if there is only one."""
    aliases: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        """The keywords that it starts with."""
        found = re.match(r"[a-z]+(?: [a-z]+\b)?", self.usage.removeprefix("/"))
        return found[0] if found else ""


PAUSED, TRUST, ALONE = Trait.WHILE_PAUSED, Trait.NEEDS_TRUST, Trait.STANDS_ALONE
PLAYS, SECRET = Trait.PLAYS, Trait.SECRET

HIDDEN_ROLLS = ("gmr", "gmroll", "gr", "br", "broll", "blindroll", "sr", "selfroll")
WHISPERS = ("w", "whisper", "gm")

# fmt: off
GROUPS = {
    "Muster": (
        Verb("rules", "rules BOOK", "Choose dragons or warsystems, before the first army",
             "rules dragons"),
        Verb("commander", "commander NAME: TRAITS", "Declare a commander and their modifiers",
             "commander Robb: int +2, str +1, deception -1, family Stark, military", book="dragons"),
        Verb("army", "army NAME: ITEMS", "Raise an army",
             "army Stark: 3000 men, 2 mages"),
        Verb("unit", "unit NAME joins ARMY: ITEMS", "Add troops under their own name, or move a unit",
             "unit Outriders joins Stark: 1000 men"),
        Verb("split", "unit NAME from FORMATION: ITEMS", "Take troops out of a formation, as a unit",
             "unit Rearguard from Stark: 1000 men"),
        Verb("merge", "merge FORMATION into FORMATION", "Put troops back together",
             "merge Vanguard into Stark"),
        Verb("dragon", "dragon NAME joins ARMY: ITEMS", "Add a dragon and its rider",
             "dragon Vhagar joins Stark: rider Visenya, age 60, bonded 10, veteran", book="dragons"),
    ),
    "Battle": (
        Verb("deploy", "deploy A vs B", "Open a battle; in one, pair two free sub units",
             'deploy Stark vs Lannister at "Green Fork"'),
        Verb("reinforce", "deploy UNIT to FRIEND", "Send a spare sub unit to fight beside a friend",
             "deploy Stark.3 to Stark.1"),
        Verb("reserve", "reserve UNIT", "Hold a spare sub unit back",
             "reserve Stark.3"),
        Verb("flank", "flank ENEMY with UNIT", "Strike an end of the enemy line with a spare sub unit",
             "flank Lannister.1 with Stark.3"),
        Verb("dragon attack", "dragon attack ENEMY with DRAGON", "Name a dragon's target",
             "dragon attack Lannister.1 with Balerion", book="dragons"),
        Verb("dragon hold", "dragon hold DRAGON", "Keep a dragon out of the fighting",
             "dragon hold Balerion", book="dragons"),
        Verb("round", "round", "Fight one round with the orders given",
             "round", PLAYS),
        Verb("fight", "fight", "Fight to the end; the captain directs whatever has no order",
             "fight", PLAYS),
        Verb("retreat", "retreat FORMATION", "Leave the field without a roll",
             "retreat Stark.1"),
        Verb("withdraw", "withdraw FORMATION", "Roll to break off without a penalty, after dealing damage",
             "withdraw Stark", book="dragons"),
        Verb("surrender", "surrender FORMATION", "Lay down arms",
             "surrender Lannister"),
        Verb("when", "when CONDITION: STATEMENT", "Give a standing order, which fires once",
             "when @Stark.1.men < 50: retreat Stark.1"),
        Verb("when clear", "when clear", "Cancel every standing order",
             "when clear", TRUST),
        Verb("orders", "orders ARMY: CHOICES", "Set overturn first, ask or never, and flee always, ask or never",
             "orders Stark: overturn ask, flee never", book="dragons"),
        Verb("use", "use WHAT", "Answer a pause: overturn with specialists, mages or a scorpion",
             "use mages", PAUSED | PLAYS, "dragons"),
        Verb("flee", "flee", "Answer a pause: the dragon tries to flee its duel",
             "flee", PAUSED | PLAYS, "dragons"),
        Verb("pass", "pass", "Answer a pause: let the roll stand, or fight on",
             "pass", PAUSED | PLAYS, "dragons"),
        Verb("duel", "duel DRAGON vs DRAGON", "Set dragon against dragon, outside a battle",
             "duel Balerion vs Meraxes", PLAYS, "dragons"),
        Verb("tactic", "tactic FORMATION NAME", "Choose a tactic, secret until a clash uses it",
             "tactic Stark.1 wedge", SECRET, "warsystems"),
        Verb("hide", "hide FORMATION", "Lie hidden until the next clash",
             "hide Stark.1", SECRET, "warsystems"),
        Verb("clash", "clash GROUP vs GROUP", "Make one roll between two groups",
             "clash Stark.1 vs Lannister.1 in woods", PLAYS, "warsystems"),
        Verb("enlist", "enlist FORMATION into ARMY", "Roll to win over troops that surrendered",
             "enlist Lannister into Stark", book="dragons"),
        Verb("advance", "advance COUNT weeks", "Let weeks or real days pass",
             "advance 2 weeks"),
        Verb("rest", "rest FORMATION", "Cure fatigue, and make routed groups ready",
             "rest Stark", book="warsystems"),
    ),
    "Game master": (
        Verb("status", "status NAME", "Show the armies and the battle, or one formation",
             "status Stark", PAUSED),
        Verb("log", "log NUMBER", "List the battles, or show one again",
             "log", PAUSED),
        Verb("help", "help WORD", "List the statements, or explain one",
             "help flank", PAUSED),
        Verb("odds", "odds", "Chances of the open battle, of A vs B, or if { ORDERS } were given",
             "odds if { reserve Stark.3 }", PAUSED | PLAYS),
        Verb("odds formula", "odds FORMULA", "Chances of a formula or a condition",
             "odds 1d20 + 1 > 15", PAUSED),
        Verb("advise", "advise ARMY", "Rank an army's orders for the coming round",
             "advise Stark", PAUSED | PLAYS),
        Verb("dice", "dice FACES", "Enter faces thrown at the table; dice clear empties them",
             "dice 20, 3, 15", PAUSED | TRUST | SECRET),
        Verb("seed", "seed VALUE", "Make the dice repeatable",
             "seed 7", PAUSED | TRUST | SECRET),
        Verb("set", "set NAME.ATTRIBUTE = VALUE", "Override anything, visibly",
             'set Stark.1.men = 900 "a hard winter"', TRUST),
        Verb("rule", "rule NAME", "List the rulebook's rulings and figures, or explain one",
             "rule", PAUSED),
        Verb("house rule", "rule NAME = VALUE", "Change a ruling or a figure",
             "rule rounds = 6", TRUST),
        Verb("race", "race NAME: DICE", "Add or change a race: its die, and its die in a terrain",
             "race orc: 1d4, hills 1d8", TRUST, "warsystems"),
        Verb("undo", "undo", "Take back the last statement that changed the game or threw dice",
             "undo", PAUSED | TRUST | ALONE),
        Verb("redo", "redo", "Put back what undo took",
             "redo", PAUSED | TRUST | ALONE),
        Verb("seal", "seal", "Publish the hash of a fresh secret for the coming dice",
             "seal", PAUSED | TRUST | ALONE),
        Verb("stir", 'stir "WORDS"', "Mix a player's words into the sealed secret",
             'stir "winter is coming"', PAUSED | ALONE),
        Verb("reveal", "reveal", "Disclose the sealed secret, so that players can verify the dice",
             "reveal", PAUSED | TRUST | ALONE),
        Verb("dialect", "dialect NAME", "Read dice as foundry, roll20 or avrae does",
             "dialect roll20", PAUSED),
        Verb("answer", 'answer "PROMPT=VALUE"', "Answer a Roll20 query, as --answer does",
             'answer "Bonus=3"', PAUSED | TRUST | ALONE),
        Verb("save", "save FILE", "At the prompt: write what was played as a script",
             "save green-fork.war", PAUSED | TRUST | ALONE),
        Verb("export", "export FORMAT FILE", "At the prompt: write the last battle's report",
             "export html green-fork.html", PAUSED | TRUST | ALONE),
    ),
    "Values and macros": (
        Verb("let", "let NAME = VALUE", "Set a variable, read as @NAME",
             "let levy = 2d6 * 100", PAUSED | SECRET),
        Verb("print", "print VALUE", "Show a value on a line by itself",
             "print @Stark.men", PAUSED),
        Verb("assert", "assert CONDITION", "Stop with an error unless it holds",
             "assert @Stark.men > 0", PAUSED),
        Verb("if", "if CONDITION { … } else { … }", "Choose what to do",
             'if @Stark.status == fighting { print "to arms" }', PAUSED),
        Verb("repeat", "repeat COUNT { … }", "Do something several times",
             "repeat 2 { /r 1d20 }", PAUSED),
        Verb("while", "while CONDITION { … }", "Do something for as long as a condition holds",
             "while @battle.winner == none { round }", PAUSED),
        Verb("for", "for NAME in FORMATION { … }", "Visit each sub unit",
             "for u in Stark { print @u.men }", PAUSED),
        Verb("macro", "macro NAME(PARAMETERS) { … }", "Define a macro",
             "macro volley(bonus = 0) { /r 2d6 + @bonus }", PAUSED),
        Verb("call", "/NAME ARGUMENTS", "Call a macro; also /macro NAME and /m NAME",
             "/volley 2", PAUSED, aliases=("m",)),
        Verb("import", 'import "FILE"', "Run another script, or one from the library by its name",
             "import skirmish", PAUSED),
    ),
    "Chat": (
        Verb("roll", "/roll FORMULA", "Roll dice; /gmr hides the roll, and !r is Avrae's",
             "/r 1d20 + 5 # charge", PAUSED, aliases=("r", "pr", "publicroll", *HIDDEN_ROLLS)),
        Verb("say", "/say TEXT", "Speak, with [[dice]] rolled; /em acts, and /w NAME whispers",
             "/em The wheat burns for [[2d6]] miles", PAUSED,
             aliases=("ic", "ooc", "em", "emote", "me", "desc", *WHISPERS)),
        Verb("hash call", "#NAME", "Call a macro, in the roll20 dialect; elsewhere a comment",
             "#volley", PAUSED),
    ),
}
# fmt: on

KEYWORDS = {
    "adv": "Throw the d20 twice, and keep the higher",
    "age": "The dragon's age in years",
    "always": "Try whenever it is allowed",
    "and": "Add an ally, or another condition",
    "ask": "Pause and ask each time",
    "at": "Name the place",
    "bonded": "Years with this rider",
    "by": "Name the leader",
    "clear": "Empty the entered faces",
    "deception": "The modifier for withdrawing, like +1",
    "dis": "Throw the d20 twice, and keep the lower",
    "else": "What to do otherwise",
    "family": "A family, which brings its specialists",
    "first": "Spend each at the first chance",
    "flee": "Whether its dragons try to flee duels",
    "from": "Take the troops out of a formation",
    "if": "Suppose some orders, or test a condition",
    "in": "Name the terrain, or the formation",
    "int": "The modifier for fighting, like +2",
    "into": "Name where the troops go",
    "joins": "Name its army",
    "kills": "Dragons that it has beaten",
    "led": "led by a commander",
    "level": "The level of these troops",
    "mages": "Overturn the roll with the mages",
    "military": "Of a military family: +1 in battle",
    "never": "Never do it",
    "not": "The opposite of a condition",
    "or": "Either condition will do",
    "overturn": "When it uses specialists, mages and scorpions",
    "rider": "Name the rider",
    "scorpion": "Overturn the roll with a scorpion",
    "specialists": "Overturn the roll with a family's specialists",
    "str": "The modifier for escaping, like +1",
    "to": "Name the friend to reinforce",
    "veteran": "It has seen battle",
    "vs": "Name the enemy",
    "with": "Name who does it",
}
"""What the words inside a statement are for."""

VERBS = {verb.key: verb for group in GROUPS.values() for verb in group}
FIRST_WORDS = sorted({word.split()[0] for verb in VERBS.values() for word in (verb.words, *verb.aliases) if word})
ORDER_WORDS = frozenset(verb.words.split()[0] for group in ("Muster", "Battle") for verb in GROUPS[group])
"""The words that start an order even in the middle of chat."""


def lookup(words: str) -> list[Verb]:
    """The verbs that start with these keywords."""
    exact = [verb for verb in VERBS.values() if words and words in (verb.words, verb.key, *verb.aliases)]
    return exact + [verb for verb in VERBS.values() if words and verb.words.startswith(f"{words} ")]
