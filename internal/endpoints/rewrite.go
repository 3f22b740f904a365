package endpoints

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// rewrites are the things, besides decoding, that some gateway or backend does
// to a path before routing it. Each takes and returns a path that starts with
// a slash.
var rewrites = []func(string) string{
	cutAt("#"),
	cutAt("?"),
	cutAt("\x00"),
	dropParams,
	backslashesToSlashes,
	mergeSlashes,
	resolveDots,
	trimSegments,
	cutAt(";"),
	dropAuthority,
}

func cutAt(end string) func(string) string {
	return func(path string) string {
		path, _, _ = strings.Cut(path, end)
		return path
	}
}

func dropParams(path string) string {
	if !strings.Contains(path, ";") {
		return path
	}
	return mapSegments(path, cutAt(";"))
}

func trimSegments(path string) string {
	blank := func(r rune) bool { return r <= ' ' }
	if !strings.ContainsFunc(path, blank) {
		return path
	}
	return mapSegments(path, func(s string) string { return strings.TrimFunc(s, blank) })
}

func mapSegments(path string, fn func(string) string) string {
	var b strings.Builder
	b.Grow(len(path))
	for s := range strings.SplitSeq(path[1:], "/") {
		b.WriteByte('/')
		b.WriteString(fn(s))
	}
	return b.String()
}

func backslashesToSlashes(path string) string { return strings.ReplaceAll(path, `\`, "/") }

func mergeSlashes(path string) string {
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return path
}

// resolveDots follows RFC 3986, where ".." also removes an empty segment.
// [path.Clean] would merge slashes first, which is another reading.
func resolveDots(path string) string {
	if !strings.Contains(path, "/.") {
		return path
	}
	out := make([]byte, 0, len(path))
	dots := false
	for s := range strings.SplitSeq(path[1:], "/") {
		dots = s == "." || s == ".."
		if !dots {
			out = append(append(out, '/'), s...)
		}
		for removed := s != ".."; !removed && len(out) > 0; out = out[:len(out)-1] {
			removed = out[len(out)-1] == '/'
		}
	}
	if dots {
		out = append(out, '/')
	}
	return string(out)
}

// dropAuthority reads "//host/path" as a URL parser does.
func dropAuthority(path string) string {
	if !strings.HasPrefix(path, "//") {
		return path
	}
	_, path, _ = strings.Cut(strings.TrimLeft(path, "/"), "/")
	return "/" + path
}

func cutTrailingSlash(path string) (string, bool) {
	if path == "/" {
		return "", false
	}
	return strings.CutSuffix(path, "/")
}

// decode undoes one layer of percent-encoding. Bad escapes stay as they are.
func decode(path string) string { return decodeWith(path, "/") }

// decodeWith is decode with the given text in place of each encoded slash.
func decodeWith(path, slash string) string {
	if !strings.Contains(path, "%") {
		return path
	}
	var b strings.Builder
	b.Grow(len(path))
	for i := 0; i < len(path); i++ {
		if path[i] != '%' || i+2 >= len(path) || !isHex(path[i+1]) || !isHex(path[i+2]) {
			b.WriteByte(path[i])
			continue
		}
		if c, _ := strconv.ParseUint(path[i+1:i+3], 16, 8); c == '/' {
			b.WriteString(slash)
		} else {
			b.WriteByte(byte(c))
		}
		i += 2
	}
	return b.String()
}

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' }

// foldCase maps letters that some backend takes as equal to one letter. Going
// through upper case catches those, such as "ſ", that only meet there. Bytes
// that are not UTF-8 are kept.
func foldCase(s string) string {
	out := make([]byte, 0, len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError {
			out = append(out, s[:size]...)
		} else {
			out = utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(r)))
		}
		s = s[size:]
	}
	return string(out)
}
