"""Lower bounds on active S-boxes. docs/analysis.md has the results and the method."""
