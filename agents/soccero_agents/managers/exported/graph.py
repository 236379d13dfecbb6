# SHIM
from soccero_agents.managers.onnx_file import LOGITS, MASK, OBSERVATION, RETURNS, VALUES, Graph
