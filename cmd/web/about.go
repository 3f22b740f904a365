package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

type printVersion struct{}

func (printVersion) Run() error { return say(version(), nil) }

// version names what Go stamped: the tag, or else the commit, of the checkout or the module.
func version() string {
	build, _ := debug.ReadBuildInfo() // Every build of a module has it.
	return fmt.Sprintf("headroom %s %s %s/%s", build.Main.Version, build.GoVersion, runtime.GOOS, runtime.GOARCH)
}

// printHelp follows the list of commands with the help of serve, which takes every setting.
func printHelp(options kong.HelpOptions, asked *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, asked); err != nil || asked.Selected() != nil {
		return err
	}
	serving, err := kong.Trace(asked.Kong, []string{"serve"})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(asked.Stdout); err != nil {
		return err
	}
	return kong.DefaultHelpPrinter(options, serving)
}
