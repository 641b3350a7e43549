# Runs the NLG server on an NVIDIA GPU: docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  nlg:
    build: {target: cuda}
    environment:
      MIEN_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
