-- +goose Up

-- Names are as they were at the freeze. Amounts have exactly the currency's decimals.
CREATE TABLE statements (
    -- The statement's number. Numbers start at 1, have no gaps, and commit in order.
    id                 bigint PRIMARY KEY CHECK (id > 0),
    kind               text        NOT NULL CHECK (kind IN ('period', 'adjustments')),
    account_id         bigint      NOT NULL REFERENCES accounts,
    account_name       text        NOT NULL,
    plan_id            bigint      NOT NULL REFERENCES plans,
    plan_name          text        NOT NULL,
    period_start       timestamptz NOT NULL,
    period_end         timestamptz NOT NULL,
    time_zone          text        NOT NULL,
    -- Such as 2027-03: see statements.Statement.
    month              text COLLATE "C" NOT NULL,
    frozen_at          timestamptz NOT NULL,
    requests           bigint      NOT NULL,
    included           bigint      NOT NULL,
    granted            bigint      NOT NULL,
    overage            bigint      NOT NULL,
    unbilled           bigint      NOT NULL,
    currency           text        NOT NULL,
    base_amount        numeric     NOT NULL,
    grants_amount      numeric     NOT NULL,
    overage_amount     numeric     NOT NULL,
    adjustments_amount numeric     NOT NULL,
    total_amount       numeric     NOT NULL CHECK (total_amount = base_amount + grants_amount + overage_amount + adjustments_amount),
    -- The total of the account's period before, if that has a statement.
    previous_total     numeric,
    big_change         boolean     NOT NULL GENERATED ALWAYS AS (
        coalesce(total_amount <> previous_total AND 2 * abs(total_amount - previous_total) >= abs(previous_total), false)) STORED,
    line_count         integer     NOT NULL
);
CREATE UNIQUE INDEX statements_period ON statements (account_id, period_start) WHERE kind = 'period';
CREATE INDEX statements_account ON statements (account_id, id);
CREATE INDEX statements_month ON statements (month, id);
CREATE INDEX statements_currency ON statements (currency, month, id);
CREATE INDEX statements_big_change ON statements (month, id) WHERE big_change;
CREATE INDEX statements_unbilled ON statements (month, id) WHERE unbilled <> 0;

CREATE TABLE adjustments (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind         text        NOT NULL CHECK (kind IN ('late_usage', 'credit', 'debit')),
    account_id   bigint      NOT NULL REFERENCES accounts,
    period_start timestamptz NOT NULL,
    period_end   timestamptz NOT NULL,
    time_zone    text        NOT NULL,
    included     bigint      NOT NULL,
    granted      bigint      NOT NULL,
    overage      bigint      NOT NULL,
    unbilled     bigint      NOT NULL,
    currency     text        NOT NULL,
    -- Negative for a credit.
    amount       numeric     NOT NULL,
    reason       text        NOT NULL CHECK (kind = 'late_usage' OR reason <> ''),
    author_id    bigint REFERENCES users,
    created_at   timestamptz NOT NULL
);
CREATE INDEX adjustments_account ON adjustments (account_id, period_start);

-- The adjustments that no line refers to yet.
CREATE TABLE waiting_adjustments (
    account_id    bigint NOT NULL,
    adjustment_id bigint NOT NULL REFERENCES adjustments,
    PRIMARY KEY (account_id, adjustment_id)
);

CREATE TABLE statement_lines (
    statement_id  bigint      NOT NULL REFERENCES statements,
    position      integer     NOT NULL CHECK (position > 0),
    kind          text        NOT NULL CHECK (kind IN ('base', 'grant', 'overage', 'late_usage', 'credit', 'debit')),
    description   text        NOT NULL,
    covers_from   timestamptz NOT NULL,
    covers_to     timestamptz NOT NULL,
    quantity      numeric     NOT NULL,
    price         numeric,
    amount        numeric     NOT NULL,
    grant_id      bigint REFERENCES grants,
    adjustment_id bigint REFERENCES adjustments,
    PRIMARY KEY (statement_id, position)
);
CREATE UNIQUE INDEX statement_lines_adjustment ON statement_lines (adjustment_id) WHERE adjustment_id IS NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is frozen: % is refused', TG_TABLE_NAME, TG_OP
        USING ERRCODE = 'restrict_violation', HINT = 'Correct a statement with a credit or a debit.';
END $$;
-- +goose StatementEnd
CREATE TRIGGER frozen BEFORE UPDATE OR DELETE OR TRUNCATE ON statements FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER frozen BEFORE UPDATE OR DELETE OR TRUNCATE ON statement_lines FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER frozen BEFORE UPDATE OR DELETE OR TRUNCATE ON adjustments FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- +goose StatementBegin
CREATE FUNCTION refuse_further_lines() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added l WHERE l.position > (SELECT s.line_count FROM statements s WHERE s.id = l.statement_id)) THEN
        RAISE EXCEPTION 'statement_lines is frozen: a further line is refused' USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER complete AFTER INSERT ON statement_lines REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_further_lines();

