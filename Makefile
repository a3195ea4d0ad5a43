.PHONY: faults test race lint simulation platforms integration interop installation upgrade fuzz dist bench bench-db bench-service scorecard

# docs/architecture.md says what each check covers and needs. This one needs only Go.
test:
	scripts/each-module --released go test -count 1 ./... # the cache cannot see a change to the docs

race:
	scripts/each-module --released go test -race ./...

lint:
	scripts/generate-frameworks
	scripts/each-module go vet -tags integration ./...
	scripts/each-module $(CURDIR)/scripts/tool golangci-lint run ./...
	scripts/tool actionlint .github/workflows/ci.yml

# Enough schedules to reach every kind of fault, and 1,000 workers.
simulation:
	go test ./worker -run 'Simulation$$' -schedules 400

# Breaks each safeguard in turn, and fails unless a test notices. FAULTS=worker/ selects some.
faults:
	scripts/generate-frameworks
	scripts/install-servers
	go run ./internal/testkit/faults $(FAULTS)

platforms:
	scripts/test-platforms

installation:
	scripts/sync-modules --check
	scripts/with-git-url scripts/test-installation

integration:
	scripts/integration . ./internal/testkit/testserver
	scripts/integration cluster
	scripts/integration cluster/kubernetes
	scripts/integration cluster/redis
	scripts/test-driver

# Runs the latest release's idkitd beside this one on every store. It needs the git history.
upgrade:
	scripts/integration cluster ./cmd/idkitd -run RollingUpgrade -v -upgrade-from 6e0cf57

interop:
	scripts/generate-frameworks
	scripts/install-libraries
	scripts/integration interop

fuzz dist:
	scripts/$@

# These rewrite the figures in docs/. Run them on a quiet machine.
bench bench-db bench-service scorecard:
	scripts/$@
