"""The benchmark: `python -m tests.bench`. docs/performance.md gives its method and figures."""
