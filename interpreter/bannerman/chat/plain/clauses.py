"""Cutting a line's words into clauses, and telling which are conditions and which are talk."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bannerman.chat.plain.lexicon import Lexicon
from bannerman.chat.plain.troops import OWN
from bannerman.language.plain import HEDGE, LIST, NAMES, NO_WORD, Clause, Word

_LINKS = ("COMMA", "AND", "REMARK", "RETRACT", "IF", "STOP")


def clauses_of(words: Sequence[Word], lexicon: Lexicon) -> Iterator[Clause]:
    """Yield the clauses of a line. The first of each sentence follows a STOP."""
    start = 0
    for end, word in enumerate([*words, Word("STOP")]):
        if word.kind == "STOP":
            sentence = _split_sentence(list(_with_ifs(words[start:end], lexicon)), lexicon)
            _mark_talk(sentence, is_question="?" in word.text)
            _mark_cancelled(sentence)
            yield from _join_fragments([each for each in sentence if each.content or each.follows("RETRACT")])
            start = end + 1


def _with_ifs(words: Sequence[Word], lexicon: Lexicon) -> Iterator[Word]:
    """Put an "if" before each condition that has none. The "if" of a standing choice becomes a deed."""
    is_a_choice = any(word.value in lexicon.lists["occasions"] for word in words)
    is_open = False
    for place, (last, word) in enumerate(pairwise([Word("STOP"), *words])):
        ahead = [each.kind for each in words[place + 1 : place + 4]]
        is_a_bound = "NUMBER" in ahead and (word.kind == "COMPARISON" or (word.text == "at" and "MEASURE" in ahead))
        is_inverted = word.text == "should" and last.kind in _LINKS and ahead[:1] == ["NOUN"]
        if is_inverted or (is_a_bound and last.kind != "BE" and not is_open):
            is_open = True
            yield Word("IF")
        is_open = word.kind == "IF" or (is_open and word.kind not in _LINKS)
        yield Word("DEED", "if", word.text) if word.kind == "IF" and is_a_choice else word


def _split_sentence(words: list[Word], lexicon: Lexicon) -> list[Clause]:
    """Split at each joining word, and where a comma was left out, as in "scouts hide wardens wedge"."""
    found, has_deed, has_troops, has_number = [Clause([Word("STOP")])], False, False, False
    for word, following in pairwise([*words, NO_WORD]):
        clause = found[-1]
        last = clause.words[-1] if clause.words else NO_WORD
        opens = word.text in lexicon.lists["opens_a_clause"]
        is_a_subject = word.value == OWN and lexicon.is_strong(following) and last.kind != "PREPOSITION"
        if clause.follows("IF") and has_number:
            word = Word("FILLER") if word.text in lexicon.lists["ends_a_condition"] else word
            is_new = word.kind not in ("MEASURE", "OR_LESS", "FILLER", "DOUBT", "NUMBER")
        elif clause.follows("IF"):
            is_new = opens or is_a_subject or (lexicon.is_strong(word) and following.value == OWN and not last.parts)
        else:
            is_new = has_deed and (opens or (has_troops and is_a_subject))
        if clause.words and (is_new or word.kind in _LINKS):
            found.append(Clause())
            has_deed = has_troops = has_number = False
        (found[-1].links if word.kind in _LINKS else found[-1].words).append(word)
        has_deed |= lexicon.is_strong(word) or (word.value == "attack" and following.kind == "NOUN")
        has_troops |= word.value == OWN and bool(word.part(*NAMES))
        has_number |= word.kind == "NUMBER"
    return found


def _mark_talk(sentence: list[Clause], *, is_question: bool) -> None:
    """Mark the clauses that ask, suppose, describe or remark, and so give no order."""
    is_request = any(word.value == "request" for clause in sentence for word in clause.words)
    last_comma = max((place for place, each in enumerate(sentence) if each.follows("COMMA") and each.words), default=0)
    is_supposed = is_a_remark = False
    for place, clause in enumerate(sentence):
        kinds = [word.kind for word in clause.content]
        is_asked = (is_question and place >= last_comma) or kinds[:2] in (["AUXILIARY", "NOUN"], ["BE", "NOUN"])
        is_supposed |= "SUPPOSE" in kinds
        # A remark reaches across "and", as far as the next comma.
        is_a_remark = clause.follows("REMARK") or (is_a_remark and not clause.follows("COMMA"))
        describes = any(kind == "BE" and after in ("UNKNOWN", "") for kind, after in pairwise([*kinds, ""]))
        clause.is_talk = is_supposed or is_a_remark or describes or ((is_asked or "TALK" in kinds) and not is_request)


def _mark_cancelled(sentence: list[Clause]) -> None:
    """Carry "cancel" over to the order that it quotes, as in "cancel: retreat North 1" and "undo that flank"."""
    is_quoted = False
    for last, clause in pairwise([Clause(), *sentence]):
        is_pointed_at = any(
            link.value == "cancel" and link.text.endswith(("that", "this")) for link in clause.links[-1:]
        )
        is_opened = clause.follows("IF") or any(link.text == ":" for link in clause.links)
        is_quoted |= is_opened and last.deeds == {"cancel"} and not last.has("NOUN")
        if (is_quoted and not clause.follows("IF")) or (is_pointed_at and clause.deeds and not clause.has("NOUN")):
            clause.words.append(Word("DEED", "cancel"))


def _join_fragments(sentence: list[Clause]) -> list[Clause]:
    """Join names to the clause that they belong to, and give a clause the condition that follows it."""
    joined: list[Clause] = []
    for clause, following in pairwise([*sentence, Clause()]):
        last = joined[-1] if joined else Clause()
        is_last = not following.words or (following.follows("AND") and not clause.follows("AND"))
        if clause.follows("IF") and last.words and (is_last or (last.deeds and not clause.follows("COMMA", "AND"))):
            # Two conditions make one that cannot be read.
            last.condition = Clause() if last.condition else clause
        elif _leads_into(clause, following):
            following.links, following.words = clause.links, [*clause.words, LIST, *following.words]
        elif clause.only_names and last.words and not last.is_talk and not clause.follows("RETRACT"):
            buts = [Word("DOUBT", "", "but") for link in clause.links if link.text == "but"]
            last.words += [*buts, LIST if clause.follows("AND") else HEDGE, *clause.words]
        else:
            joined.append(clause)
    return joined


def _leads_into(clause: Clause, following: Clause) -> bool:
    """Return whether it names troops for the next clause, as in "keep Tully and Vanguard in reserve"."""
    content, (first, verb, *_) = clause.content, (*following.content, NO_WORD, NO_WORD)
    if not (content and content[-1].value == OWN and first.kind) or following.follows("IF", "REMARK", "RETRACT"):
        return False
    is_listed = following.follows("AND") or (following.only_names and all(link.text != ":" for link in following.links))
    if first.value == OWN and first.part(*NAMES) and is_listed:
        is_begun = [word.value for word in content[:-1]] in (["move"], ["hold"]) and not verb.text.endswith("s")
        return clause.only_names or is_begun
    return clause.only_names and not clause.follows("AND") and not (first.value == OWN and first.part(*NAMES))
