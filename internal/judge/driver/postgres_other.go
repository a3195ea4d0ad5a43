//go:build !unix

package driver

import (
	"context"
	"errors"
)

func preparePostgres(context.Context, job) (Driver, error) {
	return Driver{}, errors.New("the driver for psql needs a Unix system")
}
