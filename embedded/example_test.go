package embedded_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/embedded"
)

func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	node, err := embedded.Open(ctx, embedded.Config{
		DatabaseURL: os.Getenv("HEADROOM_DATABASE_URL"),
		RedisURL:    os.Getenv("HEADROOM_REDIS_URL"),
	})
	if err != nil {
		log.Print(err)
		return
	}

	var settling sync.WaitGroup
	metered := client.Middleware(node, client.Options{Settling: &settling})
	server := &http.Server{
		Addr:              "127.0.0.1:3000",
		ReadHeaderTimeout: 10 * time.Second,
		Handler: metered(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintln(w, "hello,", r.Header.Get(client.HeaderAccount))
		})),
	}
	go func() {
		log.Print(server.ListenAndServe())
		stop()
	}()
	<-ctx.Done()

	// In this order, every call and every real cost reaches the ledger.
	closing, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	if err := server.Shutdown(closing); err != nil {
		log.Print(err)
	}
	settling.Wait()
	if err := node.Close(closing); err != nil {
		log.Print(err)
	}
}
