// Package manual tests the README and the pages under docs/.
//
// A block marked go must compile: it is a whole file, some declarations, or
// statements that may use ctx and db. A block marked sh must run, in an empty
// folder with the programs on PATH. A block marked bash needs a server or the
// checkout, and is covered by another test or a step of .ci/run.
package manual
