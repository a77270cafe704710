version: "2"

linters:
  enable:
    - containedctx
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      locale: UK
      # Go and gRPC spell these so.
      ignore-rules: [canceled, color, dialer, materialize, initialize]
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
    # Imports point one way: docs/architecture.md has the picture.
    depguard:
      rules:
        rules-stand-alone:
          files: ["**/internal/{candy,pool,inert,address}/*.go"]
          deny:
            - pkg: github.com/candyring
            - pkg: google.golang.org
        core-knows-no-network:
          list-mode: lax
          files: ["**/internal/{kernel,judgefile}/*.go"]
          allow: [github.com/candyring/candyring/internal/candy, github.com/candyring/candyring/internal/inert]
          deny:
            - pkg: github.com/candyring
            - pkg: google.golang.org
        shared-code-knows-neither-side:
          files: ["**/internal/{wire,settings,version}/*.go"]
          deny:
            - pkg: github.com/candyring/candyring/client
            - pkg: github.com/candyring/candyring/server
        server-knows-no-client:
          files: ["**/server/**", "!$test"]
          deny:
            - pkg: github.com/candyring/candyring/client
            - pkg: github.com/candyring/candyring/internal/judgefile
        only-the-command-embeds-the-server:
          files: ["**/client/**", "!**/client/cmd/**", "!$test"]
          deny:
            - pkg: github.com/candyring/candyring/server
            - pkg: github.com/spf13
        sdk-knows-no-command:
          list-mode: lax
          files: ["**/client/*.go", "**/client/internal/remote/*.go", "!$test"]
          allow: [github.com/candyring/candyring/client/internal/remote]
          deny:
            - pkg: github.com/candyring/candyring/client
            - pkg: github.com/candyring/candyring/internal/judgefile
  exclusions:
    presets: [std-error-handling]
    rules:
      # A server or a drain that a test starts ends with the test.
      - path: _test\.go
        linters: [errcheck]
        source: ^\s*go\s

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/candyring]
