version: "2"

run:
  build-tags: [traefik, valkey]
  timeout: 15m

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/headroom/headroom]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - sloglint
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tests make up their secrets, addresses and random numbers.
      - path: _test\.go$|^internal/testenv/|^internal/app/apptest/
        linters: [gosec]

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 35
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors.
        - G115 # Numbers are bounded where they come in, far from their conversions.
        - G204 # Programs and files are named by the operator, never by a request.
        - G304
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error]

    # Imports go one way. Each further rule names a package, and the folders
    # below it, which may not import it. The packages of "bottom" are below them
    # all. Tests may import upwards.
    depguard:
      rules:
        client:
          list-mode: strict
          files: ["${config-path}/client/*.go", "!$test"]
          allow: [$gostd]
        test-support:
          files: ["!$test", "!${config-path}/internal/app/apptest/**", "!${config-path}/bench/**", "!**/*test/*.go"]
          deny:
            - {pkg: github.com/headroom/headroom/internal/testenv, desc: it is for tests}
            - {pkg: github.com/headroom/headroom/internal/app/apptest, desc: it is for tests}
        below-app:
          files: ["${config-path}/internal/{demo,ui,api,gateway,services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "${config-path}/{embedded,views}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/app, desc: imports go one way}]
        below-demo:
          files: ["${config-path}/internal/{ui,api,gateway,services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "${config-path}/{embedded,views}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/demo, desc: imports go one way}]
        below-embedded:
          files: ["${config-path}/internal/{ui,api,gateway,services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "${config-path}/views/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/embedded, desc: imports go one way}]
        below-ui:
          files: ["${config-path}/internal/{api,gateway,services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "${config-path}/views/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/ui, desc: imports go one way}]
        below-views:
          files: ["${config-path}/internal/{api,gateway,services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/views, desc: imports go one way}]
        below-api:
          files: ["${config-path}/internal/{gateway,services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/api, desc: imports go one way}]
        below-gateway:
          files: ["${config-path}/internal/{services,portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/gateway, desc: imports go one way}]
        below-services:
          files: ["${config-path}/internal/{portal,status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/services, desc: imports go one way}]
        below-portal:
          files: ["${config-path}/internal/{status,backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/portal, desc: imports go one way}]
        below-status:
          files: ["${config-path}/internal/{backup,insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/status, desc: imports go one way}]
        below-backup:
          files: ["${config-path}/internal/{insight,alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/backup, desc: imports go one way}]
        below-insight:
          files: ["${config-path}/internal/{alerts,billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/insight, desc: imports go one way}]
        below-alerts:
          files: ["${config-path}/internal/{billing,imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/alerts, desc: imports go one way}]
        below-billing:
          files: ["${config-path}/internal/{imports,auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/billing, desc: imports go one way}]
        below-imports:
          files: ["${config-path}/internal/{auth,enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/imports, desc: imports go one way}]
        below-auth:
          files: ["${config-path}/internal/{enforce,usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/auth, desc: imports go one way}]
        below-enforce:
          files: ["${config-path}/internal/{usage,grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/enforce, desc: imports go one way}]
        below-usage:
          files: ["${config-path}/internal/{grants,keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/usage, desc: imports go one way}]
        below-grants:
          files: ["${config-path}/internal/{keys,accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/grants, desc: imports go one way}]
        below-keys:
          files: ["${config-path}/internal/{accounts,plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/keys, desc: imports go one way}]
        below-accounts:
          files: ["${config-path}/internal/{plans,endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/accounts, desc: imports go one way}]
        below-plans:
          files: ["${config-path}/internal/{endpoints,audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/plans, desc: imports go one way}]
        below-endpoints:
          files: ["${config-path}/internal/{audit,mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/endpoints, desc: imports go one way}]
        below-audit:
          files: ["${config-path}/internal/{mail,queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/audit, desc: imports go one way}]
        below-mail:
          files: ["${config-path}/internal/{queue,change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/mail, desc: imports go one way}]
        below-queue:
          files: ["${config-path}/internal/{change,access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/queue, desc: imports go one way}]
        below-change:
          files: ["${config-path}/internal/{access,sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/change, desc: imports go one way}]
        below-access:
          files: ["${config-path}/internal/{sheet,paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/access, desc: imports go one way}]
        below-sheet:
          files: ["${config-path}/internal/{paging,postgres}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/sheet, desc: imports go one way}]
        below-paging:
          files: ["${config-path}/internal/postgres/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/paging, desc: imports go one way}]
        bottom:
          list-mode: lax
          files: ["${config-path}/internal/{fault,localdb,pace,period,seal,socket,typed,wholefile}/**", "${config-path}/{migrations,static}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/, desc: the lowest packages import only each other}]
          allow:
            - github.com/headroom/headroom/internal/fault
            - github.com/headroom/headroom/internal/localdb
            - github.com/headroom/headroom/internal/pace
            - github.com/headroom/headroom/internal/period
            - github.com/headroom/headroom/internal/seal
            - github.com/headroom/headroom/internal/typed
            - github.com/headroom/headroom/internal/wholefile
        below-enforcer:
          files: ["${config-path}/internal/enforce/*/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/enforce$, desc: imports go one way}]
        below-journal:
          files: ["${config-path}/internal/enforce/{counters,policy}/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/enforce/journal, desc: imports go one way}]
        below-counters:
          files: ["${config-path}/internal/enforce/policy/**", "!$test"]
          deny: [{pkg: github.com/headroom/headroom/internal/enforce/counters, desc: imports go one way}]
        embedded:
          files: ["${config-path}/embedded/**", "!$test"]
          deny:
            - {pkg: github.com/a-h/templ, desc: embedded links no UI code}
            - {pkg: github.com/headroom/headroom/static, desc: embedded links no UI code}
            - {pkg: github.com/headroom/headroom/internal/ui, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/views, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/api, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/services, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/portal, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/backup, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/insight, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/alerts, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/billing, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/imports, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/auth, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/audit, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/mail, desc: embedded only decides calls}
            - {pkg: github.com/headroom/headroom/internal/queue, desc: embedded only decides calls}
