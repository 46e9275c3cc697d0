version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
  settings:
    depguard:
      rules:
        json:
          deny:
            - pkg: encoding/json$
              desc: use encoding/json/v2, with rawjson.MCPOptions for the types of mcp-go
    staticcheck:
      # Tool errors are sentences for a model, and some must match the official servers' capitals.
      checks: [all, -ST1005]
    revive:
      enable-default-rules: true
      rules:
        - name: error-strings
          disabled: true
        - name: exported
          disabled: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofumpt
