# Runs the cross-encoder on an NVIDIA GPU. The host needs the driver and the NVIDIA Container Toolkit.
#
#   docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build --wait
services:
  api:
    image: worldlink-api:cuda
    build:
      args:
        TORCH: cuda
    environment:
      WORLDLINK_DEVICE: cuda # Not `auto`, which would hide a missing GPU by falling back to the CPU.
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
