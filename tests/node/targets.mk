.PHONY: test-node

# Type-checks the Node client and the plugins, and tests them against the real server. It needs Node 20 and no host.
test-node: $(READY)
	cd editors/node && npm install --no-package-lock --ignore-scripts --no-audit --no-fund && npm test
