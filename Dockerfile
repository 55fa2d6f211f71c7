FROM python:3.11-slim-trixie AS build
ARG EXTRAS=models
RUN python -m venv /opt/rubricate
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/rubricate/bin/pip install --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

# Its files are copied, since an ordinary user may not be able to read those of the clone.
FROM caddy:2 AS proxy
RUN chown -R 1000:1000 /data /config
COPY --chown=1000:1000 deploy/Caddyfile /etc/caddy/Caddyfile
COPY --chown=1000:1000 deploy/unavailable.html /srv/unavailable.html
COPY --chown=1000:1000 static /srv/static
USER 1000:1000

FROM python:3.11-slim-trixie
# curl is for the health check. Backups need a client of the server's major version.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home rubricate \
    && install --directory --owner rubricate --group rubricate --mode 700 /data
COPY --from=build /opt/rubricate /opt/rubricate
ENV PATH=/opt/rubricate/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    DJANGO_SETTINGS_MODULE=rubricate.settings \
    RUBRICATE_HOME=/data
USER rubricate
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["rubricate", "serve", "--host", "0.0.0.0"]
