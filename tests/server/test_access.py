"""AUTH and ACL: the same verdicts as Redis, and no secret in any log."""

import hashlib
import unittest

from support.comparing import BesideRedis, error_text, info, is_closed, pairs
from support.resp import OK, Client, Error, Status, encode
from support.servers import Scoria

PONG = Status("PONG")


class RulesTest(BesideRedis):
    def test_rules_are_read_and_described_alike(self):
        for protocol in 2, 3:
            self.assert_same(
                self.connect(protocol),
                """
                acl setuser u foo
                acl setuser u +foo
                acl setuser u +@foo
                acl setuser u allkeys ~a
                acl setuser u allchannels &a
                acl setuser u <x
                acl setuser u #x
                acl setuser u %X~a
                acl setuser u %~a
                acl setuser u (+get
                acl setuser u (on)
                acl setuser "a b"
                acl setuser u "~a b"
                acl setuser u +config|foo
                acl setuser u +config|get|x
                acl setuser u -select|0
                acl users
                acl setuser u
                acl getuser u
                acl setuser u on >p >q <q %R~r* %W~w* %R~x %W~x &c* +@read -get +GET +select|0
                acl setuser u +config|get -config +config -config|set (+set ~s*) "(+del %W~d &e)"
                acl getuser u
                acl list
                acl setuser u -@all foo
                acl getuser u
                acl setuser u clearselectors resetkeys allchannels nopass allcommands -@admin off
                acl list
                acl setuser u reset
                acl list
                acl getuser nobody
                acl dryrun u foo
                acl dryrun nobody get
                acl dryrun u get
                acl dryrun u get a
                acl deluser u default
                acl deluser u u nobody
                acl whoami
                acl cat
                acl cat foo
                acl cat a b
                acl genpass 0
                acl genpass x
                acl log x
                acl log reset
                acl log 0
                """,
            )

    def test_logging_in(self):
        admin = self.connect()
        self.assert_same(admin, "auth x \n auth default x \n auth a b \n auth a b c")
        self.assert_same(admin, "config set requirepass secret \n acl setuser off >p +@all \n ping")
        self.assert_same(
            self.connect(),
            """
            get a
            foo
            get
            multi
            hello 3
            hello 3 auth a
            hello 3 auth default wrong
            hello 2 auth default secret setname "a b"
            auth wrong
            auth off p
            ping
            auth secret
            auth wrong
            ping
            reset
            ping
            """,
        )

    def test_denials(self):
        admin, user = self.connect(), self.connect()
        rules = "on >p %R~r* %W~w* ~x* &c* +@all -del -select +select|1 -config|set (+del ~d*)"
        self.assert_same(admin, f"acl setuser u {rules}")
        self.assert_same(
            user,
            """
            auth u p
            acl whoami
            get r1
            get w1
            set w1 v
            set w1 v get
            set r1 v
            exists w1
            exists other
            mget r1 x1 w1
            copy r1 w2
            copy w1 x1
            del x1
            del d1
            select 2
            select 1
            config set timeout 0
            publish c1 m
            publish other m
            subscribe c1 other
            psubscribe c1*
            sort x1 by nosort get #
            sort x1 by r*
            sort x1 get r*
            sort x1 store r1
            eval "return 1" 1 r1
            eval_ro "return 1" 1 r1
            eval "return redis.pcall('get', 'other')" 0
            eval "return redis.pcall('del', 'x1')" 0
            multi
            get other
            exec
            multi
            set x1 v
            get r1
            """,
        )
        self.assert_same(admin, "acl setuser u -set")
        self.assert_same(user, "exec")

    def test_every_command_is_in_the_same_categories(self):
        ours, theirs = self.connect()
        known = set(ours("COMMAND", "LIST")) & set(theirs("COMMAND", "LIST"))
        for category in theirs("ACL", "CAT"):
            with self.subTest(category):
                members = [set(client("ACL", "CAT", category)) & known for client in (ours, theirs)]
                self.assertEqual(*members)

    def test_every_command_needs_the_same_rights_to_its_keys(self):
        clients = ours, theirs = self.connect()
        grants = ["%R~{}", "%W~{}", "~{}"]
        users = [f"{a.format('a')} {b.format('b')}" for a in grants for b in grants] + ["~a", "~b"]
        for number, keys in enumerate(users):
            self.assert_same(clients, f"acl setuser u{number} +@all allchannels {keys}")
        for name in ours("COMMAND", "LIST"):
            (row,) = theirs("COMMAND", "INFO", name)
            if not row or not row[8]:
                continue
            for words in sample_calls(name.decode(), row[1]):
                keys = theirs("COMMAND", "GETKEYS", *words)
                if isinstance(keys, Error) or not set(keys) <= {b"a", b"b"}:
                    continue
                dry_runs = [["ACL", "DRYRUN", f"u{n}", *words] for n in range(len(users))]
                allowed = [[reply == OK for reply in c.pipeline(dry_runs)] for c in clients]
                with self.subTest(" ".join(words)):
                    self.assertEqual(*allowed)
                    self.assertEqual(ours("COMMAND", "GETKEYS", *words), keys)


def sample_calls(name, arity):
    """Commands with the keys a and b in each of the places where Redis's commands have keys."""
    starts = ["a b", "x a b", "2 a b", "a 1 b", "x 2 a b", "2 a x b x", "streams a b 0 0"]
    starts += ["group g c streams a b 0 0"]
    special = {"set": ["a x", "a x get"], "bitfield": ["a get u8 0", "a set u8 0 1"]}
    special |= {"sort": ["a store b"], "georadius": ["a 0 0 1 m", "a 0 0 1 m storedist b"]}
    special |= {"georadiusbymember": ["a x 1 m store b"], "delex": ["a", "a ifeq x"]}
    for start in special.get(name, starts):
        words = name.split("|") + start.split()
        words += ["b"] * (abs(arity) - len(words))
        yield words[:arity] if arity > 0 else words


class AccessTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--memory", "32mb", "--requirepass", "hunter2"))
        self.admin = self.login("default", "hunter2")

    def login(self, user, password):
        client = self.server.client()
        self.assertEqual(client("AUTH", user, password), OK)
        return client

    def test_strangers_may_send_only_small_requests(self):
        for request, kind in (b"*11\r\n", "multibulk"), (b"*1\r\n$16385\r\n", "bulk"):
            client = self.server.client()
            client.socket.sendall(request)
            self.assertEqual(
                client.read(), Error(f"ERR Protocol error: unauthenticated {kind} length")
            )
            self.assertTrue(is_closed(client))
        large = [("AUTH", "hunter2"), ("SET", "k", "v" * 100_000)]
        self.assertEqual(self.server.client().pipeline(large), [OK, OK])

    def test_a_stranger_who_never_reads_is_closed(self):
        with Client(self.server.port, timeout=10) as client:
            with self.assertRaises(ConnectionError):
                for _ in range(300):
                    client.socket.sendall(encode(["PING"]) * 10_000)

    def test_hello_logs_in_and_names(self):
        client = self.server.client()
        greeting = pairs(client("HELLO", 3, "AUTH", "default", "hunter2", "SETNAME", "me"))
        self.assertEqual(greeting["proto"], 3)
        self.assertEqual(client("CLIENT", "GETNAME"), b"me")

    def test_connections_go_with_their_user_or_channel(self):
        self.admin("ACL", "SETUSER", "u", "on", ">p", "&a", "+@all")
        plain, subscriber = self.login("u", "p"), self.login("u", "p")
        subscriber("SUBSCRIBE", "a")
        self.admin("ACL", "SETUSER", "u", "&b")
        self.assertEqual(self.admin("PUBLISH", "a", "m"), 1)
        self.admin("ACL", "SETUSER", "u", "resetchannels")
        self.assertTrue(is_closed(subscriber))
        self.assertEqual(plain("PING"), PONG)
        self.assertEqual(self.admin("ACL", "DELUSER", "u"), 1)
        self.assertTrue(is_closed(plain))

    def test_the_log_counts_repeats_together(self):
        self.admin("ACL", "SETUSER", "u", "on", ">p", "+get")
        client = self.login("u", "p")
        client.pipeline([("AUTH", "u", "wrong"), ("GET", "k"), ("DEL", "k"), ("GET", "k")])
        entries = [pairs(entry) for entry in self.admin("ACL", "LOG")]
        self.assertEqual(
            [(entry["reason"], entry["object"], entry["count"]) for entry in entries],
            [(b"key", b"k", 2), (b"command", b"del", 1), (b"auth", b"AUTH", 1)],
        )
        self.assertEqual(info(self.admin, "stats")["acl_access_denied_key"], "2")

    def test_secrets_reach_no_log(self):
        monitor = self.login("default", "hunter2")
        monitor("MONITOR")
        self.admin("CONFIG", "SET", "slowlog-log-slower-than", 0)
        self.admin.pipeline(
            [
                ("AUTH", "hunter2"),
                ("AUTH", "default", "hunter3"),
                ("HELLO", 2, "AUTH", "default", "hunter2"),
                ("HELLO", "AUTH", "default", "hunter2"),
                ("ACL", "SETUSER", "u", ">hunter2"),
                ("ACL", "DRYRUN", "u", "AUTH", "hunter2"),
                ("CONFIG", "SET", "timeout", 0, "REQUIREPASS", "hunter2"),
                ("CONFIG", "SET", "masterauth", "hunter2"),
                ("MULTI",),
                ("AUTH", "hunter2"),
                ("EXEC",),
                ("ECHO", "end"),
            ]
        )
        shown = ""
        while '"end"' not in shown:
            shown += monitor.read().text
        for text in shown, repr(self.admin("SLOWLOG", "GET", -1)):
            self.assertIn("(redacted)", text)
            self.assertNotIn("hunter", text)
        self.assertNotIn("hunter", self.server.log() + repr(self.admin("ACL", "LOG")))

    def test_an_acl_file_is_loaded_and_saved(self):
        file = self.server.dir / "users.acl"
        file.write_text(f"# ours\nuser u on #{hashlib.sha256(b'p').hexdigest()} ~* +get # reads\n")
        self.server.flags += ["--aclfile", str(file)]
        self.server.restart()
        self.assertIsNone(self.login("u", "p")("GET", "k"))
        admin = self.login("default", "hunter2")
        admin("ACL", "SETUSER", "v", "on", ">q", "~it's", "+ping", '(+get ~"a)')
        users = admin("ACL", "LIST")
        self.assertEqual(admin("ACL", "SAVE"), OK)
        self.server.restart()
        admin = self.login("default", "hunter2")
        self.assertEqual(admin("ACL", "LIST"), users)

        for text, cause in [
            ("user w on\nuser x >top secret\n", "users.acl:2: rule 2 of user"),
            ("user default on nopass +@all\n", "requirepass disagree"),
        ]:
            file.write_text(text)
            refusal = error_text(admin("ACL", "LOAD"))
            self.assertIn(cause, refusal)
            self.assertNotIn("secret", refusal)
            self.assertEqual(admin("ACL", "LIST"), users)


if __name__ == "__main__":
    unittest.main()
