# From the repository's root:
#   docker build -f infra/Dockerfile -t seasift:0.1.0-cpu .
#   docker build -f infra/Dockerfile -t seasift:0.1.0-cuda --build-arg TORCH=cu130 .
# PyTorch's CUDA wheels bring their own libraries, so both images have one base.
FROM python:3.11-slim-bookworm AS build

ARG TORCH=cpu
ENV PATH=/opt/seasift/bin:$PATH
RUN python -m venv /opt/seasift \
    && pip install --no-cache-dir --index-url "https://download.pytorch.org/whl/$TORCH" torch==2.13.0
COPY . /source
# hadolint ignore=DL3013
RUN pip install --no-cache-dir "/source[cluster]"

FROM python:3.11-slim-bookworm

# Without ray_bootstrap_config.yaml, a Ray head asks cloud metadata addresses where it is.
RUN useradd --create-home --uid 1000 seasift \
    && echo '{}' > /home/seasift/ray_bootstrap_config.yaml \
    # KubeRay starts a login shell, which resets PATH.
    && echo "export PATH=/opt/seasift/bin:\$PATH" > /etc/profile.d/seasift.sh
COPY --from=build /opt/seasift /opt/seasift
# With usage statistics off, Ray still reports that they are, unless it has nowhere to.
ENV PATH=/opt/seasift/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=nowhere \
    MLFLOW_DISABLE_TELEMETRY=true
USER 1000:1000
WORKDIR /home/seasift
CMD ["seasift", "--help"]
