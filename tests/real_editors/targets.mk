JEV_TEST_CACHE ?= .cache
EDITORS ?= neovim emacs vscode

.PHONY: test-editors vsix

test-editors: $(READY) $(if $(filter vscode,$(EDITORS)),vsix)
	tests/real_editors/install.sh "$(abspath $(JEV_TEST_CACHE))" $(EDITORS)
	JEV_TEST_CACHE="$(abspath $(JEV_TEST_CACHE))" $(BIN)/pytest -q $(EDITORS:%=tests/real_editors/test_%.py)

vsix:
	cd editors/vscode && npm install --silent --no-package-lock && npm run --silent package
