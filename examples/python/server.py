"""A small API behind Headroom, on the standard library alone: python3 server.py

  HEADROOM_URL    the enforcement listener (default http://127.0.0.1:8081)
  HEADROOM_TOKEN  from `headroom token create --name example --role service`
  LISTEN          where to serve (default 127.0.0.1:3000)

Every path answers with the caller's account, except that /fail is a 500 and
so free, and /rows?count=N costs N units.
"""

import json
import logging
import os
import re
import sys
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urljoin
from urllib.request import Request, urlopen

URL = os.environ.get("HEADROOM_URL", "http://127.0.0.1:8081")
TOKEN = os.environ.get("HEADROOM_TOKEN") or sys.exit(
    "Set HEADROOM_TOKEN to the output of: headroom token create --name example --role service"
)
UNAVAILABLE = {
    "allowed": False,
    "status": 503,
    "reason": "unavailable",
    "headers": {"X-Headroom-Reason": "unavailable", "Retry-After": "1"},
}


def ask(path, /, **body):
    """Returns Headroom's answer, or logs why there is none."""
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    try:
        with urlopen(Request(urljoin(URL, path), json.dumps(body).encode(), headers), timeout=5) as reply:
            return json.load(reply)
    except (OSError, HTTPException, ValueError) as error:
        logging.error("Headroom's %s failed: %s", path, error)
        return None


def api(path, query, caller):
    """Your API. Returns the status, the body, and the real cost if it is not the endpoint's."""
    if path == "/fail":
        return 500, {"error": "this call is free"}, None
    if path == "/rows":
        count = parse_qs(query).get("count", [""])[0]
        if not re.fullmatch(r"[0-9]{1,5}", count):
            return 400, {"error": "count must be a number from 0 to 99999"}, None
        return 200, caller, int(count)
    return 200, caller, None


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        path, _, query = self.path.partition("?")
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        key = self.headers.get("X-API-Key") or (token.strip() if scheme.lower() == "bearer" else "")
        decision = ask("/v1/check", key=key, method=self.command, path=path, hold_seconds=600) or UNAVAILABLE

        headers = dict(decision["headers"])
        caller = {"account": headers.pop("X-Headroom-Account", ""), "key_id": headers.pop("X-Headroom-Key-Id", "")}
        if not decision["allowed"]:
            problem = {"status": decision["status"], "reason": decision["reason"]}
            return self.reply(decision["status"], "application/problem+json", headers, problem)

        try:
            status, body, cost = api(path, query, caller)
        except Exception:
            logging.exception("The API failed")
            status, body, cost = 500, {"error": "internal error"}, None
        if status >= 500:
            cost = 0
        if decision["hold_id"] and cost not in (None, decision["cost"]):
            ask("/v1/settle", hold_id=decision["hold_id"], cost=cost)
        self.reply(status, "application/json", headers, body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve

    def reply(self, status, content_type, headers, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Type": content_type, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


host, port = os.environ.get("LISTEN", "127.0.0.1:3000").split(":")
Server((host, int(port)), Handler).serve_forever()
