-- +goose Up

-- Forms that have been acted on, so that a double click or a reload acts once
-- on any node. The digest is of all that was sent, with the form's random id.
CREATE TABLE form_submissions (
    digest     bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL
);
CREATE INDEX form_submissions_expiry ON form_submissions (expires_at);
