"""A short fleet for PyTorch's runners, which lies in test-infra beside a copy of the OSDC definitions."""

READS = """\
read scale-config { paths = .github/*scale-config.yml }
read osdc { paths = osdc/modules/arc-runners*/defs/*.yaml, prefix = mt- }
audit workflows
"""
# Runners that none of the files defines.
EXTERNALS = """\
external macos-m?-*
external linux.rocm.*
external linux.aws.a100
external *-core-ubuntu
"""
