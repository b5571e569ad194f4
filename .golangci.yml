version: "2"

run:
  build-tags: [e2e, more]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      # The body of synctest.Test or t.Run is a test, not a helper.
      test: { begin: false }
      tb: { name: false }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [whowaits]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
