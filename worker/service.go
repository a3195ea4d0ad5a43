package worker

import (
	"context"
	"fmt"

	"github.com/idkit/idkit/internal/nodespace"
)

// agreeWithService refuses a first layout for the default namespace if idkitd serves
// Snowflakes in another from the same store. idkitd makes the opposite check.
func (n namespace) agreeWithService(ctx context.Context, layout string) error {
	n.name = nodespace.OfGenerator(nodespace.SharedGenerator)
	service, err := n.read(ctx, layoutKey)
	if err != nil || !nodespace.AreDifferentSnowflakes(service.layout, layout) {
		return err
	}
	return fmt.Errorf("idkitd's generator %s has the layout %q in this store, not %q; use the same layout, since another "+
		"can repeat its IDs; only IDs that are never stored or compared with those may use another namespace",
		nodespace.SharedGenerator, service.layout, layout)
}
