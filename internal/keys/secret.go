package keys

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/headroom/headroom/internal/fault"
)

const (
	minSecretChars = 16
	// maxSecretChars leaves room for a JWT, within the header limits of gateways.
	maxSecretChars = 4096
	maxPrefixChars = 10
)

// Hash returns the SHA-256 under which a secret is stored, without allocating.
func Hash(secret string) [32]byte {
	return sha256.Sum256(unsafe.Slice(unsafe.StringData(secret), len(secret))) //nolint:gosec // Sum256 only reads.
}

// credential is what is stored of a secret.
type credential struct {
	hash   [32]byte
	prefix string
}

func newSecret() string {
	var random [20]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return "hr_" + hex.EncodeToString(random[:])
}

// credentialOf shows at most half of what a secret has beyond the least length.
func credentialOf(secret string) credential {
	chars := []rune(secret)
	shown := min(maxPrefixChars, (len(chars)-minSecretChars)/2)
	return credential{hash: Hash(secret), prefix: string(chars[:shown])}
}

// adoptSecret drops the spaces around a secret, as a header does.
func adoptSecret(fields *fault.Fields, secret string) credential {
	secret = strings.TrimSpace(secret)
	if utf8.RuneCountInString(secret) < minSecretChars {
		fields.Add("secret", "must be at least %d characters", minSecretChars)
		return credential{}
	}
	fields.Text("secret", secret, maxSecretChars)
	return credentialOf(secret)
}

func adoptHash(fields *fault.Fields, digits string) credential {
	hash, err := hex.DecodeString(strings.TrimSpace(digits))
	if err != nil || len(hash) != sha256.Size {
		fields.Add("sha256", "must be 64 hexadecimal digits")
		return credential{}
	}
	c := credential{hash: [32]byte(hash)}
	if c.hash == Hash("") {
		fields.Add("sha256", "is the hash of an empty secret")
	}
	return c
}
