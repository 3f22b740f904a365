package client_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/headroom/headroom/client"
)

func ExampleMiddleware() {
	headroom, err := client.New(client.Config{URL: "http://127.0.0.1:8081", Token: os.Getenv("HEADROOM_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/search", func(w http.ResponseWriter, r *http.Request) {
		rows := []string{"a", "b", "c"}
		fmt.Fprintln(w, r.Header.Get(client.HeaderAccount), rows)
		client.SetCost(r.Context(), int64(len(rows)))
	})
	metered := client.Middleware(headroom, client.Options{Timeout: 500 * time.Millisecond})
	server := &http.Server{Addr: "127.0.0.1:3000", Handler: metered(mux), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// A job whose cost is known only afterwards holds an estimate, and then settles.
func ExampleRemote_Settle() {
	headroom, err := client.New(client.Config{URL: "http://127.0.0.1:8081", Token: os.Getenv("HEADROOM_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	decision, err := headroom.Check(ctx, client.Request{
		Key: os.Getenv("PARTNER_KEY"), Method: "POST", Path: "/v1/exports",
		Cost: new(int64(500)), HoldSeconds: 600, IdempotencyKey: "export-81",
	})
	if err != nil {
		log.Fatal(err)
	}
	if !decision.Allowed {
		log.Fatalf("refused: %s; try again in %d s", decision.Reason, decision.RetryAfter)
	}
	const rowsExported = 320
	if err := headroom.Settle(ctx, decision.HoldID, rowsExported); err != nil {
		log.Fatal(err)
	}
}

func ExampleKeySources_Find() {
	sources, err := client.ParseKeySources("bearer, query:api_key")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sources.Find(http.Header{}.Get, "/v1/orders?page=2&api_key=abc%2B123"))
	// Output: abc+123
}

func ExampleHeaders_All() {
	headers := client.Headers("X-RateLimit-Limit: 100\nX-RateLimit-Remaining: 80\n")
	for name, value := range headers.All() {
		fmt.Println(name, "is", value)
	}
	// Output:
	// X-RateLimit-Limit is 100
	// X-RateLimit-Remaining is 80
}
