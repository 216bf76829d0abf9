"""One module for each resource."""

from fastapi import APIRouter

from worldlink.app.api.routes import documents, entities, health, jobs, link, models, page, reconcile, review, worlds


def all_routes() -> APIRouter:
    routes = APIRouter(generate_unique_id_function=lambda route: route.name)
    for module in (link, worlds, entities, documents, review, models, reconcile, jobs, health, page):
        for router in module.ROUTERS:
            routes.include_router(router)
    return routes
