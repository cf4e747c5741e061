"""How much a clause that was not understood looks like an order. Each test counts the words that are not known."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import dropwhile

from bannerman.chat.plain.clauses import IN_A_NOUN, Piece
from bannerman.chat.plain.lexicon import NAMES, Lexicon
from bannerman.language.plain import Word

UNCHECKABLE = "it has a condition that cannot be checked"
BESIDE = "the words beside it may change it"
UNDECIDED = "it does not sound decided"


class Likeness(IntEnum):
    TALK = 0
    AFTERTHOUGHT = 1
    """It is talk by itself, but it may change an order beside it."""
    REMARK = 2
    """It is about the speaker's troops, and may be an order unless they are given one beside it."""
    FAINT = 3
    FIRM = 4
    """Even a guest is asked about it."""


def likeness(piece: Piece, *, names_own_troops: bool, by_a_leaders_name: bool, among_talk: bool) -> Likeness:
    if piece.has("TALK") or "not" in piece.deeds:
        return _when_stepping_back(piece, names_own_troops)
    unknown, deeds = piece.count("UNKNOWN"), piece.deeds - {"if"}
    is_pressing = bool(piece.strong_deeds - {"ready"} or "back" in deeds)
    has_actor = piece.has("WE", "ALL", *NAMES)
    if among_talk and (unknown or "if" in piece.deeds):
        return Likeness.AFTERTHOUGHT if is_pressing and unknown < 3 else Likeness.TALK
    if is_pressing and has_actor and unknown < 2:
        return Likeness.FIRM
    if names_own_troops:
        opens_like_one = piece.words[0].kind in (*IN_A_NOUN, "DEED")
        if deeds and unknown < 2 + opens_like_one + is_pressing:
            return Likeness.FAINT if is_pressing or piece.condition or not unknown else Likeness.REMARK
        names_several = sum(map(piece.count, NAMES)) > 1
        if unknown < 2 + (piece.words[0].kind == "NAME") and (names_several or not by_a_leaders_name):
            return Likeness.REMARK
    if (is_pressing and unknown < 1 + bool(piece.strong_deeds) + has_actor) or (deeds == {"attack"} and not unknown):
        return Likeness.FAINT
    is_bare_hold = [word.text for word in piece.words] == ["hold"]
    if is_bare_hold or (deeds & {"move", "attack"} and piece.has("PLACE") and unknown < 2):
        return Likeness.FAINT
    is_about_an_order = (deeds - {"move", "hold"} and not unknown) or (is_pressing and unknown < 3)
    return Likeness.AFTERTHOUGHT if is_about_an_order else Likeness.TALK


def _when_stepping_back(piece: Piece, names_own_troops: bool) -> Likeness:
    """ "Don't retreat North 1" may be meant to cancel, and "flank with whoever you like" starts as an order."""
    opening = piece.before("TALK")
    deeds = [word for word in opening.words if word.kind == "DEED" and word.value != "move"]
    is_a_denial = bool(deeds) and deeds[0].value == "not" and deeds[0] is not opening.words[0] and piece.has(*NAMES)
    # "Caraxes, get Lannister 1, not 2" has its troops and its target before the "not".
    is_a_denial = is_a_denial and sum(word.kind == "NAME" for word in piece.words[: piece.words.index(deeds[0])]) < 2
    if any(word.text.partition(" ")[0].endswith("ing") for word in piece.words[:1]):
        return Likeness.TALK
    is_aimed = opening.strong_deeds - {"ready"} or (
        opening.deeds - {"if", "not"} and names_own_troops and opening.has(*NAMES)
    )
    is_clear = piece.count("UNKNOWN") < 3 and not opening.has("UNKNOWN")
    return Likeness.FAINT if is_aimed and is_clear and not is_a_denial else Likeness.TALK


def hedge(piece: Piece) -> str:
    """Why it casts doubt on an order in the same sentence, if it does."""
    if piece.condition or piece.deeds & {"if", "unless"} or piece.has("MEASURE", "COMPARISON", "OR_LESS"):
        return UNCHECKABLE
    is_about_the_order = not piece.has("UNKNOWN") or bool(piece.strong_deeds)
    steps_back = piece.has("DOUBT") or (is_about_the_order and (piece.has("TALK") or "not" in piece.deeds))
    if steps_back:
        return UNDECIDED
    return "it has a number that was not understood" if is_about_the_order and piece.has("NUMBER") else ""


def is_a_fragment(words: Sequence[Word], lexicon: Lexicon, *, names_own_troops: bool) -> bool:
    """Whether a sentence with no order of its own may be part of the one beside it: "next round", "North 1 too"."""
    meaningful = [word for word in words if word.kind not in ("FILLER", "COMMA", "STOP", "AND")]
    if not meaningful:
        return False
    if any(word.kind == "TALK" for word in meaningful):
        # As in "Last round:"
        return len(meaningful) == 1 and words[-1].text == ":"
    unknown = sum(word.kind == "UNKNOWN" for word in meaningful)
    if words[0].text.partition(" ")[0] in lexicon.continues:
        return unknown < min(3, len(meaningful))
    qualifies = any(word.kind in ("DOUBT", "NUMBER", "PLACE") or word.value == "not" for word in meaningful)
    return not unknown and (qualifies or (names_own_troops and words[-1].text != ":"))


def is_safe_to_guess_at(piece: Piece) -> bool:
    """A guess passes over what it does not know. That must be no number, no condition and no "never"."""
    before_the_deed = dropwhile(lambda word: word.kind != "DEED", reversed(piece.words))
    may_be_negated = any(word.kind == "UNKNOWN" for word in before_the_deed)
    has_unread_condition = "if" in piece.deeds or (bool(piece.condition) and piece.has("UNKNOWN", "DOUBT"))
    return not (may_be_negated or has_unread_condition or piece.count("NUMBER"))
