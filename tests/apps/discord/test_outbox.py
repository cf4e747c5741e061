from bannerman.apps.discord.records import Message, Post, Records
from bannerman.storage.rows import Overlay


class CountedRows(Overlay):
    posts_read = 0

    def fetch(self, kind, key):
        self.posts_read += kind == "bot/outbox"
        return super().fetch(kind, key)

    def scan(self, kind):
        found = super().scan(kind)
        self.posts_read += len(found) * (kind == "bot/outbox")
        return found


def queued(*posts):
    records = Records(rows := CountedRows())
    for post in posts:
        records.queue(post)
    records.save()
    return rows


def send_all(rows, *, public_too):
    while post := (records := Records(rows)).outbox.next_to_send(public_too=public_too):
        records.outbox.remove(post)
        records.save()
        yield post.message.text


def test_talk_waits_behind_news_and_a_shut_channel_holds_up_no_direct_message():
    posts = [
        Post(Message("roll"), is_talk=True),
        Post(Message("whisper"), account=7, is_talk=True),
        Post(Message("round 1")),
        Post(Message("call"), account=7),
        Post(Message("round 2")),
    ]
    assert list(send_all(queued(*posts), public_too=True)) == ["round 1", "call", "round 2", "roll", "whisper"]
    rows = queued(*posts)
    assert list(send_all(rows, public_too=False)) == ["call", "whisper"]
    assert list(send_all(rows, public_too=True)) == ["round 1", "round 2", "roll"]


def test_the_next_post_is_found_without_reading_the_rest():
    rows = queued(*(Post(Message(str(number))) for number in range(500)))
    rows.posts_read = 0
    assert Records(rows).outbox.next_to_send(public_too=True).message.text == "0"
    assert rows.posts_read == 1


def test_a_post_that_is_removed_twice_takes_no_other_with_it():
    outbox = Records(queued(Post(Message("first")), Post(Message("second")))).outbox
    first = outbox.next_to_send(public_too=True)
    outbox.remove(first)
    outbox.remove(first)
    assert outbox.next_to_send(public_too=True).message.text == "second"
