# docs/install.md says how to make a release.
version: 2
project_name: weft

builds:
  - id: portable
    main: ./cmd/weft
    flags: [-trimpath]
    ldflags: &stamp -s -w -X main.version=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

  # `sql` links DuckDB, which takes cgo and so a C compiler for the target. This build uses the host's.
  - id: sql
    main: ./cmd/weft
    flags: [-trimpath]
    ldflags: *stamp
    mod_timestamp: "{{ .CommitTimestamp }}"
    env: [CGO_ENABLED=1]
    targets: [linux_amd64]

archives:
  - id: portable
    ids: [portable]
    name_template: weft_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    files: &manual [README*, CHANGELOG*, LICENSE*, docs/*]
    format_overrides:
      - goos: windows
        formats: [zip]

  - id: sql
    ids: [sql]
    name_template: weft-sql_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    files: *manual

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written for users; a list of commits would only repeat it worse.
changelog:
  disable: true

release:
  draft: true
