//go:build (!unix && !windows) || aix

package worker

import (
	"errors"
	"fmt"
	"os"
)

func tryLock(*os.File, bool) error {
	return fmt.Errorf("a store in files needs file locks: %w", errors.ErrUnsupported)
}

func unlock(*os.File) error { return nil }
