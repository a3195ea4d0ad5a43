.PHONY: test race lint api simulation platforms integration installation fuzz dist bench bench-db bench-service scorecard

# docs/architecture.md says what each check covers and needs. This one needs only Go.
test:
	go test ./...
	go -C cluster test -count 1 ./... # the cache cannot see a change to the docs

race:
	go test -race ./...
	go -C cluster test -race ./...

lint:
	go vet -tags integration ./...
	go -C cluster vet -tags integration ./...
	scripts/tool golangci-lint run ./...
	cd cluster && ../scripts/tool golangci-lint run ./...

# Enough schedules to reach every kind of fault, and 1,000 workers.
simulation:
	go test ./worker -run 'Simulation$$' -schedules 400

platforms installation:
	scripts/test-$@

integration:
	scripts/integration
	scripts/test-driver

api fuzz dist:
	scripts/$@

# These rewrite the figures in docs/. Run them on a quiet machine.
bench bench-db bench-service scorecard:
	scripts/$@
