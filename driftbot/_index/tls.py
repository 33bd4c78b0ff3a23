"""Connections to a package index that trust what the user's pip and uv trust."""

import ssl
from functools import cached_property
from pathlib import Path
from typing import Any

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from driftbot._index.settings import IndexSettings
from driftbot._util.errors import ReadError

_CONNECTIONS = 64


class IndexAdapter(HTTPAdapter):
    """Checks every connection, through a proxy too, against one set of certificates."""

    def __init__(self, settings: IndexSettings) -> None:
        super().__init__(pool_maxsize=_CONNECTIONS)
        self._settings = settings

    def build_connection_pool_key_attributes(
        self, request: PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        host, pool = super().build_connection_pool_key_attributes(request, verify=True)
        if host["scheme"] == "https":
            pool["ssl_context"] = self._context
        return host, pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """requests would load its one bundle for each connection. The context has them all already."""

    @cached_property
    def _context(self) -> ssl.SSLContext:
        # This starts with the system's certificates, or with those in SSL_CERT_FILE and SSL_CERT_DIR.
        context = ssl.create_default_context()
        for name in dict.fromkeys((DEFAULT_CA_BUNDLE_PATH, *self._settings.authorities)):
            path = Path(name).expanduser()
            try:
                if path.is_dir():
                    context.load_verify_locations(capath=path)
                else:
                    context.load_verify_locations(cafile=path)
            except OSError as error:
                raise ReadError(f"cannot read the certificates in {path}: {error.strerror}") from None
        if client := self._settings.client_certificate:
            try:
                # Without a password, OpenSSL would ask for one on the terminal if the key is encrypted.
                context.load_cert_chain(Path(client).expanduser(), password="")
            except OSError as error:
                raise ReadError(f"cannot read the client certificate in {client}: {error.strerror}") from None
        return context
