"""What the tests of `scoria dump` and `scoria restore` share."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.resp import Error
from support.servers import SCORIA, Redis, Scoria

FAR = 4_102_444_800_000  # the year 2100
LIST_FUNCTIONS = ["FUNCTION", "LIST", "WITHCODE"]
LIBRARY = "#!lua name=mine\nredis.register_function('one', function() return 1 end)"


def run_all(client, commands):
    for command, reply in zip(commands, client.pipeline(commands)):
        assert not isinstance(reply, Error), (command[:4], reply)


def resp(*commands):
    """`commands`, each a string of words, as in an AOF."""
    lines = []
    for command in commands:
        lines.append(f"*{len(command.split())}")
        lines += [f"${len(word)}\r\n{word}" for word in command.split()]
    return "".join(line + "\r\n" for line in lines).encode()


def basic_commands():
    """Every type, small and large, in what RDB version 9 holds."""
    numbers = [
        0,
        12,
        -1,
        127,
        128,
        -4096,
        4096,
        2**15,
        -(2**23),
        2**31,
        2**63 - 1,
        -(2**63),
    ]
    texts = ["", "007", b"\xff\x00\r\n", "é", "x" * 64, "y" * 4096, "z" * 70_000]
    commands = [["SET", f"string:{i}", value] for i, value in enumerate(numbers + texts)]
    commands += [
        ["SET", b"\xfe\x00", "binary name", "PXAT", FAR],
        ["SET", "", "empty name"],
        ["SETBIT", "sparse", 3_000_000, 1],
        ["PFADD", "hll", *range(100)],
        ["RPUSH", "list:small", *numbers, *texts],
        ["SADD", "set:integers", *numbers],
        ["SADD", "set:small", *texts[:4]],
        ["ZADD", "zset:small", "inf", "a", "-inf", "b", 0.1, "c", 3, 4, 1e-300, b"\xff"],
        ["HSET", "hash:small", "z", 1, "", "", b"\xff", b"\xfe"],
        ["RPUSH", "list:large", *(f"{i:0400}" for i in range(3000))],
        ["SADD", "set:large", *(f"m{i}" for i in range(700))],
        ["ZADD", "zset:large", *(word for i in range(700) for word in (i / 7, f"m{i}"))],
        ["HSET", "hash:large", *(word for i in range(700) for word in (f"f{i}", i))],
        ["PEXPIREAT", "hash:large", FAR + 1],
        ["XGROUP", "CREATE", "stream:empty", "g", "$", "MKSTREAM", "ENTRIESREAD", 0],
    ]
    for i in range(1, 251):
        fields = ["n", i] if i % 3 else ["other", texts[i % 6], "other", numbers[i % 12]]
        commands.append(["XADD", "stream:plain", f"{i**5}-{1000 - i}", *fields])
    return commands + [["SELECT", 15], ["SET", "string:0", "elsewhere"], ["SELECT", 0]]


def newer_commands():
    """What needs a later RDB version."""
    commands = [["XADD", "stream:used", f"{i}-1", "n", i] for i in range(1, 12)]
    return commands + [
        ["XGROUP", "CREATE", "stream:used", "g", 0],
        ["XGROUP", "CREATE", "stream:used", b"\xff", "$"],
        ["XREADGROUP", "GROUP", "g", "ann", "COUNT", 5, "STREAMS", "stream:used", ">"],
        ["XREADGROUP", "GROUP", "g", "bob", "COUNT", 4, "STREAMS", "stream:used", ">"],
        ["XGROUP", "CREATECONSUMER", "stream:used", "g", "idle"],
        ["XNACK", "stream:used", "g", "FAIL", "IDS", 2, "8-1", "6-1"],
        ["XDEL", "stream:used", "4-1", "11-1"],
        ["XTRIM", "stream:used", "MINID", 2],
        ["HSET", "hash:fading", "a", 1, "b", 2, "c", 3],
        ["HPEXPIREAT", "hash:fading", FAR + 5, "FIELDS", 1, "b"],
        ["HPEXPIREAT", "hash:large", FAR + 9, "FIELDS", 2, "f1", "f600"],
        ["HPEXPIREAT", "hash:large", FAR - 9, "FIELDS", 1, "f2"],
        ["FUNCTION", "LOAD", LIBRARY],
    ]


def pairs(flat):
    return dict(zip(flat[::2], flat[1::2]))


def read_stream(client, key, times):
    info = pairs(client("XINFO", "STREAM", key, "FULL", "COUNT", 0))
    groups = []
    for group in map(pairs, info[b"groups"]):
        consumers = [pairs(consumer) for consumer in group[b"consumers"]]
        shown = [b"name", b"seen-time", b"active-time"] if times else [b"name"]
        groups.append(
            [
                [group[name] for name in (b"name", b"last-delivered-id", b"entries-read")],
                [row if times else row[:2] + row[3:] for row in group[b"pending"]],
                [[consumer[name] for name in shown] for consumer in consumers],
            ]
        )
    names = [b"last-generated-id", b"max-deleted-entry-id", b"entries-added", b"entries"]
    return [info[name] for name in names], groups


def read_value(client, key, times=True):
    """Everything about a key, in a form that is the same on every server."""
    kind = client("TYPE", key).text
    if kind == "hash":
        fields = sorted(pairs(client("HGETALL", key)).items())
        names = [name for name, _ in fields]
        value = fields, client("HPEXPIRETIME", key, "FIELDS", len(names), *names)
    elif kind == "stream":
        value = read_stream(client, key, times)
    elif kind == "set":
        value = sorted(client("SMEMBERS", key))
    elif kind == "zset":
        value = client("ZRANGE", key, 0, -1, "WITHSCORES")
    else:
        value = client("LRANGE", key, 0, -1) if kind == "list" else client("GET", key)
    return kind, client("PEXPIRETIME", key), value


def contents(server, times=True):
    client = server.client()
    found = {"libraries": [pairs(row)[b"library_code"] for row in client(*LIST_FUNCTIONS)]}
    for db in range(16):
        client("SELECT", db)
        found.update({(db, key): read_value(client, key, times) for key in client("KEYS", "*")})
    return found


class TransferTest(unittest.TestCase):
    """`self.db` is a path at which nothing exists yet."""

    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp(prefix="scoria-test-"))
        self.addCleanup(shutil.rmtree, self.scratch)
        self.db = self.scratch / "db"

    def tool(self, name, *words, db=None, stdin=b"", status=0):
        command = [SCORIA, name, "--dir", db or self.db, *map(str, words)]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=120)
        done.stderr = done.stderr.decode()
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def restore(self, data, *flags, **options):
        """Returns the messages."""
        return self.tool("restore", *flags, "-", stdin=data, **options).stderr

    def dump(self, form, *flags, **options):
        return self.tool("dump", "--format", form, *flags, "-", **options).stdout

    def served(self, db=None, times=True):
        with Scoria(dir=db or self.db) as server:
            return contents(server, times)

    def redis_from(self, rdb):
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        (folder / "dump.rdb").write_bytes(rdb)
        return Redis("--sanitize-dump-payload", "yes", dir=folder)

    def assert_same(self, found, expected):
        self.assertEqual(found.keys(), expected.keys())
        for key in expected:
            # Not assertEqual, whose comparison of large values takes minutes.
            self.assertTrue(found[key] == expected[key], f"{key}: {found[key]!s:.900}")


def saved(commands, *flags):
    """The RDB that real Redis writes after `commands`, and what it holds."""
    with Redis(*flags) as redis:
        run_all(redis.client(), [*commands, ["SAVE"]])
        return (redis.dir / "dump.rdb").read_bytes(), contents(redis)
