package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/game/content"
	"driftlands/internal/worlds/setup"
)

const maxUploadBytes = 64 << 20

// A PackResult has either a doubt for the owner to confirm, or what was done.
type PackResult struct {
	Doubt string `json:"doubt,omitzero"`
	Done  string `json:"done,omitzero"`
}

// A PackRequest names an installed pack.
type PackRequest struct {
	Prefix    string `json:"prefix"`
	Confirmed bool   `json:"confirmed,omitzero"`
}

func (c *call) listPacks(context.Context, Empty) ([]setup.ListedPack, error) {
	return c.Setup.ListPacks(), nil
}

func (c *call) removePack(ctx context.Context, request PackRequest) (PackResult, error) {
	plan, err := c.Setup.PlanRemovePack(request.Prefix, time.Now())
	if err != nil {
		return PackResult{}, InvalidRequest(err)
	}
	return c.changePack(ctx, plan, request.Confirmed)
}

func serveUpload(w http.ResponseWriter, r *http.Request, s *Service, caller Caller) {
	if r.ContentLength < 0 || r.ContentLength > maxUploadBytes {
		w.Header().Set("Connection", "close") // or else the rest would be read, to keep the connection
		WriteError(w, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("an upload must state its length, which has a limit of %d MiB", maxUploadBytes>>20))
		return
	}
	command := Command[*http.Request, PackResult]{Spec{Route: "POST /packs"}, (*call).addPack}
	result, err := command.Run(r.Context(), s, caller, r)
	writeOutcome(w, s, caller, result, err)
}

func (c *call) addPack(ctx context.Context, r *http.Request) (PackResult, error) {
	dir, remove, err := disk.MakeTempDir()
	if err != nil {
		return PackResult{}, err
	}
	defer remove()
	path := filepath.Join(dir, "pack.zip")
	zip, err := io.ReadAll(r.Body)
	if err == nil {
		err = disk.Explain(os.WriteFile(path, zip, 0o600))
	}
	if err != nil {
		return PackResult{}, err
	}
	plan, err := c.Setup.PlanAddPack(path, time.Now())
	if err != nil {
		return PackResult{}, InvalidRequest(errors.New(strings.ReplaceAll(err.Error(), path, "the file")))
	}
	return c.changePack(ctx, plan, r.URL.Query().Has("confirmed"))
}

func (c *call) changePack(ctx context.Context, plan setup.PackPlan, isConfirmed bool) (PackResult, error) {
	c.isNoted, c.isLogged = true, true // by the reload, if there is one
	if plan.Change == content.Unchanged {
		return PackResult{Done: fmt.Sprintf("the pack %s is installed already, with the same files", plan.Prefix)}, nil
	}
	lands, err := plan.LandChanges(c.Maintenance(), c.World.Forecast())
	if err != nil {
		return PackResult{}, InvalidRequest(err)
	}
	if doubt := strings.TrimSpace(plan.Doubt + "\n" + setup.DescribeLandChanges(lands)); doubt != "" && !isConfirmed {
		return PackResult{Doubt: doubt}, nil
	}
	err = plan.Run(disk.OS{}, func() error {
		_, err := c.reload(context.WithoutCancel(ctx), Empty{})
		return err
	})
	return PackResult{Done: plan.String()}, err
}
