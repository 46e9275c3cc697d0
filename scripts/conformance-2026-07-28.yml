# The scenarios and checks that do not apply to mcp-fs, for scripts/conformance.
# The suite also runs, but does not score, the tasks extension and x-mcp-header, which we do not use.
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

  # These need its test_input_required_result_* tools and prompt.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-non-tool-request
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params

  # Four checks need its test_missing_capability, test_streaming_elicitation and test_logging_tool.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel

  # A warning: mcp-go leaves data.uri out of its error for a scheme that no template has. Our errors for files include it.
  - sep-2164-resource-not-found:sep-2164-data-uri
