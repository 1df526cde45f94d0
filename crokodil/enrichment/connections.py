"""An HTTP session that reaches only permitted addresses, and that another thread can cut off."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests_hardened import Config, HTTPSession
from requests_hardened.ip_filter import InvalidIPAddress
from requests_hardened.ip_filter_adapter import IPFilterAdapter

from crokodil.enrichment.addresses import Networks, may_connect

USER_AGENT = "CROKODIL"


class GuardedSession(HTTPSession):
    """For one download. It follows no redirects."""

    def __init__(self, allowed: Networks, seconds: float) -> None:
        super().__init__(
            Config(
                ip_filter_enable=True,
                ip_filter_allow_loopback_ips=False,
                never_redirect=True,
                default_timeout=(seconds, seconds),
                user_agent_override=USER_AGENT,
            )
        )
        self.trust_env = False
        self._sockets = _Sockets()
        for scheme in ("http", "https"):
            self.mount(f"{scheme}://", _Adapter(scheme == "https", allowed, self._sockets))

    def resolve_redirects(self, *args: Any, **kwargs: Any) -> Iterator[Any]:
        """Even for a redirect that it does not follow, requests would read the body, however long."""
        return iter(())

    def cut_off(self) -> None:
        self._sockets.cut_off()


class _Sockets:
    """A timeout applies to each read, so only shutting the socket stops a server that drips bytes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: list[socket.socket] = []
        self._cut = False

    def watch(self, connected: socket.socket) -> socket.socket:
        with self._lock:
            if self._cut:
                connected.close()
                raise TimeoutError
            self._open.append(connected.dup())  # TLS takes over the original.
        return connected

    def cut_off(self) -> None:
        with self._lock:
            self._cut = True
            for duplicate in self._open:
                with suppress(OSError), duplicate:
                    duplicate.shutdown(socket.SHUT_RDWR)


class _Adapter(IPFilterAdapter):
    """The library resolves the host once and pins the address, but knows of no allowed ranges."""

    def __init__(self, secure: bool, allowed: Networks, sockets: _Sockets) -> None:
        super().__init__(is_https_proto=secure)
        self._allowed, self._sockets = allowed, sockets

    def build_connection_pool_key_attributes(
        self, request: PreparedRequest, verify: Any, cert: Any = None
    ) -> Any:
        host: Any
        pool: Any
        try:
            host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        except InvalidIPAddress as private:
            host, pool = HTTPAdapter.build_connection_pool_key_attributes(self, request, verify, cert)
            if host["scheme"] == "https":
                pool |= {"assert_hostname": host["host"], "server_hostname": host["host"]}
            host["host"] = str(private.args[0])
        if not may_connect(ip_address(host["host"].strip("[]")), self._allowed):
            raise InvalidIPAddress
        return host, pool

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        watch = self._sockets.watch
        unwatched: Any = type(pool).ConnectionCls

        class Watched(unwatched):
            def _new_conn(self) -> socket.socket:
                return watch(super()._new_conn())

        pool.ConnectionCls = Watched
        return pool
