# Links and adapts on NVIDIA GPUs. The host needs the driver and the NVIDIA Container Toolkit.
#
#   docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build --wait
x-gpu: &gpu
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
            count: all # Each uses the first, unless WORLDLINK_ADAPT_GPUS gives adaptation more.
            capabilities: [gpu]

services:
  api:
    <<: *gpu
    image: worldlink-api:cuda

  worker:
    <<: *gpu
    image: worldlink-worker:cuda
