package daemon

import (
	"net/http"
	"strings"

	"driftlands/internal/admin"
	gamenet "driftlands/internal/net"
	"driftlands/web"
)

// hostPage serves /host and everything below it, on the game's port. While the world has no co-host, none of it exists.
func (r *run) hostPage() http.Handler {
	files := gamenet.ServeHostPage(web.HostFiles)
	api := http.StripPrefix("/host/api", admin.CoHostHandler(r.service))
	proxies := r.Host.Proxies()
	refusals := gamenet.Sampled(r.daemon.log)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case len(r.world.Access.CoHosts()) == 0:
			http.NotFound(w, request)
		case request.URL.Path == "/host":
			w.Header().Set("Location", "host/") // relative, because a proxy may have stripped a prefix
			w.WriteHeader(http.StatusTemporaryRedirect)
		case !strings.HasPrefix(request.URL.Path, "/host/api/"):
			files.ServeHTTP(w, request)
		case r.host.IsStopping(): // a change now would miss the final flush, or the last archive
			admin.WriteError(w, http.StatusServiceUnavailable, "the server is stopping or reloading")
		default:
			if err := gamenet.CheckConfidential(request, proxies); err != nil {
				refusals.Warn().Stringer("peer", gamenet.PeerOf(request)).Err(err).Msg("the host page refused a connection")
				admin.WriteError(w, http.StatusForbidden, err.Error())
				return
			}
			api.ServeHTTP(w, request)
		}
	})
}
