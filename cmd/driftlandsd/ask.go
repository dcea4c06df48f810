package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/access"
	"driftlands/internal/admin"
	"driftlands/internal/worlds"
)

// answerSlack is how much longer than its stop time-out a server may take to answer.
const answerSlack = 20 * time.Second

// ask puts a question to the world's server. With none running, it does the
// work itself where that makes sense, and under the lock unless it only looks.
func ask[Q, A any](j job, call admin.Call[Q, A], question Q) (answer A, err error) {
	if err := call.Check(question); err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(j.ctx, j.setup.Host.StopTimeout.Value()+answerSlack)
	defer cancel()
	if answer, err = call.Send(ctx, j.Folder, question); !errors.Is(err, admin.ErrNotRunning) || call.NeedsServer {
		return answer, err
	}
	if call.Method != http.MethodGet {
		if err := j.Lock(); err != nil {
			return answer, err
		}
	}
	s, err := withContent(j.setup.Settings)
	if err != nil {
		return answer, err
	}
	j.Loader = s.loader()
	loaded, err := j.Load(true)
	if err != nil {
		return answer, err
	}
	list, err := access.Read(j.Folder.FS, j.Folder.Path(access.FileName), zerolog.Nop())
	if err != nil {
		return answer, err
	}
	url := gameURL(j.setup.Host, string(j.setup.Host.Listen))
	return call.Run(&admin.Office{World: worlds.Stopped{Workshop: j.Workshop, Loaded: loaded}, Access: list, URL: url, Log: zerolog.Nop()}, j.ctx, question)
}

// askAndReport is ask for a command that only has to print the answer.
func askAndReport[Q, A any](j job, call admin.Call[Q, A], question Q, forPeople func(io.Writer, A)) error {
	answer, err := ask(j, call, question)
	if err != nil {
		return err
	}
	return report(j.cmd, answer, func(w io.Writer) { forPeople(w, answer) })
}
