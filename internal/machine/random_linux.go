//go:build !purego && !boringcrypto

package machine

import "golang.org/x/sys/unix"

// readKernel reports whether one call filled p. crypto/rand deals with the rest: an
// interrupted call, or a kernel that lacks getrandom.
func readKernel(p []byte) bool {
	n, err := unix.Getrandom(p, 0)
	return err == nil && n == len(p)
}
