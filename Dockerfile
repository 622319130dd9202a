FROM rust:1.95-slim-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package assize

FROM python:3.13-slim-trixie
ARG SEMGREP_VERSION=1.189.0
# A mounted checkout belongs to another user, and git would refuse it. Mount only a .git folder that you made yourself.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir "semgrep==$SEMGREP_VERSION" \
    && git config --system --add safe.directory '*' \
    && useradd --uid 10001 --no-create-home --home-dir /tmp assize
COPY --from=build /source/target/release/assize /usr/local/bin/assize
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/assize/
# Semgrep and the cache need a home that any --user can write to.
ENV HOME=/tmp
USER 10001
WORKDIR /repo
ENTRYPOINT ["assize"]
CMD ["review"]
