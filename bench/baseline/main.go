// Command baseline is the plainest mcp-go server that does the benchmark's work.
// It stands in for other Go servers. It has no sandbox: do not give it to a model.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	address := flag.String("http", "", "serve Streamable HTTP at this `address` instead of stdio")
	flag.Parse()
	s := server.NewMCPServer("baseline", "1")
	s.AddTool(mcp.NewTool("empty"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(""), nil
	})
	s.AddTool(mcp.NewTool("read_text_file", mcp.WithString("path")), readFile)
	s.AddTool(mcp.NewTool("list_directory", mcp.WithString("path")), listDirectory)
	if *address != "" {
		log.Fatal(server.NewStreamableHTTPServer(s).Start(*address))
	}
	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}

func readFile(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	content, err := os.ReadFile(request.GetString("path", ""))
	return mcp.NewToolResultText(string(content)), err
}

func listDirectory(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	entries, err := os.ReadDir(request.GetString("path", ""))
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = "[FILE] " + entry.Name()
		if entry.IsDir() {
			lines[i] = "[DIR] " + entry.Name()
		}
	}
	return mcp.NewToolResultText(strings.Join(lines, "\n")), err
}
