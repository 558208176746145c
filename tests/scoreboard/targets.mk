.PHONY: scoreboard

# make scoreboard SESSIONS=FILE [OPTIONS="--attended --cases stale-pass"]
scoreboard: $(READY)
	$(BIN)/python -m tests.scoreboard $(SESSIONS) $(OPTIONS)
