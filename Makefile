.PHONY: test race lint integration bench bench-db scorecard

# Needs only Go.
test:
	go test ./...
	cd cluster && go test ./...

race:
	go test -race ./...
	cd cluster && go test -race ./...

GOLANGCI_LINT ?= golangci-lint

lint:
	go vet -tags integration ./...
	cd cluster && go vet -tags integration ./...
	$(GOLANGCI_LINT) run ./...
	cd cluster && $(GOLANGCI_LINT) run ./...

# Installs and starts real servers on loopback.
integration:
	scripts/integration

bench:
	scripts/bench

bench-db:
	scripts/bench-db

scorecard:
	scripts/scorecard
