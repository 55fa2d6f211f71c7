"""A stand-in for Prolific on a loopback port, written from its API reference.

Like the real one it pays again each time that it is told to pay a bonus.
"""

import base64
import hmac
import json
import re
import secrets
import threading
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

TOKEN = "stand-in-token-Zx81"
WORKSPACE, PROJECT = "a" * 24, "b" * 24
FEE = 4 / 3
LONGEST_PAGE = 20
FILTERS = [
    {"filter_id": "age", "title": "Age", "type": "range", "min": 18, "max": 100},
    {
        "filter_id": "fluent-languages",
        "title": "Fluent languages",
        "type": "select",
        "choices": {"19": "English", "63": "Spanish"},
    },
]
MOVES = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}


def new_id():
    return secrets.token_hex(12)


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


class Refusal(Exception):
    def __init__(self, status, detail):
        self.status, self.detail = status, detail


class StandIn:
    def __init__(self):
        self.studies, self.submissions, self.bulks, self.subscriptions = {}, {}, {}, {}
        self.secret, self.events, self.calls = None, [], []
        self.rewards, self.bonuses = Counter(), defaultdict(list)  # by submission
        self.faults, self.throttle_every, self.throttled = [], 0, 0
        self.down = None  # a status for every call
        self.lock = threading.RLock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.standin = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def fail(self, path, how, *, after=False):
        """Spoil the next call whose path holds that: with a status, or with "hang up".

        With `after`, the call takes effect first.
        """
        self.faults.append((path, how, after))

    # What participants do on Prolific's site.

    def begin(self, study_id, person=None):
        """A new submission, or None if the study has no place."""
        with self.lock:
            study = self.studies[study_id]
            gone = ("RETURNED", "TIMED-OUT", "REJECTED")
            taken = [s for s in self._of(study_id) if s["status"] not in gone]
            if study["status"] != "ACTIVE" or len(taken) >= study["total_available_places"]:
                return None
            submission = {
                "id": new_id(),
                "participant": person or new_id(),
                "study_id": study_id,
                "started_at": datetime.now(UTC).isoformat(),
            }
            self.submissions[submission["id"]] = submission
            self.set_status(submission, "ACTIVE")
            return submission

    def link(self, submission, key="current", **claims):
        study = self.studies[submission["study_id"]]
        ids = {
            "PROLIFIC_PID": submission["participant"],
            "STUDY_ID": study["id"],
            "SESSION_ID": submission["id"],
        }
        url = re.sub(r"\{\{%(\w+)%\}\}", lambda name: ids[name[1]], study["external_study_url"])
        if not study.get("is_external_study_url_secure"):
            return url
        payload = {
            "iss": "https://www.prolific.com",
            "exp": time.time() + 120,
            "aud": url,
            "sub": submission["id"],
            "prolific": ids | {"workspace_id": WORKSPACE},
        }
        signing = jwt.PyJWK(RSAAlgorithm.to_jwk(private_key(key), as_dict=True))
        token = jwt.encode(payload | claims, signing, "RS256", {"kid": "current"})
        return f"{url}&prolific_token={token}"

    def page_leading_to(self, url):
        """For a browser: a page whose link is redirected to that address."""
        self.destination = url
        return f"{self.url}/page"

    def complete(self, submission, code, minutes=10):
        codes = self.studies[submission["study_id"]]["completion_codes"]
        actions = [a["action"] for c in codes if c["code"] == code for a in c["actions"]]
        ended = datetime.fromisoformat(submission["started_at"]) + timedelta(minutes=minutes)
        submission |= {"entered_code": code, "completed_at": ended.isoformat()}
        if "REQUEST_RETURN" in actions:
            submission["return_requested"] = ended.isoformat()
        self.set_status(submission, "AWAITING REVIEW")

    def set_status(self, submission, status):
        with self.lock:
            submission["status"] = status
            event = {
                "event_type": "submission.status.change",
                "resource_id": submission["id"],
                "participant_id": submission["participant"],
                "status": status,
            }
            self.events.append(event)

    def deliveries(self):
        """The webhook calls that are due, as (path, body, headers), for a test to make."""
        with self.lock:
            events, self.events = self.events, []
        found = []
        for subscription in filter(lambda each: each["is_enabled"], self.subscriptions.values()):
            for event in events:
                body, now = json.dumps(event), str(int(time.time()))
                digest = hmac.digest(self.secret.encode(), (now + body).encode(), "sha256")
                headers = {
                    "X-Prolific-Request-Timestamp": now,
                    "X-Prolific-Request-Signature": base64.b64encode(digest).decode(),
                    "X-Event-ID": new_id(),
                }
                found.append((urlsplit(subscription["target_url"]).path, body, headers))
        return found

    # The API.

    def answer(self, method, path, query, body):
        match [method, *path.removeprefix("/api/v1").strip("/").split("/")]:
            case ["GET", ".well-known", "study", "jwks.json"]:
                public = private_key("current").public_key()
                key = RSAAlgorithm.to_jwk(public, as_dict=True)
                return {"keys": [key | {"kid": "current", "alg": "RS256", "use": "sig"}]}
            case ["GET", "workspaces"]:
                return {"results": [{"id": WORKSPACE, "title": "Lab"}]}
            case ["GET", "workspaces", _, "projects"]:
                return {"results": [{"id": PROJECT, "title": "Toxicity"}]}
            case ["GET", "workspaces", _, "balance"]:
                return {"currency_code": "USD", "available_balance": 500_000}
            case ["GET", "projects", id]:
                return {"id": id, "workspace": WORKSPACE}
            case ["GET", "filters"]:
                return {"results": FILTERS}
            case ["POST", "study-cost-calculator"]:
                return {"total_cost": _cost(body)}
            case [_, "studies", *rest]:
                return self._studies(method, rest, body)
            case ["POST", "submissions", "bonus-payments"]:
                return self._set_up_bonuses(body)
            case ["POST", "bulk-bonus-payments", id, "pay"]:
                for submission, cents in _find(self.bulks, id):
                    self.bonuses[submission].append(cents)
                return "The bonuses will be paid."
            case [_, "submissions", *rest]:
                return self._submissions(rest, query, body)
            case [_, "hooks", *rest]:
                return self._hooks([method, *rest], body)
        raise Refusal(404, "Not found.")

    def _studies(self, method, rest, body):
        if not rest:
            needed = {"name", "description", "external_study_url", "prolific_id_option", "reward"}
            needed |= {"total_available_places", "estimated_completion_time", "completion_codes"}
            if missing := needed - body.keys():
                raise Refusal(400, {name: ["This field is required."] for name in missing})
            study = body | {"id": new_id(), "status": "UNPUBLISHED"}
            self.studies[study["id"]] = study
        else:
            study = _find(self.studies, rest[0])
        if method == "PATCH":
            if study["status"] != "UNPUBLISHED" and body.keys() != {"total_available_places"}:
                raise Refusal(400, "The study is published.")
            study |= body
        if rest[1:] == ["transition"]:
            if (study["status"], body["action"]) not in MOVES:
                raise Refusal(400, "That transition is not possible.")
            study["status"] = MOVES[study["status"], body["action"]]
        minutes = study["estimated_completion_time"]
        limit = round(2 + 2 * minutes + 2 * minutes**0.5)  # the least that Prolific allows
        return study | {"total_cost": _cost(study), "maximum_allowed_time": limit}

    def _submissions(self, rest, query, body):
        if not rest:
            size, page = min(int(query["page_size"]), LONGEST_PAGE), int(query["page"])
            rows = self._of(query["study"])[(page - 1) * size : page * size]
            if page > 1 and not rows:
                raise Refusal(404, "Invalid page.")
            names = {"participant": "participant_id", "entered_code": "study_code"}
            return {"results": [{names.get(k, k): v for k, v in row.items()} for row in rows]}
        submission = _find(self.submissions, rest[0])
        if rest[1:] == ["request-return"]:
            assert body["request_return_reasons"]
            submission["return_requested"] = datetime.now(UTC).isoformat()
        elif rest[1:] == ["transition"]:
            self._decide(submission, body)
        return submission | {"bonus_payments": self.bonuses.get(submission["id"], [])}

    def _decide(self, submission, body):
        status = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[body["action"]]
        if submission["status"] == status:
            return
        if submission["status"] not in ("AWAITING REVIEW", "TIMED-OUT"):
            raise Refusal(400, f"Submission {submission['id']} is {submission['status']}.")
        if status == "REJECTED" and (len(body["message"]) < 100 or not body["rejection_category"]):
            raise Refusal(400, {"message": ["At least 100 characters."]})
        self.rewards[submission["id"]] += status == "APPROVED"
        self.set_status(submission, status)

    def _set_up_bonuses(self, body):
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        bonuses = [(id, round(float(amount) * 100)) for id, amount in lines]
        known = {each["id"] for each in self._of(body["study_id"])}
        if strangers := [id for id, _ in bonuses if id not in known]:
            raise Refusal(400, f"Not in this study: {strangers}")
        self.bulks[id := new_id()] = bonuses
        amount = sum(cents for _, cents in bonuses)
        return {"id": id, "amount": amount, "total_amount": round(amount * FEE)}

    def _hooks(self, call, body):
        match call:
            case ["GET", "secrets"]:
                return {"results": [{"value": self.secret}] if self.secret else []}
            case ["POST", "secrets"]:
                self.secret = secrets.token_urlsafe()
                return {"value": self.secret}
            case ["GET", "subscriptions"]:
                return {"results": [s for s in self.subscriptions.values() if s["is_enabled"]]}
            case ["POST", "subscriptions"]:
                if not self.secret or not body["target_url"].startswith("https://"):
                    raise Refusal(400, "A secret and an https address are needed.")
                self.subscriptions[id] = body | {"id": (id := new_id()), "is_enabled": False}
                return {"results": [self.subscriptions[id]]}
            case ["POST", "subscriptions", id]:
                self.subscriptions[id]["is_enabled"] = body["secret"] == f"confirm-{id}"
                return self.subscriptions[id]
        raise Refusal(404, "Not found.")

    def _of(self, study_id):
        return [each for each in self.submissions.values() if each["study_id"] == study_id]


