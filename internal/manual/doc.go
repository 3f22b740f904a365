// Package manual holds the tests of the README and the pages under docs: that
// the quick start works as it is written, that the commands are the program's,
// and that every link leads somewhere.
package manual
