//go:build !amd64 || purego

package encoding

// eachPath calls test once: this build has only the plain Go code.
func eachPath(test func()) { test() }
