"""A network from any framework, exported to ONNX. It plays without its source, and loading it runs no code."""
