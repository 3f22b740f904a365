PREFIX ?= /usr/local

# Tests find their programs on PATH. Debian keeps nginx in /usr/sbin.
export PATH := $(PATH):/usr/sbin:$(CURDIR)/bin/traefik/bin

# Go refuses to build when git refuses a checkout that another user owns.
ifeq ($(shell git status >/dev/null 2>&1 || echo refused),refused)
export GOFLAGS := $(shell go env GOFLAGS) -buildvcs=false
endif

TOOLS := bin/tools/.built

.PHONY: help run build install test quick test-traefik lint generate bench
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

run: ## Install what is missing, build, and serve the demo
	@scripts/install-missing postgres redis
	@$(MAKE) --no-print-directory build
	@exec bin/headroom serve --demo

build: ## Write bin/headroom
	CGO_ENABLED=0 go build -o bin/headroom ./cmd/web

install: build ## Write PREFIX/bin/headroom
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/headroom "$(DESTDIR)$(PREFIX)/bin/headroom"

test: ## Install what is missing, and run every check and test
	@scripts/install-missing postgres redis cc chromium nginx caddy node python3
	@$(MAKE) --no-print-directory lint
	@scripts/test

quick: ## Test one package: make quick PKG=internal/plans [RUN=TestName]
	@test -n "$(PKG)" || { echo 'Name a package: make quick PKG=internal/plans' >&2; exit 2; }
	go test -count=1 -run '$(RUN)' ./$(PKG)

test-traefik: $(TOOLS) ## Test the gateways with Traefik, which needs it or micromamba on PATH
	@scripts/install-missing postgres redis nginx caddy node python3
	@scripts/test traefik

lint: $(TOOLS) ## Check generated code and go.mod, and run go vet and the linter
	@scripts/lint

generate: $(TOOLS) ## Write the Go code of the SQL queries and the templ files
	scripts/generate

bench: ## Measure each way in beside its peers
	@scripts/install-missing postgres redis nginx caddy
	cd bench && go run .

$(TOOLS): tools/go.mod
	@echo 'Building the generators, the linter and the test runner into bin/tools. The first time takes a few minutes.'
	GOBIN="$(CURDIR)/bin/tools" go -C tools install tool
	@touch $@
