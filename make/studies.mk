# The circuits and the S-box bounds: docs/hardware.md and docs/analysis.md describe them.
.PHONY: hardware test-hardware lint-hardware analysis test-analysis

HARDWARE = PATH="$(CURDIR)/$(VENV)/bin:$$PATH" $(MAKE) -C hardware
hardware: build $(VENV)/has-hardware
	$(HARDWARE) measure

test-hardware: build $(VENV)/has-hardware
	$(HARDWARE) test

lint-hardware:
	$(HARDWARE) lint

analysis: $(VENV)/has-analysis
	$(VENV)/bin/python -m analysis $(ARGS)

test-analysis: build $(VENV)/has-analysis
	$(VENV)/bin/python -m unittest discover --start-directory analysis --top-level-directory .
