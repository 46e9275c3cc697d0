# The scenarios that do not apply to mcp-fs, for scripts/conformance.
server:
  # These call tools that only the suite's own sample server has, such as test_simple_text.
  - tools-call-simple-text
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-error
  - tools-call-with-progress

  # These get or complete its prompts, such as test_simple_prompt.
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - completion-complete

  # These use its test:// resources. Ours are files, and any other URI is refused.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe

  # These need its tools that ask the user, such as test_elicitation.
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # We offer neither logging nor sampling, which are optional, and deprecated in 2026-07-28.
  - logging-set-level
  - tools-call-with-logging
  - tools-call-sampling
