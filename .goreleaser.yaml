version: 2
project_name: brainsyncd

builds:
  # The code map's parsers, all but Go's, need cgo and so a compiler for the target.
  - id: with-parsers
    main: ./cmd/brainsyncd
    env: [CGO_ENABLED=1]
    targets: [linux_amd64]
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -X github.com/brainsyncd/brainsyncd/internal/version.release={{ .Version }}"]
  - id: go-parser-only
    main: ./cmd/brainsyncd
    env: [CGO_ENABLED=0]
    targets: [linux_arm64, darwin_amd64, darwin_arm64]
    flags: *flags
    ldflags: *ldflags

archives:
  - formats: [tar.gz]
    files: [LICENSE, README.md, CHANGELOG.md, docs/*]

nfpms:
  - formats: [deb]
    maintainer: The brainsyncd authors
    description: Keeps the context of your projects between conversations with coding agents
    license: MIT
    section: devel
    dependencies: ["git (>= 1:2.31)"]
    contents:
      - src: LICENSE
        dst: /usr/share/doc/brainsyncd/copyright
      - src: docs/*
        dst: /usr/share/doc/brainsyncd/

changelog:
  disable: true
