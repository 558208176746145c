PYTHONS ?= $(PYTHON)

.PHONY: test-install

# Installs from a wheel and from this repository's last commit, outside the checkout, with each of PYTHONS.
test-install: $(READY)
	JEV_PYTHONS="$(PYTHONS)" $(BIN)/pytest -q tests/installed
