# "make snapshot" builds the archives and the .deb into dist/. It publishes nothing:
# .github/workflows/release.yml does that, for a tag.
version: 2
project_name: whowaits

env:
  - CGO_ENABLED=0

before:
  hooks:
    - packaging/extras.sh

builds:
  - &build
    id: linux
    main: ./cmd/whowaits
    flags: [-trimpath]
    ldflags: ["-s -w -X whowaits/internal/sys/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64]
  # A target takes a minute to compile, so CI sets FEW_TARGETS. That builds one for each
  # system, and does not optimise those that it cannot run.
  - <<: *build
    id: other-systems
    targets: [darwin_arm64, windows_amd64]
    gcflags: ['all=-dwarf=false{{ if isEnvSet "FEW_TARGETS" }} -N -l{{ end }}']
  - <<: *build
    id: other-processors
    targets: [linux_arm64, darwin_amd64]
    skip: '{{ isEnvSet "FEW_TARGETS" }}'

# The time makes a later .deb an upgrade. GoReleaser knows no commit in a checkout that has no remote.
snapshot:
  version_template: '{{ .Version }}-snapshot.{{ .Now.Format "20060102150405" }}{{ if ne .ShortCommit "none" }}.g{{ .ShortCommit }}{{ end }}'

archives:
  - name_template: "whowaits_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*
      - { src: packaging/extras/THIRD-PARTY.txt, strip_parent: true }
      - { src: packaging/extras/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The whowaits authors
    description: See which coding agents are waiting on you, and answer them
    license: MIT
    section: devel
    priority: optional
    contents:
      - { src: LICENSE, dst: /usr/share/doc/whowaits/copyright, file_info: &readable { mode: 0644 } }
      - { src: packaging/extras/THIRD-PARTY.txt, dst: /usr/share/doc/whowaits/THIRD-PARTY.txt, file_info: *readable }
      - { src: packaging/extras/completions/whowaits.bash, dst: /usr/share/bash-completion/completions/whowaits, file_info: *readable }
      - { src: packaging/extras/completions/whowaits.zsh, dst: /usr/share/zsh/vendor-completions/_whowaits, file_info: *readable }
      - { src: packaging/extras/completions/whowaits.fish, dst: /usr/share/fish/vendor_completions.d/whowaits.fish, file_info: *readable }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: "{{ .IsSnapshot }}"
  prerelease: auto
  header: "[What changed, and how to upgrade](../../blob/{{ .Tag }}/CHANGELOG.md)"
