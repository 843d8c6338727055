# make eval [model=PROVIDER/NAME] [base_url=URL] [taskset=SET] [sandbox=docker] [vault=ssh://...] [args=...]
# make validate [taskset=SET]      make test      make quick      make lint      make bench [peers=1]

PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
flag = $(if $(2),--$(1) '$(subst ','\'',$(2))')
where = $(call flag,sandbox,$(sandbox)) $(call flag,vault,$(vault))
controls := --arm reference --arm tempting --arm idle
model ?= $(FIXSEAL_MODEL)

.PHONY: eval validate test quick lint bench system lock

eval: .venv/.ready
	@$(BIN)/runner eval $(if $(model),--seat --bare,$(controls)) $(call flag,model,$(model)) \
		$(call flag,base-url,$(base_url)) $(call flag,taskset,$(taskset)) $(where) $(args)

validate: .venv/.ready
	@$(BIN)/sealer validate '$(or $(taskset),fix6-v1)' $(call flag,sandbox,$(sandbox)) $(args)

test: .venv/.ready-dev
	$(BIN)/pytest -n auto --dist worksteal $(args)

quick: .venv/.ready-dev
	$(BIN)/pytest -n auto --dist worksteal -q -m "not slow" $(args)

lint: .venv/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.ready-dev
	$(BIN)/python -m benchmarks $(if $(peers),--peers) $(args)

system:
	@sh scripts/system-packages.sh '$(PYTHON)'

$(BIN)/pip: | system
	$(PYTHON) -m venv .venv

.venv/.ready: pyproject.toml requirements.lock | system $(BIN)/pip
	@echo "Installing fixseal into .venv (once)." >&2
	@$(BIN)/pip install --quiet -c requirements.lock -e '.[mcp]' >&2
	@touch $@

.venv/.ready-dev: .venv/.ready
	@$(BIN)/pip install --quiet -c requirements.lock -e '.[dev]' >&2
	@touch $@

lock: .venv/.ready
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" -o requirements.lock pyproject.toml
