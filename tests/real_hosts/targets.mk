JEV_TEST_CACHE ?= .cache
HOSTS ?= claude codex gemini copilot dsh opencode pi acp
HOSTS_DIR ?= $(JEV_TEST_CACHE)/hosts
HOST_RUNS ?= $(JEV_TEST_CACHE)/host-runs

.PHONY: test-hosts

# Each test's home, project and model requests stay in HOST_RUNS until the next run.
test-hosts: $(READY)
	$(BIN)/python tests/real_hosts/pinned.py "$(HOSTS_DIR)" $(HOSTS)
	$(BIN)/python tests/real_hosts/sandbox.py "$(HOSTS_DIR)" "$(HOST_RUNS)" --hosts "$(HOSTS)" $(PYTEST_ARGS)
