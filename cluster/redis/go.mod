module github.com/idkit/idkit/cluster/redis

go 1.26.0

require (
	github.com/redis/go-redis/v9 v9.0.0
	github.com/idkit/idkit v0.0.0-20270101071318-3246aaf6136f
	github.com/stretchr/testify v1.9.0
)

require (
	github.com/cespare/xxhash/v2 v2.2.0 // indirect
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/dgryski/go-rendezvous v0.0.0-20200823014737-9f7001d12a5f // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	golang.org/x/sys v0.26.0 // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)
