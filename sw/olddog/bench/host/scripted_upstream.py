"""A model's server that plays a script at once, a token to an event. It is no model."""

import json
import re
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection

QUESTION = "How much is {weight} kg to {country} by {service}?"
GREETING = "Hello there!"
COUNTRIES = {"Germany": "DE", "France": "FR", "Italy": "IT", "Spain": "ES", "Austria": "AT"}

_ASKED = re.compile(r"How much is (\S+) kg to (.+?) by (\w+)\?")
_PRICE = re.compile("⟦price: (.+?)⟧")
_PROSE = "Hello! I can tell you what a parcel costs, if you give me its weight and its country."


def reply_to(question: str, written: str = "") -> tuple[str, str]:
    """The text up to the arrow, and the text that follows its answer in `written`."""
    if not (asked := _ASKED.search(question)):
        return _PROSE, ""
    weight, country, service = asked.groups()
    query = f"⟦country: {COUNTRIES[country]}; weight: {weight}; service: {service}⟧ →"
    price = _PRICE.search(written)
    return query, f" Your parcel costs {price[1] if price else 'something'} to send."


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # the proxy hangs up at a query
            super().handle()

    def do_GET(self) -> None:
        self._whole({"data": [{"id": "scripted", "owned_by": "llamacpp"}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        messages = request["messages"]
        asked = next(each for each in reversed(messages) if each["role"] == "user")
        query, rest = reply_to(asked["content"], messages[-1]["content"])
        text = query + rest if messages[-1] is asked else rest
        if not request.get("stream"):
            return self._whole({"choices": [{"message": {"content": text}}]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for token in re.findall(r" ?\w+| ?\W", text):
            self._event(json.dumps({"choices": [{"index": 0, "delta": {"content": token}}]}))
        self._event(json.dumps({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}))
        self._event("[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def _event(self, data: str) -> None:
        event = f"data: {data}\n\n".encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))

    def _whole(self, body: object) -> None:
        data = json.dumps(body).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def serve(port: Connection) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        port.send(server.server_port)
        server.serve_forever()
