//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// callAPI makes one call of the management API, which must succeed.
func callAPI[T any](ctx context.Context, method, url, token string, csv io.Reader) (reply T, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, csv)
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "text/csv")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply, err
	}
	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("%s %s: %s: %.500s", method, url, response.Status, body)
	}
	return reply, json.Unmarshal(body, &reply)
}

// awaitReviews waits until Today is complete, since a shorter one would be quicker.
func awaitReviews(ctx context.Context, site, token string) (time.Duration, error) {
	fmt.Fprintln(os.Stderr, "Waiting for Today")
	ctx, cancel := context.WithTimeout(ctx, 10*patience)
	defer cancel()
	for start := time.Now(); ; time.Sleep(time.Second) {
		today, err := callAPI[struct {
			Behind *bool `json:"behind"`
		}](ctx, http.MethodGet, site+"/api/v1/today", token, nil)
		if err != nil || today.Behind != nil && !*today.Behind {
			return time.Since(start), err
		}
	}
}

// timeMoveIn times one request, which adds accounts with their keys and usage so far.
func timeMoveIn(ctx context.Context, site, token string) (time.Duration, error) {
	fmt.Fprintln(os.Stderr, "Moving in")
	file := bytes.NewBufferString("account,name,plan,billing_anchor,used,key_name,key_secret\n")
	for n := range movedKeys {
		fmt.Fprintf(file, "moved-%d,Moved %[1]d,plan-2,2026-01-15,1200,Key %d,%s\n", n/keysPerAccount, n%keysPerAccount, secret(n))
	}
	type count struct {
		Added int `json:"added"`
	}
	start := time.Now()
	moved, err := callAPI[struct {
		Keys count `json:"keys"`
	}](ctx, http.MethodPost, site+"/api/v1/move-in", token, file)
	if err == nil && moved.Keys.Added != movedKeys {
		err = fmt.Errorf("%d of %d keys were moved in", moved.Keys.Added, movedKeys)
	}
	return time.Since(start), err
}
