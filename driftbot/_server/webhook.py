"""The HTTP routes."""

import hashlib
import hmac
import re
from urllib.parse import unquote_to_bytes

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from driftbot._server.events import EVERY_WATCH, concerned
from driftbot._server.jobs import Jobs
from driftbot._server.ledger import QUEUE_FAULTS
from driftbot._server.metrics import Metrics
from driftbot._util import log

_MOST_BYTES = 25 * 2**20
_Answer = tuple[int, dict[str, object]]
_TOO_LARGE: _Answer = 413, {"error": "a delivery may have 25 MB at most"}
_UNSIGNED: _Answer = 401, {"error": "X-Hub-Signature-256 is missing or wrong"}


def make_app(jobs: Jobs, secret: bytes) -> Starlette:
    metrics = Metrics(jobs)

    async def webhook(request: Request) -> Response:
        delivery = re.sub(r"[^\w-]", "", request.headers.get("x-github-delivery", ""))[:64] or "unknown"
        with log.context(delivery=delivery):
            status, answer = await receive(request, delivery)
            if status >= 400:
                log.warning("delivery refused", status=status, **answer)
        metrics.deliveries.labels(status).inc()
        return JSONResponse(answer, status)

    async def receive(request: Request, delivery: str) -> _Answer:
        if int(request.headers.get("content-length", 0)) > _MOST_BYTES:
            return _TOO_LARGE
        claimed = request.headers.get("x-hub-signature-256", "").encode()
        signature, chunks, size = hmac.new(secret, digestmod=hashlib.sha256), [], 0
        try:
            async for chunk in request.stream():
                if (size := size + len(chunk)) > _MOST_BYTES:
                    return _TOO_LARGE
                if claimed:
                    signature.update(chunk)
                    chunks.append(chunk)
        except ClientDisconnect:
            return 400, {"error": "the body was cut short"}
        if not hmac.compare_digest(claimed, f"sha256={signature.hexdigest()}".encode()):
            return _UNSIGNED
        is_form = (
            request.headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded")
        )
        return await run_in_threadpool(
            accept, request.headers.get("x-github-event", ""), chunks, is_form, delivery
        )

    def accept(event: str, chunks: list[bytes], is_form: bool, delivery: str) -> _Answer:
        payload = b"".join(chunks)
        if is_form and (field := re.search(rb"(?:^|&)payload=([^&]*)", payload)):
            payload = unquote_to_bytes(field[1].replace(b"+", b" "))
        config, ledger = jobs.config, jobs.ledger
        try:
            watches = concerned(
                event, payload, config.current, config.source.address, lambda w: ledger.record(w).tracked
            )
            config.pushed_to |= EVERY_WATCH in watches
            jobs.request(watches, delivery)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return 400, {"error": "the payload is not a JSON object"}
        except QUEUE_FAULTS as error:
            log.error("the queue is down", cause=error)
            return 503, {"error": "the queue is down"}
        log.log("info" if watches else "debug", "delivery", kind=event[:40], watch=",".join(watches[:20]))
        return 202 if watches else 200, {"queued": watches}

    def health(_: Request) -> Response:
        try:
            jobs.huey.pending_count()
        except QUEUE_FAULTS:
            return JSONResponse({"status": "the queue is down"}, 503)
        return JSONResponse({"status": "ok", "config": "stale" if jobs.config.fault else "ok"})

    def scrape(_: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return Starlette(
        routes=[
            Route("/webhook", webhook, methods=["POST"]),
            Route("/healthz", health),
            Route("/metrics", scrape),
        ]
    )
