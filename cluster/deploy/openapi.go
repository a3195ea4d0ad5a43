// Package deploy holds the files for running idkitd, and lets it serve its own description.
package deploy

import _ "embed" // for the file

//go:embed openapi.yaml
var openAPI string

// OpenAPI returns the text of openapi.yaml.
func OpenAPI() string { return openAPI }
