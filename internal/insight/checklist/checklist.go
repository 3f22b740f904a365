// Package checklist says how far an installation is on the way to its first metered call.
package checklist

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight/checklist/store"
	"github.com/headroom/headroom/internal/usage"
)

// Progress says which steps are done. It is read from the data, however that got there.
type Progress struct {
	Endpoints bool   `json:"endpoints" doc:"An endpoint has been added. This step is optional."`
	Plan      bool   `json:"plan"`
	Account   string `json:"account" doc:"The slug of the oldest account; empty if there is none."`
	Key       bool   `json:"key"`
	Metered   bool   `json:"metered" doc:"An allowed call is in the ledger."`
}

// Read returns the progress, to admins.
func Read(ctx context.Context, db change.DB, actor access.Actor) (Progress, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Progress{}, err
	}
	row, err := store.New(db).ProgressGet(ctx, int16(usage.Included))
	if err != nil {
		return Progress{}, fmt.Errorf("read first-run progress: %w", err)
	}
	return Progress(row), nil
}
