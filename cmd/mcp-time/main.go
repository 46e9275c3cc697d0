// Command mcp-time is an MCP server that answers questions about dates, times and zones.
package main

import (
	"github.com/mcptrio/mcptrio/internal/clock/server"
	"github.com/mcptrio/mcptrio/internal/install"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

func main() { serve.Main(server.Definition(), install.AddCommands) }
