"""The configuration file, the flags and CONFIG; and the pages that come from the tables."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from support.comparing import BesideRedis, error_text, pairs
from support.resp import OK
from support.servers import PEERS, ROOT, SCORIA, Scoria, needs_redis


class ConfigCommandTest(BesideRedis):
    def test_replies(self):
        self.assert_same(
            self.connect(3),
            """
            config set foo 1
            config set timeout x
            config set timeout -1
            config set timeout 1 timeout 2
            config set timeout 1 hz
            config set timeout 7 protected-mode x
            config get TIMEOUT
            config set appendfsync x
            config set proto-max-bulk-len x
            config set proto-max-bulk-len 2MB timeout 99 appendfsync ALWAYS
            config get proto-*
            config get timeou? timeout
            config get appendfsync
            config get databases
            config get maxmemory-policy
            config get nothing
            config set maxmemory-policy noeviction save ""
            config set io-threads 2
            config set notify-keyspace-events KEA
            config get notify-keyspace-events
            config rewrite
            config resetstat
            config foo
            config
            """,
        )


class FileTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "scoria.conf"

    def serve(self, *flags, dir=None):
        server = Scoria("--memory", "32mb", "--config", self.file, *flags, dir=dir)
        return self.enterContext(server)

    def test_a_file_as_people_save_it(self):
        (self.folder / "more.conf").write_text("maxclients 77\n")
        self.file.write_bytes(
            b"\xef\xbb\xbfTimeOut\t50  # it's long\r\n\r\n  # don't mind\r\n"
            b'requirepass "a #b\\x21"\r\nslowlog-max-len 5\r\ninclude mo*.conf\r\nhz 100'
        )
        server = self.serve("--slowlog-max-len", 6)
        client = server.client()
        self.assertEqual(client("AUTH", "a #b!"), OK)
        self.assertEqual(
            pairs(client("CONFIG", "GET", "timeout", "maxclients", "slowlog-max-len")),
            {"timeout": b"50", "maxclients": b"77", "slowlog-max-len": b"6"},
        )
        self.assertIn("hz means nothing here", server.log())
        self.assertIn("means nothing here", error_text(client("CONFIG", "SET", "hz", 5)))

    @needs_redis
    def test_the_file_that_comes_with_redis_loads(self):
        samples = sorted((PEERS / "redis").glob("**/redis.conf"))
        if not samples:
            self.skipTest("this Redis came without its redis.conf")
        self.file = samples[0]
        self.assertEqual(self.serve().client()("SET", "k", "v"), OK)

    def test_a_bad_file_is_refused_in_one_line(self):
        for text, cause in [
            (b"\nprot 1\n", 'scoria.conf:2: there is no setting "prot"'),
            (b"timeout soon\n", "timeout: argument couldn't be parsed"),
            (b"requirepass top secret\n", "takes one value"),
            (b"requirepass=secret\n", "needs a name, a space and a value"),
            (b'requirepass "secret\n', "quote is not closed"),
            (b"requirepass secret\nuser default on nopass\n", "disagree"),
            (b'rename-command FLUSHALL ""\n', "rename-command cannot be honoured"),
            (b"replicaof 127.0.0.1 1\n", "does not replicate"),
            (b"maxmemory-policy allkeys-lru\n", "never evicted"),
            (b"include scoria.conf\n", "include each other"),
            (b"include missing.conf\n", "missing.conf"),
            (b"tls-port 1\n", "needs tls-cert-file"),
            ("timeout 1\n".encode("utf-16"), "UTF-8"),
            (b"#" * ((16 << 20) + 1), "larger than 16 MB"),
        ]:
            with self.subTest(cause):
                self.file.write_bytes(text)
                flags = ["--dir", self.folder / "db", "--port", "0", "--config", self.file]
                result = subprocess.run(
                    [SCORIA, "serve", *flags], capture_output=True, text=True, timeout=30
                )
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr.splitlines()[-1])
                self.assertNotIn("secret", result.stderr)

    def test_rewrite_keeps_comments_and_outlives_a_restart(self):
        self.file.write_text("# mine\ntimeout 50\nappendfsync always\nrequirepass old\n")
        self.file.chmod(0o640)
        server = self.serve(dir=self.folder)
        client = server.client()
        client("AUTH", "old")
        client("CONFIG", "SET", "fsync", "everysec", "requirepass", 'n "e#w\n')
        for change in ["PING"], ["ACL", "SETUSER", "u", "on", ">p", "+ping"], ["PING"]:
            client(*change)
            users = client("ACL", "LIST")
            self.assertEqual(client("CONFIG", "REWRITE"), OK)
            server.restart()
            client = server.client()
            self.assertEqual(client("AUTH", 'n "e#w\n'), OK)
            self.assertEqual(client("ACL", "LIST"), users)
        self.assertTrue(self.file.read_text().startswith("# mine\ntimeout 50\nfsync everysec\n"))
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_no_command_writes_outside_the_directory(self):
        users = self.folder / "users.acl"
        users.write_text("")
        self.file.write_text(f"aclfile {users}\n")
        client = self.serve(dir=self.folder / "db").client()
        for name in "dir", "dbfilename", "logfile", "aclfile", "unixsocket", "pidfile":
            self.assertIn("CONFIG SET failed", error_text(client("CONFIG", "SET", name, "x")))
        client("CONFIG", "SET", "timeout", 9)
        for command in ["CONFIG", "REWRITE"], ["ACL", "SAVE"]:
            self.assertIn("outside the database directory", error_text(client(*command)))
        self.assertEqual(self.file.read_text() + users.read_text(), f"aclfile {users}\n")

    def test_the_log_goes_to_its_file(self):
        self.file.write_text(f"logfile {self.folder}/log\n")
        server = self.serve()
        self.assertEqual(server.stop(), 0)
        self.assertIn(f"ready on 127.0.0.1 port {server.port}", (self.folder / "log").read_text())


class ManualTest(unittest.TestCase):
    def test_the_generated_pages_are_current(self):
        for page in "commands", "settings":
            made = subprocess.check_output([SCORIA, "manual", page])
            self.assertTrue(
                made == (ROOT / "docs" / f"{page}.md").read_bytes(),
                f"stale: run `scoria manual {page} > docs/{page}.md`",
            )


if __name__ == "__main__":
    unittest.main()
