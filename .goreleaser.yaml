# GITHUB_REPOSITORY_OWNER names the account that publishes. scripts/release-check builds and tries a snapshot.
version: 2
project_name: mcptrio

env:
  - OWNER={{ envOrDefault "GITHUB_REPOSITORY_OWNER" "mcptrio" }}

before:
  hooks:
    - go run ./packaging/manuals .cache/release
    - packaging/notices .cache/release

builds:
  - &build
    id: mcp-fs
    main: ./cmd/mcp-fs
    binary: mcp-fs
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X github.com/mcptrio/mcptrio/pkg/serve.version={{ .Version }}
      - -X github.com/mcptrio/mcptrio/internal/install.registry=ghcr.io/{{ tolower .Env.OWNER }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - {<<: *build, id: mcp-time, main: ./cmd/mcp-time, binary: mcp-time}
  - {<<: *build, id: mcp-shell, main: ./cmd/mcp-shell, binary: mcp-shell}

# Only for the MCPB bundles, which packaging/bundles makes.
universal_binaries:
  - {id: mcp-fs-universal, ids: [mcp-fs], name_template: mcp-fs}
  - {id: mcp-time-universal, ids: [mcp-time], name_template: mcp-time}
  - {id: mcp-shell-universal, ids: [mcp-shell], name_template: mcp-shell}

archives:
  - ids: &servers [mcp-fs, mcp-time, mcp-shell]
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*
      - docs/*.md
      - {src: .cache/release/NOTICE, strip_parent: true}
      - {src: .cache/release/man/*, dst: man, strip_parent: true}
      - {src: .cache/release/completions/*, dst: completions, strip_parent: true}

checksum:
  name_template: checksums.txt

nfpms:
  - ids: *servers
    formats: [deb, rpm, apk]
    description: &description MCP servers for files, time and a confined shell
    homepage: &homepage https://github.com/{{ .Env.OWNER }}/mcptrio
    maintainer: The mcptrio authors <{{ .Env.OWNER }}@users.noreply.github.com>
    license: MIT
    section: utils
    contents:
      - {src: LICENSE, dst: /usr/share/doc/mcptrio/copyright}
      - {src: .cache/release/NOTICE, dst: /usr/share/doc/mcptrio/NOTICE}
      - {src: .cache/release/man/*, dst: /usr/share/man/man1/}
      - {src: .cache/release/completions/*.bash, dst: /usr/share/bash-completion/completions/}
      - {src: .cache/release/completions/*.fish, dst: /usr/share/fish/vendor_completions.d/}
      - {src: .cache/release/completions/_*, dst: /usr/share/zsh/vendor-completions/, packager: deb}
      - {src: .cache/release/completions/_*, dst: /usr/share/zsh/site-functions/, packager: rpm}
      - {src: .cache/release/completions/_*, dst: /usr/share/zsh/site-functions/, packager: apk}
      - {src: internal/install/mcp-shell.apparmor, dst: /usr/share/mcptrio/apparmor/mcp-shell, packager: deb}
    overrides:
      deb:
        scripts:
          postinstall: packaging/linux/postinstall
          postremove: packaging/linux/postremove

homebrew_casks:
  - binaries: *servers
    manpages: [man/mcp-fs.1, man/mcp-time.1, man/mcp-shell.1]
    description: *description
    homepage: *homepage
    skip_upload: auto
    repository: {owner: &owner '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "mcptrio" }}', name: homebrew-tap, token: "{{ .Env.TAP_TOKEN }}"}
    # The completions key takes one program only. The binaries are not notarized, so macOS would kill them in quarantine.
    custom_block: |
      %w[mcp-fs mcp-time mcp-shell].each do |server|
        bash_completion "completions/#{server}.bash"
        fish_completion "completions/#{server}.fish"
        zsh_completion "completions/_#{server}"
      end
      postflight_steps do
        on_macos do
          run "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "{{ "{{staged_path}}" }}"]
        end
      end

scoops:
  - description: *description
    homepage: *homepage
    license: MIT
    skip_upload: auto
    repository: {owner: *owner, name: scoop-bucket, token: "{{ .Env.TAP_TOKEN }}"}

# The MCP registry takes an image only if its label holds the server's name there.
dockers_v2:
  - &image
    id: mcp-fs
    ids: [mcp-fs]
    flags: [--target=mcp-fs]
    images: ["ghcr.io/{{ tolower .Env.OWNER }}/mcp-fs"]
    labels: {io.modelcontextprotocol.server.name: "io.github.{{ .Env.OWNER }}/mcp-fs"}
    annotations: {org.opencontainers.image.source: *homepage}
    dockerfile: packaging/Dockerfile
    extra_files: [LICENSE, .cache/release/NOTICE]
    tags: ["{{ .Version }}", "{{ if not .Prerelease }}latest{{ end }}"]
  - <<: *image
    id: mcp-time
    ids: [mcp-time]
    flags: [--target=mcp-time]
    images: ["ghcr.io/{{ tolower .Env.OWNER }}/mcp-time"]
    labels: {io.modelcontextprotocol.server.name: "io.github.{{ .Env.OWNER }}/mcp-time"}
  - <<: *image
    id: mcp-shell
    ids: [mcp-shell]
    flags: [--target=mcp-shell]
    images: ["ghcr.io/{{ tolower .Env.OWNER }}/mcp-shell"]
    labels: {io.modelcontextprotocol.server.name: "io.github.{{ .Env.OWNER }}/mcp-shell"}

release:
  github: {owner: *owner, name: mcptrio}
  prerelease: auto
