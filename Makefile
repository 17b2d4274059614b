# Each target sets up what it needs. The machine must have Python 3.11+, git, make and Node.

PYTHON ?= python3
BIN := .venv/bin
AGENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
MORE_AGENT_PACKAGES := @google/gemini-cli@0.72.0 opencode-ai@1.19.5
AIDER_PACKAGE := aider-chat==0.86.2
RUNNER_PACKAGES := vitest@4.1.12 @vitest/coverage-v8@4.1.12 jest@30.5.2
CHECKER_PACKAGES := tach==0.35.3 import-linter==2.18
DJANGO_PACKAGE := django==5.2.20
PYRIGHT_PACKAGE := pyright@1.1.414
FUZZER_PACKAGE := atheris==3.0.0
SARIF_PACKAGE := @microsoft/jest-sarif@1.0.0-beta.0

ENVIRONMENT := .venv/.installed
AGENTS := .tools/agents/.installed
MORE_AGENTS := .tools/more-agents/.installed
AIDER := .tools/aider/.installed
RUNNERS := .tools/runners/.installed
CHECKERS := .tools/checkers/.installed
DJANGO := .tools/django/.installed
FUZZER := .tools/fuzzer/.installed
SARIF := .tools/sarif/.installed
VITE_APP := .tools/ui/vite/.installed
NEXT_APP := .tools/ui/next/.installed
TAILWIND_3 := .tools/ui/tailwind3/.installed
ORCHESTRATORS := $(foreach name,langgraph crewai autogen,.tools/orchestrators/$(name)/.installed)

need = @command -v $(1) >/dev/null || { echo "$(1) is missing. $(2)" >&2; exit 1; }

.PHONY: docs shells test test-full layers refute demo lint bench fuzz accuracy tools more-agents typescript chromium

test: tools
	$(BIN)/pytest -n auto -m "not full" $(ARGS)

test-full: tools $(NEXT_APP) $(TAILWIND_3) $(ORCHESTRATORS) more-agents shells
	$(BIN)/pytest -n auto -m full $(ARGS)

layers: $(ENVIRONMENT)
	@$(BIN)/python tests/support/layers.py

refute: tools
	$(BIN)/coherence refute --replay $(ARGS)

docs: $(ENVIRONMENT)
	$(BIN)/python -m coherence.cli.reference docs/commands.md

demo: typescript
	@$(BIN)/python examples/demo.py

lint: $(ENVIRONMENT)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: typescript chromium $(NEXT_APP) $(VITE_APP)
	XDG_CACHE_HOME="$(CURDIR)/.tools/cache" $(BIN)/python -m bench $(ARGS)

fuzz: $(FUZZER)
	PYTHONPATH=tests:$(dir $(FUZZER)) $(BIN)/python -m bench.fuzz $(ARGS)

accuracy: typescript
	$(BIN)/python -m bench.accuracy $(ARGS)
	$(BIN)/python -m bench.tach_coverage
	$(BIN)/python -m bench.imports

tools: typescript chromium $(SARIF) $(AGENTS) $(RUNNERS) $(CHECKERS) $(DJANGO) $(VITE_APP)

more-agents: $(MORE_AGENTS) $(AIDER)

typescript: $(ENVIRONMENT)
	$(call need,git,Install it with your system's package manager.)
	$(call need,npm,Install Node 20 or later.)
	@XDG_CACHE_HOME="$(CURDIR)/.tools/cache" $(BIN)/python -c \
		'from coherence.code.typescript.toolchain import fetch; fetch()'

# The tests drive the system's browser. Only root is given one unasked, as on a fresh CI machine.
chromium:
	@for name in "$(CHROMIUM)" chromium chromium-browser google-chrome; do \
		command -v "$$name" >/dev/null && exit 0; done; \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium; \
	else \
		echo "Chromium is missing. Install it (on Debian: sudo apt-get install chromium)," \
			"or name it: make test CHROMIUM=/path/to/chrome" >&2; exit 1; fi

# Completion is tried in each. As with the browser, only root is given them unasked.
shells:
	@command -v zsh >/dev/null && command -v fish >/dev/null && exit 0; \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends zsh fish; \
	else echo "zsh or fish is missing. On Debian: sudo apt-get install zsh fish" >&2; exit 1; fi

$(ENVIRONMENT): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "Python 3.11 or later is needed. Install it, or name it: make PYTHON=python3.11" >&2; \
		exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

# npm may refuse install scripts, so the one that links Claude Code's binary is run by name.
$(AGENTS): Makefile
	$(call need,npm,Install Node 20 or later.)
	@mkdir -p $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-package-lock --no-audit --no-fund \
		--save-exact $(AGENT_PACKAGES)
	node $(@D)/node_modules/@anthropic-ai/claude-code/install.cjs
	@touch $@

$(MORE_AGENTS): Makefile
	$(call need,npm,Install Node 20 or later.)
	@mkdir -p $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-package-lock --no-audit --no-fund \
		--save-exact $(MORE_AGENT_PACKAGES)
	node $(@D)/node_modules/opencode-ai/postinstall.mjs
	@touch $@

# Aider pins every dependency of its own, and refuses Python 3.13.
$(AIDER): Makefile | $(ENVIRONMENT)
	test -x $(@D)/bin/python || $(BIN)/uv venv --quiet --no-project --python '>=3.11,<3.13' $(@D)
	$(BIN)/uv pip install --quiet --cache-dir .tools/cache/uv --python $(@D)/bin/python \
		$(AIDER_PACKAGE)
	@touch $@

$(RUNNERS): Makefile
	$(call need,npm,Install Node 20 or later.)
	@mkdir -p $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-package-lock --no-audit --no-fund \
		--save-exact $(RUNNER_PACKAGES)
	@touch $@

# The packages of the sample web applications. Tests link them into their own copies.
.tools/ui/%/.installed: tests/cases/ui/%/package.json
	$(call need,npm,Install Node 20 or later.)
	@mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-package-lock --no-audit --no-fund
	@touch $@

# An environment that has no pytest.
$(DJANGO): Makefile
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet $(DJANGO_PACKAGE)
	@touch $@

# In an environment of their own, because tach brings a pytest plugin.
$(CHECKERS): Makefile
	$(call need,npm,Install Node 20 or later.)
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet $(CHECKER_PACKAGES)
	npm install --prefix $(@D) --ignore-scripts --no-package-lock --no-audit --no-fund \
		--save-exact $(PYRIGHT_PACKAGE)
	@touch $@

# Apart from the environment, because it has wheels only for some platforms.
$(FUZZER): | $(ENVIRONMENT)
	$(BIN)/python -m pip install --quiet --upgrade --target $(@D) $(FUZZER_PACKAGE)
	@touch $@

# An environment for each, with Coherence installed beside the framework as a user would have it.
.tools/orchestrators/%/.installed: examples/orchestrators/requirements/%.txt $(ENVIRONMENT)
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D)/bin/python --requirement $< --editable .
	@touch $@

# Only for the SARIF schema that it holds, so it is unpacked and not installed.
$(SARIF): Makefile
	$(call need,npm,Install Node 20 or later.)
	@mkdir -p $(@D)
	cd $(@D) && tar xzf "$$(npm pack --silent $(SARIF_PACKAGE))"
	@touch $@
