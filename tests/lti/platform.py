"""An LMS on loopback. It signs real tokens, and checks ours against our published keys."""

import json
import secrets
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
CLIENT, DEPLOYMENT = "client-1", "1"


@cache
def key_named(name):
    return rsa.generate_private_key(65537, 2048)


def member(subject, role="Learner", **more):
    return {"user_id": subject, "name": subject.title(), "roles": [f"{ROLES}membership#{role}"], **more}


class Lms:
    def __init__(self, url):
        self.url, self.kid = url, "first"
        self.our_keys = None  # A function that gets the tool's key set.
        self.members, self.page_size = [], 2
        self.asked, self.overrides, self.messages = [], {}, {}
        self.tool = self.received = None

    def message(self, who, role="Learner", *, course="7", custom=None, choose=False, **changes):
        message = {
            "iss": self.url,
            "aud": CLIENT,
            "sub": who,
            "name": who.title(),
            "iat": int(time.time()),
            "exp": int(time.time()) + 60,
            LTI + "version": "1.3.0",
            LTI + "deployment_id": DEPLOYMENT,
            LTI + "message_type": "LtiDeepLinkingRequest" if choose else "LtiResourceLinkRequest",
            LTI + "roles": [f"{ROLES}membership#{role}"],
            LTI + "context": {"id": course, "title": f"Biology {course}"},
            LTI + "custom": custom or {},
            ROSTER: {"context_memberships_url": f"{self.url}/members?course={course}"},
        }
        wishes = {
            "deep_link_return_url": f"{self.url}/chosen",
            "accept_types": ["ltiResourceLink"],
            "data": "d",
        }
        message |= (
            {DEEP + "deep_linking_settings": wishes} if choose else {LTI + "resource_link": {"id": "9"}}
        )
        return {name: value for name, value in (message | changes).items() if value is not None}

    def sign(self, message, key=None):
        return jwt.encode(message, key_named(key or self.kid), "RS256", headers={"kid": self.kid})

    def verify(self, token, audience):
        key = jwt.PyJWKSet.from_dict(self.our_keys())[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer=CLIENT)

    def beginning(self, message):
        """The address that launches this message."""
        self.messages[hint := secrets.token_hex(4)] = message
        login = {"iss": self.url, "client_id": CLIENT, "login_hint": message["sub"], "lti_message_hint": hint}
        return f"{self.url}/begin?{urlencode(login)}"

    def page_around(self, url):
        return f"{self.url}/course?{urlencode({'frame': url})}"

    # Each of these answers the path of its name.

    def at_keys(self, request):
        return {"keys": [RSAAlgorithm.to_jwk(key_named(self.kid).public_key(), True) | {"kid": self.kid}]}

    def at_token(self, request):
        self.verify(request.fields["client_assertion"], f"{self.url}/token")
        return {"access_token": "roster-token"} if request.fields["scope"] == SCOPE else 400

    def at_members(self, request):
        if request.headers["Authorization"] != "Bearer roster-token":
            return 401
        course, start = request.fields["course"], int(request.fields.get("from", 0))
        if (end := start + self.page_size) < len(self.members):
            request.extra["Link"] = f'<{self.url}/members?course={course}&from={end}>; rel="next"'
        return {"context": {"id": course}, "members": self.members[start:end]}

    def at_configuration(self, request):
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        urls = {
            name: f"{self.url}/{path}" for name, path in (paths | {"registration_endpoint": "tools"}).items()
        }
        places = [{"type": "LtiDeepLinkingRequest", "placements": ["ContentArea", "editor_button"]}]
        described = {
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"messages_supported": places}
        }
        return {"issuer": self.url, "scopes_supported": [SCOPE], **urls, **described}

    def at_tools(self, request):
        if request.headers["Authorization"] != "Bearer once":
            return 401
        self.tool = json.loads(request.body)
        return {"client_id": CLIENT, TOOL: {"deployment_id": DEPLOYMENT}}

    def at_course(self, request):
        listen = "onmessage = (event) => (document.title = event.data.subject)"
        source = escape(request.fields["frame"])
        return (
            f'<meta name="viewport" content="width=device-width"><script>{listen}</script>'
            f'<h1>Course</h1><iframe title="Tool" width="100%" height="480" src="{source}"></iframe>'
        )

    def at_begin(self, request):
        return _posting(self.tool["initiate_login_uri"], request.fields)

    def at_auth(self, request):
        asked = request.fields
        if asked["redirect_uri"] not in self.tool["redirect_uris"] or asked["client_id"] != CLIENT:
            return 400
        token = self.sign(self.messages.pop(asked["lti_message_hint"]) | {"nonce": asked["nonce"]})
        return _posting(asked["redirect_uri"], {"id_token": token, "state": asked["state"]})

    def at_chosen(self, request):
        self.received = self.verify(request.fields["JWT"], self.url)
        return "<p>Link received</p>"


def _posting(url, fields):
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in fields.items()
    )
    return f'<form method="post" action="{url}">{inputs}</form><script>document.forms[0].submit()</script>'


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        lms, url = self.server.lms, urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.fields, self.extra = dict(parse_qsl(url.query) + parse_qsl(self.body)), {}
        lms.asked.append(name := url.path.strip("/"))
        answer = (lms.overrides.get(name) or getattr(lms, f"at_{name}", lambda request: 204))(self)
        status, answer = (answer, "") if isinstance(answer, int) else (200, answer)
        kind, text = (
            ("text/html", answer) if isinstance(answer, str) else ("application/json", json.dumps(answer))
        )
        with suppress(OSError):  # The tool may have given up.
            self.send_response(status)
            for header, value in {"Content-Type": kind, **self.extra}.items():
                self.send_header(header, value)
            self.end_headers()
            self.wfile.write(text.encode())

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *args):
        pass


@contextmanager
def running_lms():
    """It is on `localhost`, which to a browser is another site than 127.0.0.1."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.lms = Lms(f"http://localhost:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.lms
        server.shutdown()
