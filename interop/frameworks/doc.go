// Package frameworks tests every ID type in the routers, ORMs, drivers and encoders that
// people use, on real servers. The tests make the matrix of docs/frameworks.md.
//
// The folders whose names end in "gen" hold the output of ent, gqlgen and sqlc. Only
// sqlc's is committed, so run scripts/generate-frameworks first.
package frameworks

//go:generate ../../scripts/generate-frameworks
//go:generate ../../scripts/tool sqlc generate --file sqlcgen/sqlc.yaml
