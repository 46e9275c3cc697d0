package serve

import "github.com/mcptrio/mcptrio/pkg/serve/internal/service"

type (
	Definition = service.Definition
	Config     = service.Config
	Service    = service.Service
	Finding    = service.Finding
)

var (
	ResourceError     = service.ResourceError
	PromptError       = service.PromptError
	Answers           = service.Answers
	CompletesTemplate = service.CompletesTemplate
)
