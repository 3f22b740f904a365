// Command go-echo is a small echo API behind Headroom's middleware.
//
//	HEADROOM_URL    the enforcement listener (default http://127.0.0.1:8081)
//	HEADROOM_TOKEN  from `headroom token create --name example --role service`
//	LISTEN          where to serve (default 127.0.0.1:3000)
//
// Every path answers with the caller's account, except that /fail is a 500 and
// so free, and /rows?count=N costs N units.
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/client"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	headroom, err := client.New(client.Config{
		URL:   cmp.Or(os.Getenv("HEADROOM_URL"), "http://127.0.0.1:8081"),
		Token: os.Getenv("HEADROOM_TOKEN"),
	})
	if err != nil {
		return err
	}
	defer headroom.Close()
	// The last calls are settled before the program ends.
	var settling sync.WaitGroup
	defer settling.Wait()

	e := echo.New()
	e.HideBanner = true
	e.Use(echo.WrapMiddleware(client.Middleware(headroom, client.Options{Settling: &settling})), writeErrors)
	e.Any("/*", hello)
	e.GET("/rows", rows)
	e.Any("/fail", func(echo.Context) error { return errors.New("this call is free") })

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	failed := make(chan error, 1)
	go func() { failed <- e.Start(cmp.Or(os.Getenv("LISTEN"), "127.0.0.1:3000")) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return e.Shutdown(context.Background())
	}
}

// writeErrors turns a handler's error into its reply before Headroom's
// middleware returns, so that a 5xx is free even after SetCost.
func writeErrors(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := next(c); err != nil {
			c.Error(err)
		}
		return nil
	}
}

func hello(c echo.Context) error {
	return c.JSON(http.StatusOK, map[string]string{
		"account": c.Request().Header.Get(client.HeaderAccount),
		"key_id":  c.Request().Header.Get(client.HeaderKeyID),
	})
}

func rows(c echo.Context) error {
	var count uint16
	if echo.QueryParamsBinder(c).MustUint16("count", &count).BindError() != nil {
		return echo.NewHTTPError(http.StatusBadRequest, "count must be a number from 0 to 65535")
	}
	client.SetCost(c.Request().Context(), int64(count))
	return hello(c)
}
