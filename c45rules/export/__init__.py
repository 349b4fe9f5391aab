"""Rule sets as SQL, PMML, DMN, Python and JSON."""
