// Command go-nethttp is a small net/http API behind Headroom's middleware.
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
	"encoding/json"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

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

	mux := http.NewServeMux()
	mux.HandleFunc("/", hello)
	mux.HandleFunc("/rows", rows)
	mux.HandleFunc("/fail", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this call is free", http.StatusInternalServerError)
	})
	server := &http.Server{
		Addr:              cmp.Or(os.Getenv("LISTEN"), "127.0.0.1:3000"),
		Handler:           client.Middleware(headroom, client.Options{Settling: &settling})(mux),
		ReadHeaderTimeout: 10 * time.Second,
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background())
	}
}

func hello(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{
		"account": r.Header.Get(client.HeaderAccount),
		"key_id":  r.Header.Get(client.HeaderKeyID),
	})
}

func rows(w http.ResponseWriter, r *http.Request) {
	count, err := strconv.ParseUint(r.URL.Query().Get("count"), 10, 16)
	if err != nil {
		http.Error(w, "count must be a number from 0 to 65535", http.StatusBadRequest)
		return
	}
	client.SetCost(r.Context(), int64(count))
	hello(w, r)
}
