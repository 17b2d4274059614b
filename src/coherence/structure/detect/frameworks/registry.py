"""The frameworks that are looked for. Of two that find the same one, the first names it."""

from coherence.structure.detect.frameworks import (
    celery,
    click,
    console_scripts,
    django,
    express,
    fastapi,
    flask,
    hono,
    mcp,
    nextjs,
    package_bins,
)

FRAMEWORKS = (
    fastapi.FRAMEWORK,
    flask.FRAMEWORK,
    django.FRAMEWORK,
    celery.FRAMEWORK,
    click.FRAMEWORK,
    console_scripts.FRAMEWORK,
    mcp.PYTHON,
    mcp.SCRIPT,
    express.FRAMEWORK,
    hono.FRAMEWORK,
    nextjs.FRAMEWORK,
    package_bins.FRAMEWORK,
)
