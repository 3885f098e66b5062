"""A test case that runs scoria beside real Redis, and helpers that read their reports."""

import shlex
import unittest

from support.resp import Aggregate, Error
from support.servers import Redis, Scoria, needs_redis


def pairs(reply):
    """A map, in either protocol, as a dict with text keys."""
    items = reply.items if isinstance(reply, Aggregate) else reply
    return {name.decode(): value for name, value in zip(items[::2], items[1::2])}


def info(client, *sections):
    lines = client("INFO", *sections).decode().split("\r\n")
    return dict(line.split(":", 1) for line in lines if ":" in line)


def client_list(client, *filters):
    lines = client("CLIENT", "LIST", *filters).decode().splitlines()
    return [dict(field.split("=", 1) for field in line.split(" ")) for line in lines]


def error_text(reply):
    return reply.text if isinstance(reply, Error) else f"no error, but {reply!r}"


def is_closed(client):
    """Whether the server closes the connection, after whatever it has yet to send."""
    try:
        while client.socket.recv(1 << 16):
            pass
    except ConnectionResetError:
        pass
    except TimeoutError:
        return False
    return True


@needs_redis
class BesideRedis(unittest.TestCase):
    def setUp(self):
        self.servers = [self.enterContext(Scoria("--memory", "32mb")), self.enterContext(Redis())]

    def connect(self, protocol=2):
        """A connection to each server."""
        return [server.client(protocol) for server in self.servers]

    def assert_same(self, clients, script):
        """Sends each line of `script` to both, and compares the replies."""
        for line in script.strip().splitlines():
            ours, theirs = (client(*shlex.split(line)) for client in clients)
            with self.subTest(line.strip()):
                self.assertEqual(ours, theirs)
