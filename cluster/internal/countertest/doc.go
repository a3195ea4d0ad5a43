// Package countertest holds only tests: package counter against real servers.
package countertest
