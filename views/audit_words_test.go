package views

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestActionsReadAsEnglish(t *testing.T) {
	t.Parallel()
	for action, want := range map[string]string{
		"export.send": "Export sent", "export.unmark": "Export unmarked", "stripe_customer.set": "Stripe customer set",
		"delivery.repeat": "Delivery repeated", "invitation.cancel": "Invitation cancelled", "user.merge": "User merged",
	} {
		assert.Equal(t, want, actionWords(action))
	}
}
