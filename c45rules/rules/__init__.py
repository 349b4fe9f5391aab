"""Rule sets, their file and the evaluator. Only the standard library and PyYAML are used."""
