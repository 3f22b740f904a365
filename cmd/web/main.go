// Command web is Headroom, a quota and tier manager for APIs. It builds as headroom.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // Billing periods must not depend on the machine's zone files being there.

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9/logging"
)

type commands struct {
	Serve serve `cmd:"" help:"Migrate the database and serve."`
	Token struct {
		Create createToken `cmd:"" help:"Print a new API token."`
	} `cmd:"" help:"Manage API tokens."`
	Admin struct {
		Recover recoverAdmin `cmd:"" help:"Make a member of staff an active admin, and print a link to set their password."`
	} `cmd:"" help:"Manage admins."`
	Backup    saveBackup    `cmd:"" help:"Write the database to a file, with the usage that waits in Redis."`
	Restore   restoreBackup `cmd:"" help:"Fill an empty database or data folder from a backup."`
	SecretKey struct {
		Reset resetSecretKey `cmd:"" help:"Go on with another secret key when the first is lost. Stop every node first."`
	} `cmd:"" help:"Manage the secret key."`
	Export struct {
		Statements exportStatements `cmd:"" help:"Write statements and their lines as CSV or XLSX."`
		Report     exportReport     `cmd:"" help:"Write a report as CSV or XLSX."`
	} `cmd:"" help:"Export billing data."`
	Reconcile reconcileAll `cmd:"" help:"Compare Redis, the ledger and the statements. Exits with 2 if they differ."`
	Health    checkHealth  `cmd:"" help:"Exit with 0 if the node is ready, and else with 1."`
	Version   printVersion `cmd:"" help:"Print the version."`

	VersionFlag kong.VersionFlag `name:"version" env:"-" hidden:""`
}

func main() {
	ctx, stop := untilStopped()
	defer stop()
	// A node reports an outage once; the driver would at every attempt.
	logging.Disable()

	// Compose files and unit files write an unset variable as an empty one.
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HEADROOM_") && value == "" {
			_ = os.Unsetenv(name)
		}
	}
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parser := kong.Must(&commands{}, kong.Name("headroom"), kong.DefaultEnvars("HEADROOM"),
		kong.Description("Headroom decides and meters the calls to your API."),
		kong.Help(printHelp), kong.Vars{"version": version()},
		kong.BindTo(ctx, (*context.Context)(nil)))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		parser.FatalIfErrorf(fmt.Errorf("%w (see headroom --help)", err))
	}
	if err := command.Run(); err != nil {
		command.Fatalf("%s", oneLine(err.Error()))
	}
}

// untilStopped returns a context that ends when the program is told to stop.
func untilStopped() (context.Context, context.CancelFunc) {
	// Ctrl-C also ends the reader of a pipe; a log line must not then kill the last flush.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stopSignals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// A closed terminal stops a node as cleanly, unless it runs under nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		stopSignals = append(stopSignals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), stopSignals...)
}

// oneLine joins the lines that drivers' errors may span.
func oneLine(text string) string { return strings.NewReplacer("\n\t", " ", "\n", "; ").Replace(text) }

// say prints a command's result, unless it failed.
func say(result string, err error) error {
	if err == nil {
		_, err = fmt.Println(result)
	}
	return err
}
