-- +goose Up

-- One row. Every change of endpoints locks it, so they happen one at a time.
CREATE TABLE endpoint_settings (
    singleton    boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    default_cost bigint  NOT NULL DEFAULT 1 CHECK (default_cost >= 0)
);
INSERT INTO endpoint_settings DEFAULT VALUES;

CREATE TABLE endpoints (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    method   text    NOT NULL,
    -- As it was typed.
    path     text    NOT NULL,
    -- The method and the normalised path without parameter names. A rule that
    -- returns is found by it, and so gets its id and its past usage back.
    shape    text    NOT NULL UNIQUE,
    cost     bigint  NOT NULL CHECK (cost >= 0),
    public   boolean NOT NULL,
    archived boolean NOT NULL DEFAULT false
);
