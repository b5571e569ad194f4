# A tool is the copy that .ci/install fetched, or else is built from its source.
tool = $(or $(wildcard .tools/conda/bin/$(1)),go run $(2))
GOLANGCI := $(call tool,golangci-lint,github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
GORELEASER := $(call tool,goreleaser,github.com/goreleaser/goreleaser/v2@v2.11.2)
ACTIONLINT := $(call tool,actionlint,github.com/rhysd/actionlint/cmd/actionlint@v1.7.12)
EXE := $(shell go env GOEXE)
# It runs `go test`, and ends by naming each test that was skipped, with the reason.
GOTESTSUM := .tools/gotestsum$(EXE)
GO_TEST := $(GOTESTSUM) --format pkgname --format-hide-empty-pkg --
WEB_TOOLS := web/node_modules/.package-lock.json
AGENT_CLIS := e2e/node_modules/.package-lock.json
PRICE_TOOLS := packaging/prices/node_modules/.package-lock.json

# All but the race detector compiles as a release does, so each package is compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

# macOS' own temporary folder is behind a link, and its path is too long for the tests' sockets.
ifeq ($(shell go env GOHOSTOS),darwin)
export TMPDIR := /private/tmp
endif

# The end-to-end and browser tests run this binary.
export WHOWAITS_BIN := $(CURDIR)/whowaits$(EXE)

.PHONY: build test test-all beside-snapshot beside-lint lint snapshot race web-check script-check bundle-check browser e2e e2e-more fuzz bench web openapi prices
.NOTPARALLEL:

build:
	go build -o whowaits$(EXE) ./cmd/whowaits

# It needs only Go. A test that needs another program runs if that is installed.
test: $(GOTESTSUM)
	$(GO_TEST) ./...
	@echo
	@echo "Left out, besides any test named as skipped above. make test-all runs them all:"
	@echo "  make race          these tests under the race detector (gcc)"
	@echo "  make lint          golangci-lint and actionlint"
	@echo "  make web-check     the dashboard's linter, types and unit tests (Node.js)"
	@echo "  make script-check  the linter of the other JavaScript (Node.js)"
	@echo "  make bundle-check  whether web/dist is current (Node.js)"
	@echo "  make browser       the dashboard in a browser (Node.js, Chromium)"
	@echo "  make snapshot      the release archives (GoReleaser)"
	@echo "  make e2e           the binary with the real agents (Node.js, Python, tmux, PostgreSQL, ntfy)"
	@echo "Not even that runs make e2e-more, the further tests with the real agents."

# With CI set, a test whose program is missing fails. The compiler and the linter are faster
# with a larger heap, which the built binary does not inherit.
test-all:
	.ci/install
	CI=true GOGC=400 FEW_TARGETS=1 $(MAKE) --keep-going web-check script-check bundle-check beside-snapshot beside-lint

# What only compiles or unpacks fills the time that the tests spend waiting. e2e needs the snapshot.
overlap = nice $(MAKE) $(1) & $(MAKE) $(2); tested=$$?; wait $$! && exit $$tested
beside-snapshot:
	+$(call overlap,$(AGENT_CLIS) snapshot,race browser)
beside-lint:
	+$(call overlap,lint,e2e)

lint:
	$(GOLANGCI) run
	go mod tidy -diff
	$(ACTIONLINT) -shellcheck= -pyflakes= .github/workflows/*.yml

snapshot:
	$(GORELEASER) release --snapshot --clean

# SQLite is C translated to Go, whose pointers and memory are not worth checking. The linter runs vet.
# Many tests mostly wait, so more packages run at once than CI has cores.
unchecked = -gcflags='modernc.org/$(1)=-race=false -d=checkptr=0'
race: $(GOTESTSUM)
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GO_TEST) -race -vet=off -p 3 -gcflags='modernc.org/...=-d=checkptr=0' \
		$(call unchecked,sqlite/lib) $(call unchecked,libc) ./...

web-check: $(WEB_TOOLS)
	cd web && npm run lint && npm run typecheck && npm test

# The JavaScript outside web/, which has a Biome configuration of its own.
script-check: $(WEB_TOOLS)
	web/node_modules/.bin/biome ci --error-on-warnings

# Sums, not git, tell whether the build changed anything, so edits that are not
# committed yet pass as long as their bundle is current.
web_sums = git ls-files -z --cached --others --exclude-standard | xargs -0 cksum 2>/dev/null | sort
bundle-check: $(WEB_TOOLS)
	@cd web && before=$$($(web_sums)) && npm run build && \
		{ [ "$$before" = "$$($(web_sums))" ] || { echo "web/ was out of date and has been rebuilt: commit it" >&2; exit 1; }; }

browser: build $(WEB_TOOLS)
	cd web && npm run test:browser

e2e: build $(GOTESTSUM) $(AGENT_CLIS) $(WEB_TOOLS)
	$(GO_TEST) -tags e2e -vet=off -parallel 4 -count=1 -timeout 15m $(ARGS) ./e2e/...

# The tests in files tagged `e2e && more`, which test-all has no time for.
more_tests = $(shell grep -l '^//go:build .*&& more' e2e/*_test.go | xargs sed -n 's/^func \(Test[A-Za-z0-9_]*\).*/\1/p' | paste -sd '|' -)
e2e-more: build $(GOTESTSUM) $(AGENT_CLIS)
	$(GO_TEST) -tags e2e,more -vet=off -parallel 4 -count=1 -timeout 15m -run '^($(more_tests))$$' $(ARGS) ./e2e

fuzz:
	.ci/fuzz $(or $(TIME),10s)

bench: build $(WEB_TOOLS) .tools/ccusage
	go run ./bench $(ARGS)

web: $(WEB_TOOLS)
	cd web && npm run build

openapi:
	go test ./internal/server/api -run TestOpenAPIDocument -update

# For newer prices, first raise the version in packaging/prices with npm install --save-exact.
prices: $(PRICE_TOOLS)
	cd packaging/prices && node table.mjs && node cases.mjs
	go test ./internal/history/cost

%/node_modules/.package-lock.json: %/package-lock.json
	@command -v npm >/dev/null || { echo "npm is missing: install Node.js 20 or later" >&2; exit 1; }
	cd $* && npm ci --no-audit --no-fund

$(GOTESTSUM):
	GOBIN="$(CURDIR)/.tools" go install gotest.tools/gotestsum@v1.13.0

# The benchmark compares our estimate of cost with this program's.
.tools/ccusage:
	npm install --prefix $@ --no-audit --no-fund --ignore-scripts ccusage@20.0.24 || { rm -rf $@; exit 1; }
