# Build from the top of the checkout: docker build --file deploy/Dockerfile --tag crokodil .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/crokodil
WORKDIR /source
COPY requirements.txt ./
RUN /opt/crokodil/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/crokodil/bin/pip install --no-cache-dir --constraint scripts/constraints.txt ".[s3]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home crokodil && install --directory --owner crokodil --mode 700 /data
COPY --from=build /opt/crokodil /opt/crokodil
ENV PATH=/opt/crokodil/bin:$PATH CROKODIL_DATA_DIR=/data HF_HOME=/data/models
USER crokodil
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["crokodil"]
CMD ["serve", "--host", "0.0.0.0"]
