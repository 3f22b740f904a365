// Package views renders the pages: domain types in, HTML out, no I/O.
//
// No page has an inline style or script, so all of them work under a strict
// content security policy; whatever has a computed size is drawn as SVG.
package views
