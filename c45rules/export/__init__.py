"""Rule sets as SQL, CQL, PMML, DMN, Python and JSON."""
