// Package seal encrypts the secrets that Headroom has to read back.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
)

// Box seals and opens the secrets of one purpose, with AES-256-GCM.
type Box struct{ aead cipher.AEAD }

// New derives a box's key from the installation's secret key. What was sealed
// for one purpose does not open for another.
func New(secretKey, purpose string) Box {
	const keyBytes = 32
	// These fail only for a key of another length.
	key := must(hkdf.Key(sha256.New, []byte(secretKey), nil, "headroom "+purpose, keyBytes))
	return Box{must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(key))))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Seal returns other bytes at each call.
func (b Box) Seal(secret []byte) []byte {
	return b.aead.Seal(nil, nil, secret, nil) //nolint:gosec // This AEAD draws its own random nonce, and takes none.
}

// Open returns what was sealed.
func (b Box) Open(sealed []byte) ([]byte, error) {
	secret, err := b.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, errors.New("a stored secret is damaged, or was sealed with another HEADROOM_SECRET_KEY")
	}
	return secret, nil
}
