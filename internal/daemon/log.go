package daemon

import (
	"io"
	"os"
	"time"

	"github.com/mattn/go-colorable"
	"github.com/rs/zerolog"
	"golang.org/x/term"

	"driftlands/internal/config"
	"driftlands/internal/logging"
)

// startLog returns a log on stderr that never waits for its reader.
func startLog(settings config.Host) (log zerolog.Logger, stop func()) {
	var out io.Writer = os.Stderr
	terminal := term.IsTerminal(int(os.Stderr.Fd()))
	if settings.LogFormat == "console" || settings.LogFormat == "" && terminal {
		out = zerolog.ConsoleWriter{
			Out:        colorable.NewColorableStderr(),
			NoColor:    !terminal || os.Getenv("NO_COLOR") != "",
			TimeFormat: time.DateTime + " Z07:00",
		}
	}
	writer := logging.NewWriter(out)
	level, _ := zerolog.ParseLevel(string(settings.LogLevel)) // it has been checked
	log = zerolog.New(writer).Level(level).With().Timestamp().Logger()
	return log, writer.Start(func(lines int64) {
		log.Warn().Int64("lines", lines).Msg("the log's reader fell behind, and lines were dropped")
	})
}
