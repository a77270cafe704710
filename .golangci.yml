version: "2"

linters:
  enable:
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    lll:
      line-length: 110
    misspell:
      locale: UK
      # Go, gRPC, compilers and Windows spell these so.
      ignore-rules: [canceled, color, dialer, materialize, initialize, sanitize, sanitized, signaled, synchronize]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: receiver-naming
        - name: var-naming
    # These hold the layers that docs/architecture.md describes. Go's own rule for internal/ does the rest.
    depguard:
      rules:
        the-core-touches-no-file-process-or-flag:
          files: ["**/internal/**", "!**/{client,server}/**", "!**/{config,console,files,fixture,grader,pack,reexec,testset,traceview}/**", "!$test"]
          deny:
            - pkg: os
            - pkg: log
            - pkg: github.com/spf13
            - pkg: github.com/candyring/candyring/internal/config
        only-the-transport-knows-grpc:
          files: ["!**/{server/*.go,client/*.go,gen/candy/**,internal/{service,wire}/*.go,internal/remote/*.go}", "!$test"]
          deny:
            - pkg: google.golang.org
            - pkg: connectrpc.com
            - pkg: github.com/candyring/candyring/gen
        the-server-and-the-sdk-know-no-grader:
          files: ["**/{client,server,internal}/**", "!**/{cmd/candy,grader}/**", "!$test"]
          deny:
            - pkg: github.com/candyring/candyring/internal/grader
        neither-command-links-the-other:
          files: ["**/{client,server,internal}/**", "!**/cmd/candyd/*.go", "!$test"]
          deny:
            - pkg: github.com/candyring/candyring/server$
            - pkg: github.com/candyring/candyring/client$
  exclusions:
    presets: [std-error-handling]
    rules:
      # A server or a drain that a test starts ends with the test.
      - path: _test\.go
        linters: [errcheck]
        source: ^\s*go\s
      # A table of cases is easier to read with one case on a line.
      - path: _test\.go
        linters: [lll]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/candyring]
