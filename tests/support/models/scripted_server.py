"""An OpenAI-compatible server that plays a script. It shows nothing about any real server."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STOP = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
DROP = object()


def refusal(status, message, **more):
    return status, {"error": {"message": message, **more}}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.keys.append(
            self.headers["OpenAI-Organization"] or self.headers["Authorization"]
        )
        self._whole(*self.server.models)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        script = self.server.answer(request)
        if isinstance(script, tuple):
            return self._whole(*script)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        try:
            for step in script:
                if step is DROP:
                    return
                self._play(step)
            self.wfile.write(b"0\r\n\r\n")
        except OSError:
            self.server.cancelled.set()

    def _play(self, step):
        """A number is a pause, a text is content, a dict is a chunk, and bytes go as they are."""
        if isinstance(step, float):
            return time.sleep(step)
        if isinstance(step, str):
            step = {"choices": [{"index": 0, "delta": {"content": step}}]}
        data = step if isinstance(step, bytes) else f"data: {json.dumps(step)}\n\n".encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def _whole(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Connection", "close")
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(data)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def scripted_server(*scripts, answer=None, owner="llamacpp", models=None):
    """Each request gets the next script, or what `answer(request)` gives."""
    waiting = iter(scripts)
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.answer = answer or (lambda _: next(waiting))
        server.models = models or (200, {"data": [{"id": "scripted", "owned_by": owner}]})
        server.requests, server.keys, server.cancelled = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
