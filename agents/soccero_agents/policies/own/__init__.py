"""A user's own network: checking it, exporting it to ONNX, and training it in the league."""
