-- name: RequestClaim :one
-- Waits for any transaction that holds the key, then returns its locked row. A
-- status of 0 means that the key is new or had expired, and is now ours.
INSERT INTO idempotent_requests AS old (token_id, key, request, expires_at)
VALUES (@token_id, @key, @request, @expires_at)
ON CONFLICT (token_id, key) DO UPDATE SET
    request    = CASE WHEN old.expires_at > @now THEN old.request ELSE excluded.request END,
    status     = CASE WHEN old.expires_at > @now THEN old.status ELSE 0 END,
    expires_at = CASE WHEN old.expires_at > @now THEN old.expires_at ELSE excluded.expires_at END
RETURNING request, status, reply;

-- name: RequestSetReply :exec
UPDATE idempotent_requests SET status = @status, reply = @reply WHERE token_id = @token_id AND key = @key;

-- name: RequestDeleteExpired :exec
DELETE FROM idempotent_requests WHERE expires_at <= @now;
