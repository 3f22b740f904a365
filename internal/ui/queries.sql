-- name: SubmissionInsert :execrows
INSERT INTO form_submissions (digest, expires_at) VALUES (@digest, @expires_at)
ON CONFLICT DO NOTHING;

-- name: SubmissionDeleteExpired :exec
DELETE FROM form_submissions
WHERE digest IN (SELECT s.digest FROM form_submissions s WHERE s.expires_at < @now FOR UPDATE SKIP LOCKED);
