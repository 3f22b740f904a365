package localdb

import (
	"context"
	"log/slog"
	"os"
	"time"
)

// Server is a running Postgres or Redis.
type Server struct {
	// URL reaches the server until Stop.
	URL string

	process *process
	answers func(context.Context) bool
}

// Signal sends a signal to the server's main process.
func (s *Server) Signal(signal os.Signal) error { return s.process.cmd.Process.Signal(signal) }

// Stop lets the server save, and returns once it is gone.
func (s *Server) Stop() {
	s.process.stop()
	s.process.dir.release()
}

// keepAlive starts the server again whenever it dies, until ctx ends.
func (s *Server) keepAlive(ctx context.Context, logger *slog.Logger) {
	const pause = time.Second
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.process.exited:
		}
		logger.ErrorContext(ctx, "starting a private store again", "cause", s.process.failure())
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if restarted, err := s.process.serve(ctx, s.answers); err == nil {
			s.process = restarted
		}
	}
}

// start opens and locks a folder, and has launch start a server in it.
func start(ctx context.Context, path string, launch func(*folder) (*Server, error)) (server *Server, err error) {
	dir, err := openFolder(path)
	if err != nil {
		return nil, err
	}
	if err = dir.lock(ctx); err == nil {
		server, err = launch(dir)
	}
	if err != nil {
		dir.release()
		return nil, err
	}
	return server, nil
}
