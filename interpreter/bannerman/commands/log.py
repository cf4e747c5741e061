"""`log`: the battles that have been fought."""

from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.event import Listing
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.tables import shelf
from bannerman.text.english import counted, listed


def battle_list(run: Interpreter, how_to_read_one: str) -> Listing:
    rows = [
        [
            str(number),
            f"week {battle.week}",
            f"{listed(battle.sides[0])} vs {listed(battle.sides[1])}" + (f" at {battle.place}" if battle.place else ""),
            battle.result + (f", {counted(battle.rounds, 'round')}" if battle.rounds else ""),
        ]
        for number, battle in sorted(shelf(run.state.battles).load_all().items())
    ]
    return Listing("Battles", rows, how_to_read_one if rows else "None has been fought yet.")


def check_battle_number(run: Interpreter, number: int) -> None:
    fought = run.state.now.battle.number if run.state.now.battle else 0
    if not 1 <= number <= fought:
        raise Refusal(f"there is no battle {number}", f"the log has {counted(fought, 'battle')}")


@verb("log")
def log(run: Interpreter, statement: st.Valued) -> None:
    if not statement.values:
        listing = battle_list(run, "log NUMBER shows one again.")
        run.work += len(listing.rows)
        run.report(listing)
        return
    if run.depth or not run.journal:
        raise Mistake("log with a number must stand by itself", "take it out of the block or macro")
    number = run.whole(statement.values[0], "the number of a battle")
    check_battle_number(run, number)
    run.game.events.extend(run.journal.battle(number))