class Handler(BaseHTTPRequestHandler):
    def handle_call(self):
        standin, url = self.server.standin, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        with standin.lock:
            standin.calls.append((self.command, url.path))
            fault = next((each for each in standin.faults if each[0] in url.path), None)
            _, how, after = fault or (None, standin.down, False)
            if fault:
                standin.faults.remove(fault)
            elif standin.throttle_every and len(standin.calls) % standin.throttle_every == 0:
                how, standin.throttled = 429, standin.throttled + 1
            try:
                if self.headers.get("Authorization") != f"Token {TOKEN}":
                    raise Refusal(401, "Invalid token.")
                if after or not how:
                    answer = standin.answer(
                        self.command, url.path, dict(parse_qsl(url.query)), body
                    )
                if how == "hang up":
                    return
                if how:
                    raise Refusal(how, "Not now.")
                status = 202 if url.path.endswith("/pay/") else 200
            except Refusal as refusal:
                status, answer = refusal.status, {"error": {"detail": refusal.detail}}
            content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "0")
        if url.path.endswith("/subscriptions/") and (self.command, status) == ("POST", 200):
            self.send_header("X-Hook-Secret", f"confirm-{answer['results'][0]['id']}")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PATCH = handle_call

    def do_GET(self):
        if self.path not in ("/page", "/start"):
            self.handle_call()
            return
        self.send_response(200 if self.path == "/page" else 302)
        self.send_header("Content-Type", "text/html")
        self.send_header("Location", self.server.standin.destination)
        self.end_headers()
        self.wfile.write(b'<a href="/start">Open the study</a>')

    def log_message(self, *args):
        pass


def _cost(study):
    return round(study["reward"] * study["total_available_places"] * FEE)


def _find(rows, id):
    if id not in rows:
        raise Refusal(404, f"There is no {id}.")
    return rows[id]
