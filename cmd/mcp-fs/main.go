// Command mcp-fs is an MCP server that reads, searches, changes and watches files in the folders that it is given.
package main

import (
	"github.com/mcptrio/mcptrio/internal/fs/server"
	"github.com/mcptrio/mcptrio/internal/install"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

func main() { serve.Main(server.Definition(), install.AddCommands) }
