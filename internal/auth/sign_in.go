package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Credentials are what a person typed to sign in, and where they did.
type Credentials struct {
	Email    string
	Password string
	// Address is the client's IP address, with or without a port.
	Address string
	// only, unless 0, is the one user whose password counts.
	only int64
}

// SignIn starts a new session. A wrong password and an unknown email take the
// same time and give the same Unauthenticated fault; too many attempts give TooMany.
func (s *Service) SignIn(ctx context.Context, in Credentials) (Session, error) {
	return s.withPassword(ctx, in, func(ctx context.Context, _ *change.Tx, user User) (Session, error) {
		return s.startSession(ctx, user)
	})
}

// withPassword runs enter with the person locked, if the credentials are theirs.
func (s *Service) withPassword(ctx context.Context, in Credentials, enter func(context.Context, *change.Tx, User) (Session, error)) (Session, error) {
	email := strings.TrimSpace(in.Email)
	if fields := checkEmail(email); len(fields) > 0 {
		return Session{}, fields.Err()
	}
	// The network's own count has the one email that nobody can type.
	anyEmail, err := s.countAttempt(ctx, "", in.Address, maxNetworkAttempts)
	if err != nil {
		return Session{}, err
	}
	source, err := s.countAttempt(ctx, email, in.Address, maxAttempts)
	if err != nil {
		return Session{}, err
	}
	row, twins, err := s.holder(ctx, email, in)
	if err != nil {
		return Session{}, err
	}
	var session Session
	err = s.store.Do(ctx, access.Actor{UserID: row.ID}, func(ctx context.Context, tx *change.Tx) error {
		// A password that was replaced while it was being verified starts no session.
		current, err := store.New(tx).UserLock(ctx, row.ID)
		if err != nil {
			return fmt.Errorf("lock user: %w", err)
		}
		if current.PasswordHash == nil || *current.PasswordHash != *row.PasswordHash {
			return errWrongPassword()
		}
		// Anyone can be a guest under another's email, so a guest's success forgives no guesses at it.
		forget := store.New(tx).AttemptDelete
		if current.GuestOf != 0 {
			forget = store.New(tx).AttemptUncount
		}
		if err := forget(ctx, source); err != nil {
			return fmt.Errorf("forget attempts: %w", err)
		}
		if err := store.New(tx).AttemptUncount(ctx, anyEmail); err != nil {
			return fmt.Errorf("forget attempt: %w", err)
		}
		if err := absorb(ctx, tx, current, twins); err != nil {
			return err
		}
		session, err = enter(ctx, tx, userFrom(current))
		return err
	})
	return session, err
}

func errWrongPassword() error {
	return fault.New(fault.Unauthenticated, "The email or the password is wrong.")
}

// holder returns whoever goes by an email with this password. A user's turn and
// a guest's are each taken whether or not there is one, so the time tells nothing.
// With a user come their twins: the guests who have the same password.
func (s *Service) holder(ctx context.Context, email string, in Credentials) (store.User, []store.User, error) {
	rows, err := s.queries(ctx).UserListByEmail(ctx, email)
	if err != nil {
		return store.User{}, nil, fmt.Errorf("read users: %w", err)
	}
	if in.only != 0 {
		rows = slices.DeleteFunc(rows, func(row store.User) bool { return row.ID != in.only })
	}
	guests, err := s.queries(ctx).UserGuestExists(ctx)
	if err != nil {
		return store.User{}, nil, fmt.Errorf("look for guests: %w", err)
	}
	if len(rows) == 0 || rows[0].GuestOf != 0 {
		rows = append([]store.User{{}}, rows...)
	}
	if guests && len(rows) == 1 {
		rows = append(rows, store.User{})
	}
	for i, row := range rows {
		ok, err := s.hasher.verify(ctx, in.Password, row.PasswordHash)
		if err != nil {
			return store.User{}, nil, err
		}
		if ok {
			twins, err := s.twinsOf(ctx, row, rows[i+1:], in.Password)
			return row, twins, err
		}
	}
	return store.User{}, nil, errWrongPassword()
}
