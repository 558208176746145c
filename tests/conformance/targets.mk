.PHONY: test-conformance test-conformance-node

# Either target tests another implementation with JEV_SERVER_COMMAND="its command line".
test-conformance: $(READY)
	$(BIN)/pytest -q tests/conformance/test_transcripts.py

test-conformance-node: $(READY)
	cd protocol/node && npm install --no-package-lock --no-audit --no-fund --silent
	node --test-reporter=spec protocol/node/run.js $(or $(JEV_SERVER_COMMAND),$(BIN)/jev-server)
