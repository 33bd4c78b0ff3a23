FROM python:3.13-slim AS build
WORKDIR /src
COPY requirements/ requirements/
RUN python -m venv /opt/driftbot \
    && /opt/driftbot/bin/pip install --quiet --no-cache-dir --require-hashes -r requirements/runtime.txt
RUN python -m venv /opt/builder \
    && /opt/builder/bin/pip install --quiet --no-cache-dir --require-hashes -r requirements/build.txt
COPY pyproject.toml README.md LICENSE ./
COPY driftbot/ driftbot/
RUN /opt/builder/bin/hatchling build -t wheel \
    && /opt/driftbot/bin/pip install --quiet --no-cache-dir --no-deps --no-index dist/*.whl

FROM python:3.13-slim
RUN apt-get update -qq \
    && apt-get install -qq --no-install-recommends git ca-certificates openssh-client \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home driftbot \
    && install -d -o driftbot -g driftbot /var/cache/driftbot
COPY --from=build /opt/driftbot /opt/driftbot
ENV PATH=/opt/driftbot/bin:$PATH DRIFTBOT_CACHE_DIR=/var/cache/driftbot
USER 10001
WORKDIR /home/driftbot
VOLUME /var/cache/driftbot
EXPOSE 8080
ENTRYPOINT ["driftbot"]
CMD ["--help"]
