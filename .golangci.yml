version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  # `make lint` runs go vet itself.
  disable: [govet]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
