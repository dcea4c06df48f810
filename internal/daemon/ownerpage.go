package daemon

import (
	"errors"
	"net/http"

	"driftlands/internal/admin"
	gamenet "driftlands/internal/net"
	"driftlands/web"
)

// addOwnerPage adds the page to the admin port. It uses modules of the host page and of the game.
func (p *process) addOwnerPage(mux *http.ServeMux) {
	api := admin.OwnerHandler(&p.ownerKeys, func() *admin.Service {
		if r := p.settledRun(); r != nil {
			return r.service
		}
		return nil
	})
	hostFiles := gamenet.ServeHostPage(web.HostFiles)
	index := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.URL.Path = "/host/"
		hostFiles(w, request)
	})
	for pattern, handler := range map[string]http.Handler{
		"/owner/api/": http.StripPrefix("/owner/api", api),
		"/owner/{$}":  index,
		"/owner/":     gamenet.ServeHostPage(web.OwnerFiles),
		"/host/":      hostFiles,
		"/app/":       gamenet.ServeHostPage(web.Files),
		"/icon.svg":   gamenet.ServeHostPage(web.Files),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			if err := gamenet.CheckFromThisMachine(request); err != nil {
				admin.WriteError(w, http.StatusForbidden, err.Error())
				return
			}
			handler.ServeHTTP(w, request)
		})
	}
}

// OwnerLink implements admin.Server.
func (r *run) OwnerLink() (string, error) {
	listening := r.daemon.adminPort.address()
	if !listening.IP.IsLoopback() && !listening.IP.IsUnspecified() {
		return "", errors.New("the owner's page is served only on loopback, and --admin-listen names another address")
	}
	address, _ := admin.DialAddress(listening.String())
	return "http://" + address + "/owner/#key=" + r.daemon.ownerKeys.NewLinkKey(), nil
}

// RecentLog implements admin.Server.
func (r *run) RecentLog() []string { return r.daemon.recentLog.Lines() }

func (d *daemon) showOwnerLink() {
	if d.OnOwnerLink == nil {
		return
	}
	if link, err := d.current.Load().OwnerLink(); err == nil {
		go d.OnOwnerLink(link)
	}
}
