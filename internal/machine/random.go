package machine

import (
	"crypto/fips140"
	"crypto/rand"
	"reflect"
	"unsafe"
)

// standard is the type of the Reader that crypto/rand came with, if that reads from the
// kernel. It is nil in FIPS mode, and if another package had already replaced the Reader.
var standard = func() unsafe.Pointer {
	if fips140.Enabled() || rand.Reader == nil || reflect.TypeOf(rand.Reader).PkgPath() != "crypto/internal/rand" {
		return nil
	}
	return readerType()
}()

// readerType returns the first word of rand.Reader, which identifies its dynamic type.
// Comparing the whole interface would add a tenth to the time of a short read.
func readerType() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&rand.Reader)) }

// RandomIsKernel reports whether crypto/rand now reads from the kernel. It does not in FIPS
// mode, under testing/cryptotest, or when the program has replaced rand.Reader.
func RandomIsKernel() bool { return standard != nil && readerType() == standard }

// ReadRandom fills p. Like crypto/rand.Read, it never fails.
func ReadRandom(p []byte) {
	if !RandomIsKernel() || !readKernel(p) {
		_, _ = rand.Read(p)
	}
}
