// Command importer stands for a user's service. packaging/test makes it a module
// of its own. It checks one call through each public package, and prints the account.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/embedded"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	remote, err := client.New(client.Config{URL: os.Getenv("CHECK_URL"), Token: os.Getenv("TOKEN")})
	if err != nil {
		return err
	}
	node, err := embedded.Open(ctx, embedded.Config{DatabaseURL: os.Getenv("DATABASE_URL"), RedisURL: os.Getenv("REDIS_URL")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close(ctx)) }()
	for _, checker := range []client.Checker{remote, node} {
		decision, err := checker.Check(ctx, client.Request{Key: os.Getenv("KEY"), Method: "GET", Path: "/v1/ping"})
		if err != nil {
			return err
		}
		if !decision.Allowed {
			return fmt.Errorf("%T refused the call: %s", checker, decision.Reason)
		}
		fmt.Printf("%T allowed a call of %s\n", checker, decision.Account)
	}
	return nil
}
