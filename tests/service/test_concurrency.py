"""One campaign, used from several threads and processes."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bannerman import CampaignError, ScriptError, Session
from bannerman.storage import campaign_file
from helpers import COMMAND, of_type

BATTLE = "let n = 0; army A 3000; army B 2000; deploy A vs B"


@pytest.fixture(params=["memory", "file"])
def session(request, tmp_path):
    with Session(1, campaign=tmp_path / "war" if request.param == "file" else None) as opened:
        opened.run(BATTLE)
        yield opened


def test_threads_lose_no_write_and_keep_none_that_failed(session):
    def work(_):
        for _ in range(25):
            session.run("let n = @n + 1")
            with pytest.raises(ScriptError):
                session.run("if true { let n = @n + 1000; assert false }")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert session.evaluate("@n") == 100


def test_processes_lose_no_write(tmp_path):
    with Session(campaign=tmp_path / "war") as session:
        session.run("let n = 0")
        (tmp_path / "add.war").write_text("let n = @n + 1\n" * 20)
        command = [*COMMAND, "run", "--campaign", tmp_path / "war", tmp_path / "add.war"]
        processes = [subprocess.Popen(command) for _ in range(4)]
        for _ in range(20):
            session.run("let n = @n + 1")
        assert [process.wait() for process in processes] == [0] * 4
        assert session.evaluate("@n") == 100


def while_sampling(session, action, times=1):
    """Do something in another thread in the middle of the odds. It would wait for ever if they held the campaign."""
    done = []

    def progress(words):
        if len(done) < times and words is None:
            done.append(threading.Thread(target=action, daemon=True))
            done[-1].start()
            done[-1].join(20)
            assert not done[-1].is_alive()

    session.front_end.progress = progress
    return done


def test_odds_answer_for_the_moment_they_were_asked(session):
    done = while_sampling(session, lambda: session.run("retreat A"))
    with ThreadPoolExecutor(1) as pool:
        (odds,) = pool.submit(session.run, "odds").result()
    assert done and odds.win > 0.7
    assert session.evaluate("@battle.winner") == "B"


def test_a_run_that_was_overtaken_during_its_odds_starts_again(session):
    done = while_sampling(session, lambda: session.run("let n = @n + 10"))
    events = session.run("let n = @n + 1; odds; let n = @n * 2; round")
    assert done and session.evaluate("@n") == 22
    assert len(of_type(events, "RoundBegan")) == len(of_type(session.log(), "RoundBegan")) == 1


def test_another_program_can_write_during_the_odds(tmp_path):
    with Session(campaign=tmp_path / "war") as one, Session(campaign=tmp_path / "war") as other:
        one.run(BATTLE)
        done = while_sampling(one, lambda: other.run("let n = 5"))
        one.run("odds")
        assert done and one.evaluate("@n") == 5


def test_workers_can_be_started_from_any_thread():
    session = Session(1)
    session.front_end.workers = 2
    with ThreadPoolExecutor(1) as pool:
        events = pool.submit(session.run, "army A 12000; army B 12000; odds A vs B").result()
    assert 0.4 < events[-1].win < 0.55


def test_a_writer_that_waits_too_long_is_told_why(tmp_path, monkeypatch):
    monkeypatch.setattr(campaign_file, "_SECONDS_TO_WAIT", 0.05)
    with Session(campaign=tmp_path / "war") as one, Session(campaign=tmp_path / "war") as other:
        one.run("let n = 1")
        with pytest.raises(CampaignError, match="another program"):
            one.transact(lambda run: other.run("let n = 100"))
        assert other.evaluate("@n") == 1
