// Package nodespace names the namespace that a layout has when nobody names one.
package nodespace

import (
	"crypto/sha256"
	"fmt"
)

// Of returns the namespace for a layout's String. Marks are stored under it, so
// it must never change.
func Of(layout string) string {
	sum := sha256.Sum256([]byte(layout))
	return fmt.Sprintf("layout-%x", sum[:6])
}
