// Package journey holds the tests that drive a whole node through Chromium.
package journey
