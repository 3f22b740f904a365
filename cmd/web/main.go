// Command web is Headroom, a quota and tier manager for APIs. It builds as headroom.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // Billing periods must not depend on the machine's zone files being there.

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9/logging"

	"github.com/headroom/headroom/internal/app"
)

type commands struct {
	Serve serve `cmd:"" help:"Migrate the database and serve."`
	Token struct {
		Create createToken `cmd:"" help:"Print a new API token."`
	} `cmd:"" help:"Manage API tokens."`
	Backup  saveBackup    `cmd:"" help:"Write the database to a file."`
	Restore restoreBackup `cmd:"" help:"Fill an empty database or data folder from a backup."`
	Admin   struct {
		Recover recoverAdmin `cmd:"" help:"Make a member of staff an active admin, and print a link to set their password."`
	} `cmd:"" help:"Manage admins."`
	Export struct {
		Statements exportStatements `cmd:"" help:"Write statements and their lines as CSV or XLSX."`
		Report     exportReport     `cmd:"" help:"Write a report as CSV or XLSX."`
	} `cmd:"" help:"Export billing data."`
	Reconcile reconcileAll `cmd:"" help:"Compare Redis, the ledger and the statements. Exits with 2 if they differ."`
	Version   version      `cmd:"" help:"Print the version."`
}

type serve struct{ app.Settings }

func (s *serve) Run(ctx context.Context) error {
	app.TuneGC()
	// The node reports an outage once; the driver would at every attempt.
	logging.Disable()
	node, err := app.Open(ctx, app.Config{Settings: s.Settings, Out: os.Stdout, Log: os.Stderr})
	if err != nil && ctx.Err() != nil {
		return nil //nolint:nilerr // Being told to stop while starting is no failure.
	}
	if err != nil {
		return err
	}
	return node.Run(ctx)
}

type createToken struct {
	Name string `env:"-" required:"" help:"What the token is for."`
	Role string `env:"-" required:"" help:"admin, manager, billing, viewer or service."`
	app.Storage
}

func (c *createToken) Run(ctx context.Context) error {
	return say(app.CreateToken(ctx, c.Storage, c.Name, c.Role))
}

type recoverAdmin struct {
	Email     string `env:"-" required:"" help:"The email of the person to let back in."`
	PublicURL string `placeholder:"URL" help:"Where browsers reach the pages, for the link. Unset: the listening address."`
	Listen    string `default:"127.0.0.1:8080" help:"Address of the pages."`
	app.Storage
}

func (r *recoverAdmin) Run(ctx context.Context) error {
	return say(app.RecoverAdmin(ctx, r.Storage, cmp.Or(r.PublicURL, app.LocalURL(r.Listen)), r.Email))
}

type version struct{}

func (version) Run() error {
	build, _ := debug.ReadBuildInfo() // Every build of a module has it.
	_, err := fmt.Println("headroom", build.Main.Version, build.GoVersion)
	return err
}

func main() {
	stopSignals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A closed terminal stops a node as cleanly, unless it runs under nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		stopSignals = append(stopSignals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	// Ctrl-C also ends the reader of a pipe; a log line must not then kill the last flush.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// Compose files and unit files write an unset variable as an empty one.
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HEADROOM_") && value == "" {
			_ = os.Unsetenv(name)
		}
	}
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&commands{}, kong.Name("headroom"), kong.DefaultEnvars("HEADROOM"),
		kong.Description("Headroom decides and meters the calls to your API."),
		kong.BindTo(ctx, (*context.Context)(nil)))
	if err := command.Run(); err != nil {
		// Drivers' errors may span lines.
		command.Fatalf("%s", strings.ReplaceAll(strings.ReplaceAll(err.Error(), "\n\t", " "), "\n", "; "))
	}
}
