"""Drives headless Chromium through the DevTools protocol, over a pair of pipes."""

import json
import os
import select
import subprocess
import tempfile

from harness import TIMEOUT

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # the sandbox refuses root, and needs namespaces that containers often lack
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1100,900",
]


class Chromium:
    def __init__(self, *flags):
        self.home = tempfile.TemporaryDirectory(prefix="prec-test-", ignore_cleanup_errors=True)
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *FLAGS,
             *flags, f"--user-data-dir={self.home.name}/profile"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PATH": os.environ["PATH"], "HOME": self.home.name},
        )
        self.unread = b""
        self.events = []
        self.last_id = 0
        self.tab = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.tab = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def close(self):
        """Chromium ends when its pipe does."""
        try:
            self.process.communicate(timeout=TIMEOUT)
        finally:
            self.process.kill()
            self.home.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.process.stdout], [], [], TIMEOUT)[0]
            more = ready and os.read(self.process.stdout.fileno(), 1 << 16)
            assert more, "Chromium doesn't answer"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.tab}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, method):
        """The parameters of each such event since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, fragment=""):
        self.events.clear()
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        loader = self.call("Page.navigate", url=path.as_uri() + fragment)["loaderId"]
        while not any(
            (event["loaderId"], event["name"]) == (loader, "load")
            for event in self.seen("Page.lifecycleEvent")
        ):
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True, userGesture=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        """Evaluates an expression in `e` for each element that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(e => {expression})")

    def click(self, selector, text):
        clicked = self.each(selector, f"e.textContent === {json.dumps(text)} && !e.click()")
        assert clicked.count(True) == 1, f"no single {selector} says {text}"

    def enter(self, selector, value):
        self.each(
            selector,
            f"(e.value = {json.dumps(value)},"
            " ['input', 'change'].map(name => e.dispatchEvent(new Event(name))))",
        )

    def press(self, key):
        """As the keyboard would, so that it also does what the browser does by default."""
        code = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38,
                "ArrowRight": 39, "ArrowDown": 40}[key]
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code,
                      text="\r" if (kind, key) == ("keyDown", "Enter") else "")

    def drag(self, selector, start, end):
        """Across the element, between two shares of its width."""
        [box] = self.each(selector, "(e.scrollIntoView(), e.getBoundingClientRect().toJSON())")
        for kind, share in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", buttons=1, clickCount=1,
                      x=box["x"] + share * box["width"], y=box["y"] + box["height"] / 2)

    def set_size(self, width, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def set_scheme(self, scheme):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])
