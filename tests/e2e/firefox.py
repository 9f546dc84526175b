"""Drives headless Firefox through its Marionette protocol, on a port that it picks."""

import json
import os
import socket
import subprocess

from harness import TIMEOUT

# It would otherwise call home as it starts.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}


class Firefox:
    def __init__(self, home, wait_until):
        (home / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", home],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"], "HOME": str(home)})
        self.port_file, self.wait_until = home / "MarionetteActivePort", wait_until
        self.stream = None

    def connect(self):
        self.wait_until(lambda: self.port_file.exists() and self.port_file.read_text(), "Firefox")
        address = "127.0.0.1", int(self.port_file.read_text())
        with socket.create_connection(address, TIMEOUT) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession")

    def close(self):
        self.process.terminate()
        self.process.wait(TIMEOUT)
        if self.stream:
            self.stream.close()

    def receive(self):
        """A message is its length, a colon and JSON."""
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox hung up"
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def evaluate(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def each(self, selector, expression="e.textContent"):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(e => {expression})")
