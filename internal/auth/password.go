package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/headroom/headroom/internal/fault"
)

// The length of a password, in characters.
const (
	MinPasswordLength = 12
	maxPasswordLength = 256
)

const (
	hashPrefix = "$argon2id$v=19$"
	costFormat = "m=%d,t=%d,p=%d"
	saltBytes  = 16
	keyBytes   = 32
	// hashWait is how long a request may queue for its turn to hash.
	hashWait = 10 * time.Second
)

// passwordHash carries its own cost, so that stored hashes stay valid when the
// cost of new ones is raised.
type passwordHash struct {
	memoryKiB, passes uint32
	lanes             uint8
	salt, key         []byte
}

// newPasswordHash returns a salted hash that no password matches yet.
func newPasswordHash() passwordHash {
	h := passwordHash{memoryKiB: 19 * 1024, passes: 2, lanes: 1, salt: make([]byte, saltBytes)}
	rand.Read(h.salt)
	return h
}

func (h passwordHash) encode() string {
	text := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashPrefix+costFormat+"$%s$%s", h.memoryKiB, h.passes, h.lanes, text(h.salt), text(h.key))
}

func parsePasswordHash(encoded string) (passwordHash, error) {
	var h passwordHash
	var rest string
	_, err := fmt.Sscanf(encoded, hashPrefix+costFormat+"$%s", &h.memoryKiB, &h.passes, &h.lanes, &rest)
	salt, key, _ := strings.Cut(rest, "$")
	if err == nil {
		h.salt, err = base64.RawStdEncoding.DecodeString(salt)
	}
	if err == nil {
		h.key, err = base64.RawStdEncoding.DecodeString(key)
	}
	if err != nil {
		return h, fmt.Errorf("read stored password hash: %w", err)
	}
	return h, nil
}

// hasher bounds how many passwords are hashed at once, and with that the memory
// and processor time that signed-out visitors can use.
type hasher struct{ turns chan struct{} }

func newHasher(atOnce int) hasher { return hasher{turns: make(chan struct{}, atOnce)} }

func (h hasher) derive(ctx context.Context, password string, with passwordHash) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, hashWait)
	defer cancel()
	select {
	case h.turns <- struct{}{}:
		defer func() { <-h.turns }()
	case <-ctx.Done():
		return nil, fault.New(fault.TooMany, "Too many people are signing in. Try again in a moment.")
	}
	// Keyboards differ in how they compose accented letters.
	return argon2.IDKey(norm.NFC.Bytes([]byte(password)), with.salt, with.passes, with.memoryKiB, with.lanes, keyBytes), nil
}

func (h hasher) hash(ctx context.Context, password string) (string, error) {
	hash := newPasswordHash()
	var err error
	hash.key, err = h.derive(ctx, password, hash)
	return hash.encode(), err
}

// verify does the same work whether or not there is a stored hash, so its
// timing does not tell who has an account.
func (h hasher) verify(ctx context.Context, password string, stored *string) (bool, error) {
	hash := newPasswordHash()
	if stored != nil {
		var err error
		if hash, err = parsePasswordHash(*stored); err != nil {
			return false, err
		}
	}
	key, err := h.derive(ctx, password, hash)
	return err == nil && subtle.ConstantTimeCompare(key, hash.key) == 1, err
}

func checkPassword(fields *fault.Fields, password string) {
	if n := utf8.RuneCountInString(password); n < MinPasswordLength || n > maxPasswordLength {
		fields.Add("password", "must be %d to %d characters", MinPasswordLength, maxPasswordLength)
	}
}
