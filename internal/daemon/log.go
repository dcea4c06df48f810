package daemon

import (
	"io"
	"os"
	"time"

	"github.com/mattn/go-colorable"
	"github.com/rs/zerolog"
	"golang.org/x/term"

	"driftlands/internal/config"
	"driftlands/internal/report/logging"
)

// startLog returns a log on stderr that never waits for its reader. Its lines go to recent too.
func startLog(settings config.Host, recent *logging.Recent) (log zerolog.Logger, stop func()) {
	var out io.Writer = os.Stderr
	terminal := term.IsTerminal(int(os.Stderr.Fd()))
	if settings.LogFormat == "console" || settings.LogFormat == "" && terminal {
		out = zerolog.ConsoleWriter{
			Out:        colorable.NewColorableStderr(),
			NoColor:    !terminal || os.Getenv("NO_COLOR") != "",
			TimeFormat: time.DateTime + " Z07:00",
		}
	}
	writer := logging.NewWriter(io.MultiWriter(zerolog.ConsoleWriter{Out: recent, NoColor: true, TimeFormat: time.DateTime}, out))
	setLogLevel(settings.LogLevel)
	log = zerolog.New(writer).With().Timestamp().Logger()
	return log, writer.Start(func(lines int64) {
		log.Warn().Int64("lines", lines).Msg("the log's reader fell behind, and lines were dropped")
	})
}

// setLogLevel applies to every logger of the process, so that a reload can change it.
func setLogLevel(name config.LogLevel) {
	level, _ := zerolog.ParseLevel(string(name)) // it has been checked
	zerolog.SetGlobalLevel(level)
}
