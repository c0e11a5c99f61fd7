# Run `deno task build` first: the image is made from dist/.

# Any image with the runtime at /deno.
ARG DENO_IMAGE=denoland/deno:bin-2.9.6
# What the server runs on. It needs glibc and libgcc, and no shell.
ARG BASE_IMAGE=debian:13-slim
# Used only while building. It needs a shell, and setcap or apt-get.
ARG TOOLS_IMAGE=debian:13-slim

FROM ${DENO_IMAGE} AS runtime

FROM ${TOOLS_IMAGE} AS staging
RUN command -v setcap || (apt-get update && apt-get install -y --no-install-recommends libcap2-bin)
COPY --from=runtime /deno /stage/deno
# Cumulocity has a service listen on port 80. It grants NET_BIND_SERVICE, but a user other than root gets a capability
# only from the file that it runs.
RUN setcap cap_net_bind_service=+ep /stage/deno
COPY dist /stage/app
# The one core snapshot to keep, which becomes the default. Without it, all are kept.
ARG SPEC=""
RUN set -e; mkdir -p /stage/data; chmod -R a+rX /stage/app; \
    if [ -n "$SPEC" ]; then \
      cd /stage/app/openapi; mv "core/$SPEC.json" .; rm -f core/*; mv "$SPEC.json" core; test -f dtm/release.json; \
    fi

FROM ${BASE_IMAGE}
COPY --from=staging /stage/deno /usr/local/bin/deno
COPY --from=staging /stage/app /app
COPY --from=staging --chown=65532:65532 /stage/data /data
# The runtime's cache only speeds up a start, so /tmp need not be writable.
ENV HOST=0.0.0.0 MC8YP_HOME=/data MC8YP_KEYRING=off DENO_DIR=/tmp/deno
USER 65532:65532
EXPOSE 3000
ENTRYPOINT ["/usr/local/bin/deno", "run", "-A", "--config", "/app/deno.json", "--env-file=/app/runtime.env", "/app/mc8yp.js"]
CMD ["serve"]
