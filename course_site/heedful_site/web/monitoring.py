"""For load balancers and Prometheus. Nothing here names a course or a person."""

import hmac

import prometheus_client as prometheus
from aiohttp import web

from heedful_site.errors import Refused
from heedful_site.storage import settings

from .context import database

routes = web.RouteTableDef()


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self.confirmed = prometheus.Histogram(
            "heedful_summary_seconds",
            "Time to confirm a summary",
            buckets=(0.025, 0.05, 0.1, 0.25, 1, 5),
            registry=registry,
        )
        self.refused = prometheus.Counter("heedful_summaries_refused", "Summaries refused", ["code"], registry=registry)
        self.waiting = prometheus.Gauge("heedful_summaries_waiting", "Summaries not yet stored", registry=registry)
        self.dashboards = prometheus.Gauge("heedful_dashboards_open", "Live pages being followed", registry=registry)


METRICS = web.AppKey("metrics", Metrics)


@routes.get("/health")
async def health(request: web.Request) -> web.Response:
    await database(request).read(settings.read)
    return web.Response(text="ok\n")


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    token = (await database(request).read(settings.read)).metrics_token
    if not (token and hmac.compare_digest(ascii(request.headers.get("Authorization")), ascii(f"Bearer {token}"))):
        raise Refused(403, "no_token", "Metrics need the bearer token from the operator's page.")
    body = prometheus.generate_latest(request.app[METRICS].registry)
    return web.Response(body=body, headers={"Content-Type": prometheus.CONTENT_TYPE_LATEST})
