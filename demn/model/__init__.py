"""The network, its two encoders and their inputs."""
