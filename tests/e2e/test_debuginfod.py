"""--debuginfod, against a server on the loopback interface."""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import PREP, TIMEOUT, needs_sampling
from probe_test import PROBE, ProbeTest
from terminal_test import TerminalTest

BUILD_ID = "ab0123456789cdef"
BINARY, DEBUG_FILE = (f"/buildid/{BUILD_ID}/{kind}" for kind in ("executable", "debuginfo"))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.may_answer.wait(TIMEOUT)
        body = self.server.files.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:len(body) // 2])
        self.server.may_finish.wait(TIMEOUT)
        self.wfile.write(body[len(body) // 2:])

    def log_message(self, *words):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.requests = {}, []
        self.may_answer, self.may_finish = threading.Event(), threading.Event()
        self.release()
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def release(self):
        self.may_answer.set()
        self.may_finish.set()

    def stop(self):
        self.release()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """prep hangs up on a slow server."""


@needs_sampling
class WithServer(ProbeTest):
    def setUp(self):
        super().setUp()
        self.server = Server()
        self.addCleanup(self.server.stop)
        self.home = self.folder / "home"
        self.home.mkdir()
        self.env = {
            name: value for name, value in os.environ.items()
            if not name.startswith(("DEBUGINFOD", "XDG")) and not name.lower().endswith("_proxy")
        }
        self.env.update(HOME=str(self.home), TMPDIR=str(self.home),
                        DEBUGINFOD_URLS=f"http://127.0.0.1:{self.server.server_port}")
        self.program = self.build("stacks/tree.c", f"-Wl,--build-id=0x{BUILD_ID}")
        debug_file = self.split(self.program)
        self.server.files = {BINARY: self.program.read_bytes(), DEBUG_FILE: debug_file.read_bytes()}
        debug_file.unlink()
        self.prec(*PROBE, "-g", self.program, env=self.env)


class Debuginfod(WithServer):
    def fetch(self, *words, **settings):
        return self.prep("--debuginfod", *words, env={**self.env, **settings})

    def test_nothing_is_asked_without_the_option(self):
        self.program.unlink()
        for words in [], ["-g"], ["--annotate"], ["--data-type"], ["--pack", "packed.data"]:
            self.prep(*words, env=self.env)
        self.assertEqual(self.server.requests, [])

    def test_a_debug_file_gives_names_and_lines_and_leaves_nothing_behind(self):
        done = self.fetch("--sort", "sym,srcfile")
        self.assertRegex(done.stdout, r"shared\n.*tree\.c")
        self.assertIn("debug info of tree", done.stderr)
        self.assertEqual([path for path in self.server.requests if BUILD_ID in path], [DEBUG_FILE])
        self.assertEqual(list(self.home.iterdir()), [])

    def test_a_missing_binary_is_fetched_and_can_be_packed(self):
        self.program.unlink()
        text = self.fetch("--annotate=shared").stdout
        self.assertIn("mov", text)
        self.fetch("--pack", "packed.data")
        self.assertEqual(self.prep("--annotate=shared", "packed.data").stdout,
                         text.replace("prec.data", "packed.data"))

    def test_a_cache_is_kept_where_the_user_asks(self):
        for _ in range(2):
            done = self.fetch(DEBUGINFOD_CACHE_PATH=str(self.folder / "cache"))
            self.assertIn("shared", done.stdout)
        self.assertEqual(self.server.requests.count(DEBUG_FILE), 1)

    def test_a_slow_download_shows_progress(self):
        self.server.may_finish.clear()
        prep = self.start(PREP, "--debuginfod", "--sort", "srcfile", "--dsos", "tree", env=self.env,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.assertTrue(any("tree: " in line and " of " in line for line in prep.stderr))
        self.server.release()
        self.assertIn("tree.c", prep.communicate(timeout=TIMEOUT)[0])

    def test_the_file_of_another_build_is_refused(self):
        other = self.build("stacks/tree.c", name="other").read_bytes()
        self.program.unlink()
        for body in other, b"<html>Please log in</html>":
            self.server.files = {BINARY: body, DEBUG_FILE: body}
            done = self.fetch("--annotate")
            self.assertEqual(done.stdout, self.prep("--annotate").stdout)
            self.assertIn("is not the recorded", done.stderr)

    def test_a_silent_server_is_given_up_on_and_not_asked_again(self):
        self.server.may_answer.clear()
        self.program.unlink()
        done = self.fetch("--annotate", DEBUGINFOD_TIMEOUT="1")
        self.assertIn("not asked again", done.stderr)
        self.assertEqual(done.stdout, self.prep("--annotate").stdout)
        self.assertEqual(len(self.server.requests), 1)

    def test_the_option_needs_a_server(self):
        done = self.prep("--debuginfod", env={**self.env, "DEBUGINFOD_URLS": ""}, status=2)
        self.assertIn("DEBUGINFOD_URLS", done.stderr)


class Browser(WithServer, TerminalTest):
    """The server holds the debug info back."""

    def start_waiting(self):
        self.server.may_finish.clear()
        self.prep_command = ["env", "-i", *(f"{name}={value}" for name, value in self.env.items()),
                             "TERM=screen", "LC_ALL=C.UTF-8", "DEBUGINFOD_TIMEOUT=0", PREP]
        self.open("--debuginfod", "--tui", "--sort", "srcline")
        self.wait_until(lambda: self.server.requests, "a request")
        self.see(r": \d+ s +Q: quit")

    def test_it_can_be_quit_and_leaves_nothing_behind(self):
        self.start_waiting()
        self.press("Q")
        self.assertEqual(self.exit_status(), 0)
        self.see("the shell was here")
        self.assertEqual(list(self.home.iterdir()), [])

    def test_keys_take_effect_afterwards_and_a_prompts_text_does_not_quit(self):
        self.start_waiting()
        self.type_in("/Q")
        self.see("Ctrl-C: quit")
        self.server.release()
        self.see("Filter by name: Q_")
        self.press("Escape")
        self.see(r"tree\.c:\d+")