-- The sums of statements, kept by the transaction that freezes them.
CREATE TABLE statement_totals (
    month              text COLLATE "C" NOT NULL,
    currency           text    NOT NULL,
    statements         bigint  NOT NULL,
    big_changes        bigint  NOT NULL,
    with_unbilled      bigint  NOT NULL,
    base_amount        numeric NOT NULL,
    grants_amount      numeric NOT NULL,
    overage_amount     numeric NOT NULL,
    adjustments_amount numeric NOT NULL,
    total_amount       numeric NOT NULL,
    PRIMARY KEY (month, currency)
);

-- One row for each account: the next period to freeze, and when to look at it.
CREATE TABLE statement_schedule (
    account_id   bigint PRIMARY KEY,
    -- These three are null until the first look, and once a closed account has had its last statement.
    period_start timestamptz,
    period_end   timestamptz,
    month        text COLLATE "C",
    due_at       timestamptz,
    failed_at    timestamptz,
    -- Set by the first charge, credit or priced grant, after which the account can have no other.
    currency     text NOT NULL DEFAULT ''
);
CREATE INDEX statement_schedule_due ON statement_schedule (due_at);
CREATE INDEX statement_schedule_month ON statement_schedule (month, period_end, account_id);
CREATE INDEX statement_schedule_failed ON statement_schedule (account_id) WHERE failed_at IS NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION schedule_accounts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO statement_schedule (account_id, due_at) SELECT id, 'epoch' FROM changed
    ON CONFLICT (account_id) DO UPDATE SET due_at = excluded.due_at;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER schedule_new AFTER INSERT ON accounts REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION schedule_accounts();
CREATE TRIGGER schedule_changed AFTER UPDATE ON accounts REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION schedule_accounts();
INSERT INTO statement_schedule (account_id, due_at) SELECT id, 'epoch' FROM accounts;

-- Periods whose ledger may hold more than was stated. A row commits with the
-- usage that it points to, and is deleted with the adjustment that states it.
CREATE TABLE late_usage_hints (
    account_id bigint NOT NULL,
    -- As in usage_counters.
    period     bigint NOT NULL,
    PRIMARY KEY (account_id, period)
);

-- Whoever adds units to a period writes its row of kind 1, usage.Included. The
-- test is whether the period has ended, not whether it is frozen, so a flush that
-- races the freeze leaves a hint too. No period is as short as 14 days, which
-- spares the new one hints while the old one waits. The update changes nothing,
-- but locks the hint, so that nobody takes it before this usage can be read.
-- +goose StatementBegin
CREATE FUNCTION hint_late_usage() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    INSERT INTO late_usage_hints (account_id, period)
    SELECT DISTINCT c.account_id, c.period FROM written c
    WHERE c.kind = 1 AND (
        SELECT c.period >= date_part('epoch', s.period_start)
           AND c.updated_at < greatest(s.period_end, to_timestamp(c.period) + interval '14 days')
        FROM statement_schedule s WHERE s.account_id = c.account_id) IS NOT TRUE
    ON CONFLICT (account_id, period) DO UPDATE SET period = excluded.period;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER hint_inserted AFTER INSERT ON usage_counters REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION hint_late_usage();
CREATE TRIGGER hint_updated AFTER UPDATE ON usage_counters REFERENCING NEW TABLE AS written
    FOR EACH STATEMENT EXECUTE FUNCTION hint_late_usage();

-- The currency of each price that has applied or will apply to an account, and
-- the one in which it has been charged or credited. The earliest is the
-- account's: a plan may take another currency once its accounts are closed.
CREATE VIEW account_currencies AS
SELECT s.account_id, p.currency, p.set_at AS since
FROM account_stints s
JOIN plan_prices p ON p.plan_id = s.plan_id AND p.set_at <= s.until
WHERE p.currency <> '' AND NOT EXISTS (
    SELECT 1 FROM plan_prices newer
    WHERE newer.plan_id = p.plan_id AND newer.id > p.id AND newer.set_at <= s.since
)
UNION ALL
SELECT account_id, currency, '-infinity'::timestamptz FROM statement_schedule WHERE currency <> '';

-- A grant's price has no currency of its own, so it fixes the account's.
-- +goose StatementBegin
CREATE FUNCTION fix_currency() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE statement_schedule
    SET currency = coalesce((SELECT c.currency FROM account_currencies c WHERE c.account_id = NEW.account_id ORDER BY c.since LIMIT 1), '')
    WHERE account_id = NEW.account_id AND currency = '';
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER fix_currency AFTER INSERT ON grants FOR EACH ROW WHEN (NEW.price IS NOT NULL) EXECUTE FUNCTION fix_currency();
