-- name: PreviewUpsert :exec
INSERT INTO import_previews (user_id, kind, id, content, expires_at) VALUES (@user_id, @kind, @id, @content, @expires_at)
ON CONFLICT (user_id, kind) DO UPDATE SET id = excluded.id, content = excluded.content, expires_at = excluded.expires_at;

-- name: PreviewTake :one
DELETE FROM import_previews WHERE user_id = @user_id AND kind = @kind AND id = @id AND expires_at > @now RETURNING content;

-- name: PreviewDeleteExpired :exec
DELETE FROM import_previews WHERE expires_at <= @now;
