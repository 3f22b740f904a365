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

// Credential is what is stored of a secret.
type Credential struct {
	Hash   []byte
	Prefix string
}

// Adopt returns what is stored of an existing key, given its secret or else its SHA-256.
func Adopt(fields *fault.Fields, secret, digits *string) Credential {
	switch {
	case secret != nil && digits != nil:
		fields.Add("sha256", "must not be given together with secret")
		return Credential{}
	case secret != nil:
		return adoptSecret(fields, *secret)
	default:
		return adoptHash(fields, *digits)
	}
}

func newSecret() string {
	var random [20]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return "hr_" + hex.EncodeToString(random[:])
}

// credentialOf shows at most half of what a secret has beyond the least length.
func credentialOf(secret string) Credential {
	chars := []rune(secret)
	shown := min(maxPrefixChars, (len(chars)-minSecretChars)/2)
	hash := Hash(secret)
	return Credential{Hash: hash[:], Prefix: string(chars[:shown])}
}

// adoptSecret drops the spaces around a secret, as a header does.
func adoptSecret(fields *fault.Fields, secret string) Credential {
	secret = strings.TrimSpace(secret)
	if utf8.RuneCountInString(secret) < minSecretChars {
		fields.Add("secret", "must be at least %d characters", minSecretChars)
		return Credential{}
	}
	fields.Text("secret", secret, maxSecretChars)
	return credentialOf(secret)
}

func adoptHash(fields *fault.Fields, digits string) Credential {
	hash, err := hex.DecodeString(strings.TrimSpace(digits))
	if err != nil || len(hash) != sha256.Size {
		fields.Add("sha256", "must be 64 hexadecimal digits")
		return Credential{}
	}
	if [32]byte(hash) == Hash("") {
		fields.Add("sha256", "is the hash of an empty secret")
	}
	return Credential{Hash: hash}
}
