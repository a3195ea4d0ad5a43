module github.com/idkit/idkit

go 1.26.0

require (
	github.com/bwmarrin/snowflake v0.3.0
	github.com/dchest/siphash v1.2.3
	github.com/google/uuid v1.6.0
	github.com/matoous/go-nanoid/v2 v2.1.0
	github.com/oklog/ulid/v2 v2.1.2
	github.com/rogpeppe/go-internal v1.11.0
	github.com/rs/xid v1.6.0
	github.com/segmentio/ksuid v1.0.4
	github.com/spf13/cobra v1.6.1
	github.com/stretchr/testify v1.9.0
	golang.org/x/sys v0.26.0
	golang.org/x/term v0.1.0
	golang.org/x/text v0.3.8
	pgregory.net/rapid v1.1.0
)

require (
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/inconshreveable/mousetrap v1.0.1 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	github.com/spf13/pflag v1.0.5 // indirect
	golang.org/x/tools v0.1.12 // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)
