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


def ending(reason):
    return {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def delta(**fields):
    return {"choices": [{"index": 0, "delta": fields}]}


def calling(name, arguments, id="call_1"):
    """The steps of a script that makes one call, with its arguments in two pieces."""
    first = {"index": 0, "id": id, "function": {"name": name, "arguments": arguments[:3]}}
    rest = {"index": 0, "function": {"arguments": arguments[3:]}}
    return [delta(tool_calls=[first]), delta(tool_calls=[rest]), ending("tool_calls")]


def usage(prompt, completion):
    """The step that follows `STOP`."""
    return {"choices": [], "usage": {"prompt_tokens": prompt, "completion_tokens": completion}}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.server.connections += 1
        with suppress(ConnectionError):  # olddog hangs up at a trigger
            super().handle()

    def do_GET(self):
        self.server.keys.append(
            self.headers["OpenAI-Organization"] or self.headers["Authorization"]
        )
        self._whole(*self.server.models)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "quick brown fox" in request["messages"][0]["content"]:
            self.server.probes.append(request)
            script = self.server.probed
        else:
            self.server.requests.append(request)
            script = self.server.answer(request)
        if isinstance(script, tuple):
            return self._whole(*script)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.close_connection = True  # unless the script is played to its end
        try:
            for step in script:
                if step is DROP:
                    return
                self._play(step)
            self.wfile.write(b"0\r\n\r\n")
            self.close_connection = False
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
        self.send_header("Retry-After-Ms", str(self.server.retry_after_ms))
        self.send_header("Connection", "close")
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(data)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    retry_after_ms = 1


@contextmanager
def scripted_server(*scripts, answer=None, owner="llamacpp", models=None, probed=None):
    """Each request gets the next script, or what `answer(request)` gives.

    The probe of prefills is kept apart from them. It gets `probed`, by default a continuation.
    """
    waiting = iter(scripts)
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.answer = answer or (lambda _: next(waiting))
        server.models = models or (200, {"data": [{"id": "scripted", "owned_by": owner}]})
        server.requests, server.keys, server.cancelled = [], [], threading.Event()
        server.probed, server.probes, server.connections = probed or [" lazy", STOP], [], 0
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
