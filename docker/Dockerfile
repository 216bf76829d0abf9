# tests/deployment runs these steps without Docker, so keep to the instructions that it knows.
FROM python:3.14.8-slim-bookworm

RUN useradd --uid 1000 --create-home worldlink
# A new named volume takes the owner of the folder that it covers.
RUN install --directory --owner 1000 --mode 700 /data /cache /secrets

RUN python -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH
WORKDIR /opt/worldlink

# cpu or cuda. The CUDA build brings its own libraries, and needs only the host's driver.
ARG TORCH=cpu
COPY scripts/install-torch docker/requirements.txt ./
RUN export PIP_NO_CACHE_DIR=1 && ./install-torch python $TORCH && pip install --requirement requirements.txt torch

COPY pyproject.toml README.md LICENSE docker/make-secrets ./
COPY worldlink worldlink
COPY app app
COPY models models
COPY index index
COPY examples examples
RUN pip install --no-cache-dir --constraint requirements.txt . && rm -rf build worldlink worldlink.egg-info app models index

ENV WORLDLINK_DATA=/data WORLDLINK_CACHE=/cache/worldlink HF_HOME=/cache/huggingface
USER 1000
EXPOSE 8000
CMD ["worldlink", "serve", "--host", "0.0.0.0"]
