"""scoria cli."""

import os
import pty
import select
import subprocess

from support.servers import REDIS_BIN, SCORIA, Redis, needs_redis
from transfer import TransferTest

SCRIPT = rb"""SET k "a\x00\xff\n\"b"
GET k
GET missing
INCR k
RPUSH l 1 2 3 4 5 6 7 8 9 10 ''
LRANGE l 0 -1
LRANGE missing 0 -1
XADD s 1-1 f v
XRANGE s - +
MULTI
LRANGE l 0 -1
INCR k
MGET k missing
KEYS none
EXEC
SELECT 2
EVAL "return {1, {}, {'a', {redis.call('dbsize')}}, redis.status_reply('fine')}" 0
GET "unclosed
NOSUCH a
"""


class Cli(TransferTest):
    def setUp(self):
        super().setUp()
        self.tool("cli", "--create")

    def cli(self, *words, **options):
        return self.tool("cli", *words, **options).stdout

    @needs_redis
    def test_prints_as_redis_cli_does(self):
        for form in "--raw", "--no-raw":
            with Redis() as redis:
                command = [REDIS_BIN / "redis-cli", "-p", str(redis.port), form]
                expected = subprocess.check_output(command, input=SCRIPT, timeout=60)
            self.cli("FLUSHALL")
            self.assertEqual(self.cli(form, stdin=SCRIPT, status=1), expected)

    def test_words_after_the_command_are_its_own(self):
        words = ["-1", "--help", "--dir", "--", "[a,b]", "", "++", "dump", "-n"]
        self.cli("-n", 3, "RPUSH", "l", *words)
        listed = self.cli("--db", 3, "LRANGE", "l", 0, -1)
        self.assertEqual(listed.decode().splitlines(), words)
        self.assertEqual(self.cli("dump", "l"), b"\n")

    def test_a_script_from_windows(self):
        script = b"\xef\xbb\xbfSET a 1\r\n\r\n  \r\nSELECT 1\r\nEXISTS a\r\nSELECT 0\r\nGET a"
        self.assertEqual(self.cli(stdin=script), b"OK\nOK\n0\nOK\n1\n")

    def test_failures_set_the_exit_status(self):
        self.assertIn(b"wrong number", self.cli("GET", status=1))
        self.cli(stdin=b"MULTI\nSET a 1\n", status=1)
        self.cli(stdin=b"MULTI\nSET a 1\nSET b 'unclosed\nEXEC\n", status=1)
        self.assertEqual(self.cli("EXISTS", "a"), b"0\n")
        self.cli(stdin=b"MULTI\nSET a x\nINCR a\nEXEC\n", status=1)

    def test_a_blocking_command_answers_at_once(self):
        self.assertEqual(self.cli("--no-raw", "BLPOP", "nothing", 0), b"(nil)\n")

    def test_a_wrong_option_is_a_plain_failure(self):
        self.assertIn("--nonsense", self.tool("stats", "--nonsense", status=1).stderr)

    def shell(self, *steps):
        """Each step is what to type at a prompt, and what must then appear."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        env = dict(os.environ, TERM="xterm", SCORIA_HISTORY=self.scratch / "history")
        command = [SCORIA, "cli", "--dir", self.db]
        process = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=env)
        self.addCleanup(process.kill)
        os.close(theirs)
        for keys, wanted in [(b"", b""), *steps]:
            os.write(ours, keys)
            seen = b""
            while wanted not in seen or not seen.endswith(b"> "):
                self.assertTrue(select.select([ours], [], [], 20)[0], seen)
                seen += os.read(ours, 4096)
        os.write(ours, b"quit\n")
        self.assertEqual(process.wait(60), 0)

    def test_the_shell_completes_and_remembers(self):
        self.shell(
            (b"incrbyf\tn 1.5\n", b'"1.5"'),
            (b"\x1b[A\n", b'"3"'),
            (b"OBJECT enc\tn\n", b'"int"'),
            (b"select 2\n", b"scoria[2]> "),
            (b"multi\n", b"(TX)> "),
        )
        self.shell((b"\x1b[A\x1b[A\n", b"(TX)> "))
