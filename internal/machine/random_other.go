//go:build !linux || purego || boringcrypto

package machine

func readKernel([]byte) bool { return false }
