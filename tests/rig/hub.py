"""A loopback stand-in for huggingface.co, for sources and faults that the real one cannot give."""

import hashlib
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.variables = {"HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}"}
        self.files = {}
        self.requests = []
        self.corrupt = set()
        self.gates = {}
        # By file name: "truncated", "stalled" or "refused".
        self.faults = {}

    def offer(self, repository, files):
        """`files` maps names in the repository to local paths."""
        self.files |= {(repository, name): path for name, path in files.items()}

    def hold(self, name):
        """Stall this file half way, until the event returned is set."""
        self.gates[name] = threading.Event()
        return self.gates[name]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._describe()

    def do_GET(self):
        if found := self._describe():
            name, content = found
            if name in self.server.corrupt:
                content = content[:-1] + bytes([content[-1] ^ 1])
            fault = self.server.faults.get(name)
            self.wfile.write(content[: 1000 if fault else len(content) // 2])
            if fault:
                time.sleep(3 * (fault == "stalled"))
                return
            if name in self.server.gates:
                self.server.gates[name].wait(120)
            self.wfile.write(content[len(content) // 2 :])

    def _describe(self):
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        repository, _, rest = unquote(self.path[1:]).partition("/resolve/")
        name = rest.partition("/")[2]
        if (repository, name) not in self.server.files:
            self.send_error(404)
            return None
        if self.server.faults.get(name) == "refused":
            self.send_error(403)
            return None
        content = self.server.files[repository, name].read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", "c0" * 20)
        self.end_headers()
        return name, content

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield hub
        finally:
            for gate in hub.gates.values():
                gate.set()
            hub.shutdown()
