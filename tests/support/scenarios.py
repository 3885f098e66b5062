"""Runs a scenario with several connections against scoria and Redis, and compares what it saw."""

import unittest

from support.resp import Aggregate, Status
from support.servers import Redis, Scoria, needs_redis, wait_until


def blocked_clients(client):
    info = client("INFO", "clients")
    return int(getattr(info, "text", info).split(b"blocked_clients:")[1].split()[0])


def pending(client):
    """All that the client has been sent so far."""
    client.send("PING", "fence")
    frames = []
    while (frame := client.read()) not in (b"fence", [b"pong", b"fence"]):
        frames.append(frame)
    return frames


class Stage:
    """One run of a scenario. `main` is a connection that is always there."""

    def __init__(self, server, protocol):
        self.server = server
        self.protocol = protocol
        self.main = self.client()

    def client(self):
        return self.server.client(self.protocol)

    def block(self, *words):
        """A new connection, once it is blocked in the command. `id` is its client id."""
        before = blocked_clients(self.main)
        client = self.client()
        client.id = client("CLIENT", "ID")
        client.send(*words)
        self.await_blocked(before + 1)
        return client

    def await_blocked(self, count):
        wait_until(lambda: blocked_clients(self.main) == count, 10)

    def run(self, *lines):
        return [self.main(*line.split()) for line in lines]


@needs_redis
class ScenarioTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.servers = [cls.enterClassContext(s) for s in (Scoria("--threads", 2), Redis())]

    def play(self, scenario, server, protocol):
        stage = Stage(server, protocol)
        stage.main("CLIENT", "KILL", "SKIPME", "yes", "TYPE", "normal")
        stage.main("CLIENT", "KILL", "TYPE", "pubsub")
        stage.await_blocked(0)
        stage.main("CONFIG", "SET", "notify-keyspace-events", "")
        self.assertEqual(stage.main("FLUSHALL"), Status("OK"))
        return list(scenario(stage))


def like_redis(scenario):
    """Makes a test of a generator that takes a Stage and yields what it sees."""

    def test(self):
        for protocol in (2, 3):
            ours, theirs = (self.play(scenario, server, protocol) for server in self.servers)
            self.assertEqual(len(ours), len(theirs))
            for step, (got, expected) in enumerate(zip(ours, theirs)):
                self.assertEqual(got, expected, f"RESP{protocol}, step {step}")

    return test


def items(frame):
    return frame.items if isinstance(frame, Aggregate) else frame
