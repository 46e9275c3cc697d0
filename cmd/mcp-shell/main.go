// Command mcp-shell is an MCP server that runs shell commands, confined to the folders that it is given.
package main

import (
	"github.com/mcptrio/mcptrio/internal/install"
	"github.com/mcptrio/mcptrio/internal/shell/server"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

func main() { serve.Main(server.Definition(), install.AddCommands) }
