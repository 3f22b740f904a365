PREFIX ?= /usr/local

# Tests find their programs on PATH. Debian keeps nginx in /usr/sbin.
export PATH := $(PATH):/usr/sbin:$(CURDIR)/bin/traefik/bin:$(CURDIR)/bin/valkey/bin

STAMP := auto
# Go refuses to build when git refuses a checkout that another user owns.
ifeq ($(shell git status >/dev/null 2>&1 || echo refused),refused)
export GOFLAGS := $(shell go env GOFLAGS) -buildvcs=false
STAMP := false
endif

TOOLS := bin/tools/.built

.PHONY: help run build install dist test quick test-install test-traefik test-scale-out chaos chaos-sabotage lint generate bench
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

run: ## Install what is missing, build, and serve the demo
	@scripts/install-missing postgres redis
	@$(MAKE) --no-print-directory build
	@exec bin/headroom serve --demo

# Static, and the same in any folder. Its version is the checkout's tag or commit.
build: ## Write bin/headroom
	CGO_ENABLED=0 go build -trimpath -buildvcs=$(STAMP) -ldflags='-s -w' -o bin/headroom ./cmd/web

install: build ## Write PREFIX/bin/headroom
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/headroom "$(DESTDIR)$(PREFIX)/bin/headroom"

dist: ## Pack the last commit into dist/, as archives and .deb files
	@packaging/dist

test: ## Install what is missing, and run every check and test
	@scripts/install-missing postgres redis pgbouncer cc chromium nginx caddy node python3 curl
	@$(MAKE) --no-print-directory lint
	@scripts/test

quick: ## Test one package: make quick PKG=internal/plans [RUN=TestName]
	@test -n "$(PKG)" || { echo 'Name a package: make quick PKG=internal/plans' >&2; exit 2; }
	go test -count=1 -run '$(RUN)' ./$(PKG)

test-install: dist ## Install the last commit in each way, and serve the demo from each
	@scripts/install-missing postgres redis curl
	@packaging/test

test-traefik: $(TOOLS) ## Test the gateways with Traefik, which needs it or micromamba on PATH
	@scripts/install-missing postgres redis nginx caddy node python3
	@scripts/test traefik

test-scale-out: ## Run the enforcement tests on Sentinel, a cluster and Valkey
	@scripts/install-missing postgres redis valkey-server
	for topology in sentinel cluster valkey; do \
		HEADROOM_TEST_REDIS=$$topology RAPID_SEED=$${RAPID_SEED:-1} go test -count=1 -parallel 6 ./internal/enforce || exit; \
	done

chaos: ## Inject 200 faults under load, and audit the ledger: make chaos [CHAOS='-seed 7']
	@scripts/install-missing postgres redis valkey-server pgbouncer cc
	go test -count=1 -v -parallel 8 -timeout 0 -run '^TestChaos$$' ./internal/chaos -seed 0 -faults 200 -kinds all -topologies all -rate 60 $(CHAOS)

chaos-sabotage: ## Break the protocol in three ways, and see the chaos test find each
	@scripts/install-missing postgres redis cc
	@scripts/chaos-sabotage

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
