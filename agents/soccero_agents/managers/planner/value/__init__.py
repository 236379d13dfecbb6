"""From features to a value: the network, its saved weights, and the evaluator that the look-ahead is handed."""
