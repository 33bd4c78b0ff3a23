"""The HTTP routes."""

import hashlib
import hmac
import re
from http import HTTPStatus
from urllib.parse import unquote_to_bytes

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from driftbot._server.events import EVERY_WATCH, concerned
from driftbot._server.jobs import Jobs
from driftbot._server.ledger import QUEUE_FAULTS
from driftbot._server.metrics import Metrics
from driftbot._server.repository_events import repositories_concerned
from driftbot._util import log

_MOST_BYTES = 25 * 2**20


class _Refused(Exception):
    """A delivery that is answered with an error."""

    def __init__(self, status: HTTPStatus, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Routes:
    """Answers deliveries, health checks and Prometheus. It only queues: the jobs run elsewhere."""

    def __init__(self, jobs: Jobs, secret: bytes) -> None:
        self._jobs = jobs
        self._secret = secret
        self._metrics = Metrics(jobs)

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/webhook", self.webhook, methods=["POST"]),
                Route("/healthz", self.health),
                Route("/metrics", self.metrics),
            ]
        )

    async def webhook(self, request: Request) -> Response:
        delivery = re.sub(r"[^\w-]", "", request.headers.get("x-github-delivery", ""))[:64] or "unknown"
        with log.context(delivery=delivery):
            try:
                chunks = await self._signed_body(request)
                watches = await run_in_threadpool(self._queue, request.headers, chunks, delivery)
                response = JSONResponse({"queued": watches}, 202 if watches else 200)
            except _Refused as refusal:
                log.warning("delivery refused", status=refusal.status.value, error=refusal)
                response = JSONResponse({"error": str(refusal)}, refusal.status.value)
        self._metrics.deliveries.labels(response.status_code).inc()
        return response

    def health(self, _: Request) -> Response:
        try:
            self._jobs.huey.pending_count()
        except QUEUE_FAULTS:
            return JSONResponse({"status": "the queue is down"}, 503)
        return JSONResponse({"status": "ok", "config": "stale" if self._jobs.config.fault else "ok"})

    def metrics(self, _: Request) -> Response:
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def _signed_body(self, request: Request) -> list[bytes]:
        _check_size(int(request.headers.get("content-length", 0)))
        claimed = request.headers.get("x-hub-signature-256", "").encode()
        signature = hmac.new(self._secret, digestmod=hashlib.sha256)
        chunks = []
        size = 0
        try:
            async for chunk in request.stream():
                size += len(chunk)
                _check_size(size)
                if claimed:  # An unsigned body is only counted, so it takes no memory.
                    signature.update(chunk)
                    chunks.append(chunk)
        except ClientDisconnect:
            raise _Refused(HTTPStatus.BAD_REQUEST, "the body was cut short") from None
        if not hmac.compare_digest(claimed, f"sha256={signature.hexdigest()}".encode()):
            raise _Refused(HTTPStatus.UNAUTHORIZED, "X-Hub-Signature-256 is missing or wrong")
        return chunks

    def _queue(self, headers: Headers, chunks: list[bytes], delivery: str) -> list[str]:
        """Queue the watches that a delivery concerns, and give their names."""
        event = headers.get("x-github-event", "")
        payload = _payload(b"".join(chunks), headers.get("content-type", ""))
        config, ledger = self._jobs.config, self._jobs.ledger
        try:
            watches = concerned(
                event, payload, config.current, config.source.address, lambda w: ledger.record(w).tracked
            )
            if EVERY_WATCH in watches:
                config.pushed_to = True
            if config.current.installations:
                watches += repositories_concerned(event, payload, ledger, self._jobs.settings.server_url)
            self._jobs.request(watches, delivery)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise _Refused(HTTPStatus.BAD_REQUEST, "the payload is not a JSON object") from None
        except QUEUE_FAULTS as error:
            log.error("the queue is down", cause=error)
            raise _Refused(HTTPStatus.SERVICE_UNAVAILABLE, "the queue is down") from None
        log.log("info" if watches else "debug", "delivery", kind=event[:40], watch=",".join(watches[:20]))
        return watches


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "a delivery may have 25 MB at most")


def _payload(body: bytes, content_type: str) -> bytes:
    """The JSON, which a webhook can be set to send as a form's field."""
    is_form = content_type.lower().startswith("application/x-www-form-urlencoded")
    if is_form and (field := re.search(rb"(?:^|&)payload=([^&]*)", body)):
        return unquote_to_bytes(field[1].replace(b"+", b" "))
    return body
