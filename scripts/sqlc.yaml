# The settings for one package's queries. scripts/generate fills in PACKAGE for
# each folder that has a queries.sql.
version: "2"
sql:
  - engine: postgresql
    schema: ROOT/migrations
    queries: ROOT/PACKAGE/queries.sql
    gen:
      go:
        package: store
        out: ROOT/PACKAGE/store
        sql_package: pgx/v5
        omit_unused_structs: true
        emit_pointers_for_null_types: true
        query_parameter_limit: 1
        overrides:
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: {import: time, type: Time, pointer: true}
          - db_type: pg_catalog.numeric
            go_type: string
          - db_type: pg_catalog.numeric
            nullable: true
            go_type: {type: string, pointer: true}
