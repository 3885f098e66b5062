"""XREAD and XREADGROUP with BLOCK, over the wire."""

import select
import unittest

from support.resp import Error
from support.servers import Scoria, wait_until


class StreamBlockingTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--fsync", "everysec"))
        self.writer = self.enterContext(self.server.client())
        self.writer("XADD", "s", 1, "f", "old")
        self.writer("XGROUP", "CREATE", "s", "g", "$")

    def blocked_consumer(self, name, *options):
        """A consumer is created by the same commit that puts it in the queue."""
        client = self.enterContext(self.server.client())
        client.send("XREADGROUP", "GROUP", "g", name, "BLOCK", 0, *options, "STREAMS", "s", ">")
        consumers = ["XINFO", "CONSUMERS", "s", "g"]
        wait_until(lambda: any(row[1] == name.encode() for row in self.writer(*consumers)))
        return client

    def test_dollar_means_what_is_added_after_the_command_arrives(self):
        reader = self.enterContext(self.server.client())
        reader.send("XREAD", "BLOCK", 0, "STREAMS", "missing", "s", "$", "$")
        # Entries keep coming, since nothing shows when the reader has begun to wait.
        wait_until(lambda: self.writer("XADD", "s", "*", "f", "new") and self.has_reply(reader))
        [[key, [[_, fields]]]] = reader.read()
        self.assertEqual((key, fields), (b"s", [b"f", b"new"]))

    def has_reply(self, client):
        return bool(select.select([client.socket], [], [], 0)[0])

    def test_consumers_are_served_in_order_of_arrival(self):
        consumers = [self.blocked_consumer(name) for name in ("ann", "bob")]
        for number, consumer in enumerate(consumers, 2):
            self.writer("XADD", "s", number, "f", "v")
            self.assertEqual(consumer.read(), [[b"s", [[b"%d-0" % number, [b"f", b"v"]]]]])

    def test_deleting_the_key_ends_the_wait_with_an_error(self):
        ann = self.blocked_consumer("ann")
        self.writer("DEL", "s")
        text = "NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option"
        self.assertEqual(ann.read(), Error(text))

    def test_claim_wakes_when_an_entry_has_been_idle_for_long_enough(self):
        self.blocked_consumer("ann")
        bob = self.blocked_consumer("bob", "CLAIM", 50)
        self.writer("XADD", "s", 2, "f", "v")
        [[_, [[entry_id, _, idle, deliveries]]]] = bob.read()
        self.assertEqual((entry_id, deliveries), (b"2-0", 1))
        self.assertGreaterEqual(idle, 50)


if __name__ == "__main__":
    unittest.main()
