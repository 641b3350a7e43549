"""Running the networks: quantised on OpenVINO for the CPU, or in torch for CUDA."""
