"""Several addresses, Unix sockets and TLS, all on this host."""

import signal
import socket
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.comparing import client_list, is_closed
from support.resp import OK, Client, Status
from support.scale import long_form
from support.servers import Scoria, free_port

PONG = Status("PONG")


class ListenerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, *flags):
        return self.enterContext(Scoria("--memory", "32mb", *flags))

    def test_several_addresses(self):
        server = self.serve("--bind", "127.0.0.1", "127.0.0.2")
        with Client(connected=socket.create_connection(("127.0.0.2", server.port), 30)) as client:
            self.assertIn(f"laddr=127.0.0.2:{server.port} ", client("CLIENT", "INFO").decode())

    def test_a_unix_socket_comes_back_after_a_crash_and_goes_at_a_stop(self):
        path = self.folder / "socket"
        server = self.serve("--unixsocket", path, "--unixsocketperm", 660)
        server.restart(signal.SIGKILL)
        self.assertEqual(path.stat().st_mode & 0o777, 0o660)
        with self.assertRaisesRegex(AssertionError, "cannot listen"):
            self.serve("--unixsocket", path)
        with Client(connected=socket.socket(socket.AF_UNIX)) as client:
            client.socket.connect(str(path))
            (me,) = client_list(client, "ID", client("CLIENT", "ID"))
            self.assertEqual((me["addr"], me["flags"]), (f"{path}:0", "U"))
        server.stop()
        self.assertFalse(path.exists())

    def certificate(self, name):
        files = self.folder / f"{name}.crt", self.folder / f"{name}.key"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2".split()
        request += ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
        request += ["-passout", "pass:phrase", "-out", files[0], "-keyout", files[1]]
        subprocess.run(request, check=True, capture_output=True)
        return files

    def serve_tls(self, *flags):
        self.port = free_port()
        self.authority, key = self.certificate("server")
        identity = ["--tls-cert-file", self.authority, "--tls-key-file", key]
        return self.serve(
            "--tls-port", self.port, *identity, "--tls-key-file-pass", "phrase", *flags
        )

    def tls_client(self, identity=None, newest=ssl.TLSVersion.TLSv1_3):
        context = ssl.create_default_context(cafile=self.authority)
        context.maximum_version = newest
        if identity:
            context.load_cert_chain(*identity, password="phrase")
        plain = socket.create_connection(("127.0.0.1", self.port), 30)
        secure = context.wrap_socket(plain, server_hostname="127.0.0.1")
        return self.enterContext(Client(connected=secure))

    def test_tls_carries_large_pipelines_and_outlasts_bad_peers(self):
        self.serve_tls("--tls-auth-clients", "no", "--tls-protocols", "TLSv1.3")
        self.enterContext(Client(self.port))
        with Client(self.port) as plain:
            plain.send("PING")
            self.assertTrue(is_closed(plain))
        with self.assertRaises(OSError):
            self.tls_client(newest=ssl.TLSVersion.TLSv1_2)
        value = bytes(range(256)) * 4096
        replies = self.tls_client().pipeline([("SET", "k", value)] + [("GET", "k")] * 5)
        self.assertEqual(replies, [OK] + [value] * 5)

    @long_form
    def test_a_peer_that_stalls_in_the_handshake_is_dropped(self):
        self.serve_tls("--tls-auth-clients", "no")
        greeted = self.tls_client()
        with socket.create_connection(("127.0.0.1", self.port), 30) as silent:
            self.assertEqual(silent.recv(1), b"")
        self.assertEqual(greeted("PING"), PONG)

    def test_tls_checks_clients(self):
        known = self.certificate("known")
        self.serve_tls("--tls-ca-cert-file", known[0])
        self.assertEqual(self.tls_client(known, ssl.TLSVersion.TLSv1_2)("PING"), PONG)
        for identity in None, self.certificate("stranger"):
            with self.assertRaises(OSError):
                self.tls_client(identity)("PING")
        self.assertEqual(self.tls_client(known)("PING"), PONG)


if __name__ == "__main__":
    unittest.main()
